// The native types of the Level Zero backend, as sycl_ext_oneapi_backend_level_zero names them.
#pragma once

#include <sycl/backend.hpp>

#include <variant>

struct _ze_driver_handle_t;
struct _ze_device_handle_t;
struct _ze_context_handle_t;
struct _ze_command_queue_handle_t;
struct _ze_command_list_handle_t;
struct _ze_event_handle_t;
struct _ze_module_handle_t;
struct _ze_kernel_handle_t;

namespace sycl {

namespace ext::oneapi::level_zero {

/// Spoke never destroys a handle that it was given, so one that is transferred lasts until the process ends.
enum class ownership { transfer, keep };

}  // namespace ext::oneapi::level_zero

namespace detail {

using level_zero_ownership = ext::oneapi::level_zero::ownership;
/// Spoke gives and takes only immediate command lists.
using level_zero_queue = std::variant<_ze_command_queue_handle_t*, _ze_command_list_handle_t*>;

template <typename Handle>
struct level_zero_input {
  Handle NativeHandle;
  level_zero_ownership Ownership = level_zero_ownership::transfer;
};

struct level_zero_context_input {
  _ze_context_handle_t* NativeHandle;
  std::vector<device> DeviceList;
  level_zero_ownership Ownership = level_zero_ownership::transfer;
};

struct level_zero_queue_input {
  level_zero_queue NativeHandle;
  device Device;
  level_zero_ownership Ownership = level_zero_ownership::transfer;
  property_list Properties = {};
};

struct level_zero_kernel_input {
  executable_bundle KernelBundle;
  _ze_kernel_handle_t* NativeHandle;
  level_zero_ownership Ownership = level_zero_ownership::transfer;
};

template <>
struct native_cast<level_zero_queue> {
  static level_zero_queue from(void* handle) { return static_cast<_ze_command_list_handle_t*>(handle); }
  static void* to(const level_zero_queue& native) {
    if (auto* const* list = std::get_if<_ze_command_list_handle_t*>(&native)) return *list;
    throw exception(errc::feature_not_supported,
                    "Spoke cannot run on a Level Zero command queue. Pass an immediate command list.");
  }
};

SPOKE_NATIVE_TYPES(ext_oneapi_level_zero, platform, _ze_driver_handle_t*, input);
SPOKE_NATIVE_TYPES(ext_oneapi_level_zero, device, _ze_device_handle_t*, input);
SPOKE_NATIVE_TYPES(ext_oneapi_level_zero, context, level_zero_context_input, _ze_context_handle_t*);
SPOKE_NATIVE_TYPES(ext_oneapi_level_zero, queue, level_zero_queue_input, level_zero_queue);
SPOKE_NATIVE_TYPES(ext_oneapi_level_zero, event, level_zero_input<_ze_event_handle_t*>, _ze_event_handle_t*);
SPOKE_NATIVE_TYPES(ext_oneapi_level_zero, kernel, level_zero_kernel_input, _ze_kernel_handle_t*);
SPOKE_NATIVE_TYPES(ext_oneapi_level_zero, executable_bundle, level_zero_input<_ze_module_handle_t*>,
                   std::vector<_ze_module_handle_t*>);
SPOKE_NATIVE_TYPES(ext_oneapi_level_zero, any_buffer, level_zero_input<void*>, void*);

}  // namespace detail
}  // namespace sycl
