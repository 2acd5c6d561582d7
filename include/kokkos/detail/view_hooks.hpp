// Hooks: subscribers that hear whenever a View is copied or moved on the host.
#pragma once

#include <kokkos/detail/utilities.hpp>

namespace Kokkos {
namespace Experimental {

/// Each subscriber has static `copy_constructed`, `move_constructed`, `copy_assigned` and `move_assigned`,
/// which take the new View and then the old.
template <class... Subscribers>
struct SubscribableViewHooks {
  using hooks_policy = SubscribableViewHooks;
};
using DefaultViewHooks = SubscribableViewHooks<>;

template <class T>
struct is_hooks_policy : std::false_type {};
template <class... Subscribers>
struct is_hooks_policy<SubscribableViewHooks<Subscribers...>> : std::true_type {};
template <class T>
inline constexpr bool is_hooks_policy_v = is_hooks_policy<T>::value;

}  // namespace Experimental

namespace Impl {

/// The last member of a View that has hooks, so that the others have been copied by the time that it is.
template <class V, class... Properties>
struct HookCaller {
  HookCaller() = default;
  HookCaller(const HookCaller& other) {
    tell(other,
         [](auto* to, V& self, const V& old) { std::decay_t<decltype(*to)>::copy_constructed(self, old); });
  }
  HookCaller(HookCaller&& other) noexcept {
    tell(other,
         [](auto* to, V& self, const V& old) { std::decay_t<decltype(*to)>::move_constructed(self, old); });
  }
  HookCaller& operator=(const HookCaller& other) {
    tell(other,
         [](auto* to, V& self, const V& old) { std::decay_t<decltype(*to)>::copy_assigned(self, old); });
    return *this;
  }
  HookCaller& operator=(HookCaller&& other) noexcept {
    tell(other,
         [](auto* to, V& self, const V& old) { std::decay_t<decltype(*to)>::move_assigned(self, old); });
    return *this;
  }

private:
  template <class Event>
  void tell(const HookCaller& other, const Event& event) {
    using Policy = pick_t<Experimental::is_hooks_policy, void, Properties...>;
    if (!__spoke_is_device()) tell_each(Policy(), other, event);
  }
  template <class... Subscribers, class Event>
  void tell_each(Experimental::SubscribableViewHooks<Subscribers...>,
                 [[maybe_unused]] const HookCaller& other, [[maybe_unused]] const Event& event) {
    (event(static_cast<Subscribers*>(nullptr), owner(), other.owner()), ...);
  }

  V& owner() const {
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Winvalid-offsetof"
    return *reinterpret_cast<V*>(const_cast<char*>(&place_) - offsetof(V, hooks_));
#pragma clang diagnostic pop
  }

  char place_ = 0;
};

struct NoHookCaller {};

}  // namespace Impl
}  // namespace Kokkos
