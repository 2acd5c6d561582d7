// From SYCL's objects to a driver's, and back. Each call throws errc::backend_mismatch if it is given an
// object of another backend than the one that it names.
#pragma once

#include <sycl/backend_traits.hpp>
#include <sycl/buffer.hpp>
#include <sycl/kernel_bundle.hpp>
#include <sycl/platform.hpp>
#include <sycl/queue.hpp>

#include <vector>

namespace sycl {

namespace detail {

SPOKE_API void* native_of(backend, const platform&);
SPOKE_API void* native_of(backend, const device&);
SPOKE_API void* native_of(backend, const context&);
SPOKE_API void* native_of(backend, const queue&);
SPOKE_API void* native_of(backend, const kernel&);
SPOKE_API std::vector<void*> native_of(backend, const kernel_bundle<bundle_state::executable>&);
/// Null for an event that stands for nothing.
SPOKE_API void* native_of(backend, const event&);

SPOKE_API platform platform_of(backend, void* native);
SPOKE_API device device_of(backend, void* native);
/// With no `members`, the context is asked for its devices.
SPOKE_API context context_of(backend, void* native, const std::vector<device>& members, const async_handler&);
/// With no `target`, the queue is asked for its device.
SPOKE_API queue queue_of(backend, void* native, const context&, const device* target, const property_list&,
                         const async_handler&);
SPOKE_API event event_of(backend, const std::vector<void*>& natives, const context&);
SPOKE_API executable_bundle bundle_of(backend, void* native, const context&);
SPOKE_API kernel kernel_of(backend, void* native, const context&, const executable_bundle* source);
SPOKE_API buffer<std::byte> buffer_of(backend, void* native, const context&, const event& available,
                                      std::size_t element_bytes);

template <typename Native>
void* handle_in(const Native& native) {
  return native_cast<Native>::to(native);
}

}  // namespace detail

/// An OpenCL object is retained, and the caller releases it.
template <backend Backend, typename SyclType>
backend_return_t<Backend, SyclType> get_native(const SyclType& object) {
  static_assert(
      !std::is_same_v<typename detail::native_key<SyclType>::type, detail::any_buffer>,
      "A buffer's memory moves between commands. Use interop_handle::get_native_mem in a host task.");
  return detail::native_cast<backend_return_t<Backend, SyclType>>::from(detail::native_of(Backend, object));
}

template <backend Backend>
platform make_platform(const backend_input_t<Backend, platform>& native) {
  return detail::platform_of(Backend, native);
}

template <backend Backend>
device make_device(const backend_input_t<Backend, device>& native) {
  return detail::device_of(Backend, detail::handle_in(native));
}

template <backend Backend>
context make_context(const backend_input_t<Backend, context>& native, const async_handler& handler = {}) {
  if constexpr (Backend == backend::ext_oneapi_level_zero) {
    return detail::context_of(Backend, native.NativeHandle, native.DeviceList, handler);
  } else {
    return detail::context_of(Backend, native, {}, handler);
  }
}

/// The queue is in order.
template <backend Backend>
queue make_queue(const backend_input_t<Backend, queue>& native, const context& owner,
                 const async_handler& handler = {}) {
  if constexpr (Backend == backend::ext_oneapi_level_zero) {
    return detail::queue_of(Backend, detail::handle_in(native), owner, &native.Device, native.Properties,
                            handler);
  } else {
    return detail::queue_of(Backend, native, owner, nullptr, {}, handler);
  }
}

template <backend Backend>
event make_event(const backend_input_t<Backend, event>& native, const context& owner) {
  if constexpr (Backend == backend::opencl) {
    return detail::event_of(Backend, {native.begin(), native.end()}, owner);
  } else {
    return detail::event_of(Backend, {detail::handle_in(native)}, owner);
  }
}

/// As DPC++ takes it.
template <backend Backend, typename Event, detail::when<std::is_same_v<Event, _cl_event>> = 0>
event make_event(Event* native, const context& owner) {
  return detail::event_of(Backend, {native}, owner);
}

/// Waits for `available` and copies the contents. They are written back when the buffer is destroyed.
template <backend Backend, typename T, int Dimensions = 1,
          typename AllocatorT = buffer_allocator<std::remove_const_t<T>>>
buffer<T, Dimensions, AllocatorT> make_buffer(
    const backend_input_t<Backend, buffer<T, Dimensions, AllocatorT>>& native, const context& owner,
    const event& available = {}) {
  static_assert(Dimensions == 1,
                "Native memory has only a size. Make a buffer of one dimension, and reinterpret it.");
  return detail::buffer_of(Backend, detail::handle_in(native), owner, available, sizeof(T))
      .template reinterpret<T, 1>();
}

/// It has no kernel identifiers.
template <backend Backend, bundle_state State>
kernel_bundle<State> make_kernel_bundle(const backend_input_t<Backend, kernel_bundle<State>>& native,
                                        const context& owner) {
  return detail::bundle_of(Backend, detail::handle_in(native), owner);
}

/// Launch it with handler::set_args.
template <backend Backend>
kernel make_kernel(const backend_input_t<Backend, kernel>& native, const context& owner) {
  if constexpr (Backend == backend::ext_oneapi_level_zero) {
    return detail::kernel_of(Backend, native.NativeHandle, owner, &native.KernelBundle);
  } else {
    return detail::kernel_of(Backend, native, owner, nullptr);
  }
}

}  // namespace sycl
