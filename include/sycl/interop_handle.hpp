#pragma once

#include <spoke/api.hpp>
#include <sycl/access.hpp>
#include <sycl/backend_traits.hpp>
#include <sycl/detail/handle.hpp>

namespace sycl {

namespace detail {
struct interop_task;
struct native_kernel;
}  // namespace detail

/// The native objects of a host task's queue, which are valid until the task returns. Each call throws
/// errc::backend_mismatch unless the queue has the backend that it names.
class SPOKE_API interop_handle {
public:
  interop_handle() = delete;

  backend get_backend() const noexcept;
  /// A graph calls the function each time that it runs, with a native queue as usual.
  bool ext_codeplay_has_graph() const noexcept { return false; }

  /// All of the accessor's buffer or sub-buffer. Throws errc::invalid unless the command group requires it.
  template <backend Backend, typename T, int D, access_mode Mode, target Target, access::placeholder P>
  backend_return_t<Backend, detail::any_buffer> get_native_mem(
      const accessor<T, D, Mode, Target, P>& data) const {
    static_assert(Target == target::device, "Only an accessor for the device has native memory.");
    return as<Backend, detail::any_buffer>(native_memory(Backend, detail::backdoor::identity(data)));
  }
  template <backend Backend>
  backend_return_t<Backend, queue> get_native_queue() const {
    return as<Backend, queue>(native_queue(Backend));
  }
  template <backend Backend>
  backend_return_t<Backend, device> get_native_device() const {
    return as<Backend, device>(native_device(Backend));
  }
  template <backend Backend>
  backend_return_t<Backend, context> get_native_context() const {
    return as<Backend, context>(native_context(Backend));
  }

private:
  friend detail::backdoor;
  friend detail::native_kernel;
  interop_handle(detail::backdoor, detail::interop_task& task) : task_(&task) {}

  template <backend Backend, typename SyclType>
  static auto as(void* handle) {
    return detail::native_cast<backend_return_t<Backend, SyclType>>::from(handle);
  }
  void* native_memory(backend expected, const void* access) const;
  void* native_queue(backend expected) const;
  void* native_device(backend expected) const;
  void* native_context(backend expected) const;

  detail::interop_task* task_;
};

}  // namespace sycl
