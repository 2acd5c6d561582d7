// The native types of SYCL's objects. They are declared here as the drivers' own headers declare them, so a
// program includes those only if it calls the driver. Level Zero's are in ext/oneapi/backend/level_zero.hpp.
#pragma once

#include <sycl/info/enums.hpp>

#include <cstdint>
#include <type_traits>
#include <vector>

struct _cl_platform_id;
struct _cl_device_id;
struct _cl_context;
struct _cl_command_queue;
struct _cl_event;
struct _cl_mem;
struct _cl_kernel;
struct _cl_program;
struct CUctx_st;
struct CUstream_st;
struct CUevent_st;

namespace sycl {

class platform;
class device;
class context;
class queue;
class event;
class kernel;
template <bundle_state>
class kernel_bundle;

namespace detail {

/// Stands for every kind of buffer.
struct any_buffer;

template <typename SyclType>
struct native_key {
  using type = SyclType;
};
template <template <typename, int, typename> class Buffer, typename T, int Dimensions, typename Allocator>
struct native_key<Buffer<T, Dimensions, Allocator>> {
  using type = any_buffer;
};

template <backend Backend, typename SyclType>
struct native_types {
  static_assert(
      !std::is_same_v<SyclType, SyclType>,
      "This class has no native type in this backend: Spoke shares platforms, devices, contexts, queues, "
      "events and buffers, and kernels and bundles except on CUDA. Level Zero needs "
      "<sycl/ext/oneapi/backend/level_zero.hpp>.");
};

#define SPOKE_NATIVE_TYPES(name, sycl_type, input_type, ...) \
  template <>                                                \
  struct native_types<backend::name, sycl_type> {            \
    using input = input_type;                                \
    using result = __VA_ARGS__;                              \
  }
SPOKE_NATIVE_TYPES(opencl, platform, _cl_platform_id*, input);
SPOKE_NATIVE_TYPES(opencl, device, _cl_device_id*, input);
SPOKE_NATIVE_TYPES(opencl, context, _cl_context*, input);
SPOKE_NATIVE_TYPES(opencl, queue, _cl_command_queue*, input);
SPOKE_NATIVE_TYPES(opencl, event, std::vector<_cl_event*>, input);
SPOKE_NATIVE_TYPES(opencl, kernel, _cl_kernel*, input);
SPOKE_NATIVE_TYPES(opencl, kernel_bundle<bundle_state::executable>, _cl_program*, std::vector<input>);
SPOKE_NATIVE_TYPES(opencl, any_buffer, _cl_mem*, std::vector<input>);
SPOKE_NATIVE_TYPES(ext_oneapi_cuda, device, int, input);
SPOKE_NATIVE_TYPES(ext_oneapi_cuda, context, CUctx_st*, input);
SPOKE_NATIVE_TYPES(ext_oneapi_cuda, queue, CUstream_st*, input);
SPOKE_NATIVE_TYPES(ext_oneapi_cuda, event, CUevent_st*, input);
SPOKE_NATIVE_TYPES(ext_oneapi_cuda, any_buffer, unsigned long long, input);

/// Converts between a native type and the pointer that the runtime holds it as.
template <typename Native>
struct native_cast {
  static Native from(void* handle) {
    if constexpr (std::is_pointer_v<Native>) {
      return static_cast<Native>(handle);
    } else {
      return static_cast<Native>(reinterpret_cast<std::uintptr_t>(handle));
    }
  }
  static void* to(const Native& native) {
    if constexpr (std::is_pointer_v<Native>) {
      return native;
    } else if constexpr (std::is_integral_v<Native>) {
      return reinterpret_cast<void*>(static_cast<std::uintptr_t>(native));
    } else {
      return native_cast<decltype(native.NativeHandle)>::to(native.NativeHandle);
    }
  }
};

template <typename Native>
struct native_cast<std::vector<Native>> {
  static std::vector<Native> from(void* handle) {
    return std::vector<Native>(handle ? 1 : 0, static_cast<Native>(handle));
  }
  template <typename Handle>
  static std::vector<Native> from(const std::vector<Handle>& handles) {
    std::vector<Native> natives(handles.size());
    for (std::size_t i = 0; i < handles.size(); ++i) natives[i] = static_cast<Native>(handles[i]);
    return natives;
  }
};

}  // namespace detail

template <backend Backend>
class backend_traits {
  template <typename SyclType>
  using types = detail::native_types<Backend, typename detail::native_key<SyclType>::type>;

public:
  template <typename SyclType>
  using input_type = typename types<SyclType>::input;
  template <typename SyclType>
  using return_type = typename types<SyclType>::result;
};

template <backend Backend, typename SyclType>
using backend_input_t = typename backend_traits<Backend>::template input_type<SyclType>;
template <backend Backend, typename SyclType>
using backend_return_t = typename backend_traits<Backend>::template return_type<SyclType>;

}  // namespace sycl
