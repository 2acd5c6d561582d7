// Where a command group's kernel goes once the user's function has been wrapped in a closure.
#pragma once

#include <spoke/command_group.hpp>

#include <type_traits>

namespace sycl::detail {

/// While one exists, each placeholder accessor that this thread copies is pointed at `group`'s memory.
class SPOKE_API capture_scope {
public:
  explicit capture_scope(spoke::command_group& group) noexcept;
  capture_scope(const capture_scope&) = delete;
  capture_scope& operator=(const capture_scope&) = delete;
  ~capture_scope();
};

/// Makes `closure()`, which finds its position through the builtins, the kernel of `group`.
template <spoke::kernel_kind Kind, typename Name, typename Identity = Name, typename Closure>
void set_kernel(spoke::command_group& group, const Closure& closure, const spoke::launch_shape& shape) {
  spoke::kernel_slot& slot = spoke::slot_of<Kind, Name, Closure, Identity>();
  if constexpr (std::is_trivially_copyable_v<Closure>) {
    group.set_kernel(slot, &closure, sizeof closure, shape);
  } else {
    const capture_scope scope(group);
    const Closure bound(closure);  // NOLINT(performance-unnecessary-copy-initialization): copying binds
    group.set_kernel(slot, &bound, sizeof bound, shape);
  }
}

}  // namespace sycl::detail
