// parallel_for, parallel_reduce and parallel_scan as programs call them: the label, the policy, and what
// tools are told.
#pragma once

#include <kokkos/detail/array_scan.hpp>
#include <kokkos/detail/device_patterns.hpp>
#include <kokkos/detail/host_patterns.hpp>

#include <new>
#include <string>

namespace Kokkos {
namespace Impl {

/// Refers to the caller's text, so that a launch builds no string.
struct Label {
  Label(const char* label) : text(label) {}
  Label(const std::string& label) : text(label.c_str()) {}

  const char* text;
};

template <class Functor, class Tag>
const char* signature_naming() {
  return __PRETTY_FUNCTION__;
}

/// "Functor" or "Functor/Tag", from what `signature_naming` returns. It lasts until this thread's next call.
SPOKE_API const char* label_from_signature(const char* signature);

template <class Functor, class Policy>
spoke::tools::kernel_scope report(spoke::tools::pattern pattern, const char* label, const Policy& policy) {
  require_initialized("launch", label);
  if (!spoke::tools::active()) return {pattern, label, 0};
  if (*label == '\0') label = label_from_signature(signature_naming<Functor, typename Policy::work_tag>());
  return {pattern, label, policy.space().impl_tool_id()};
}

template <class Functor>
using DeclaredSpace = typename Functor::execution_space;
template <class Functor>
using DeclaredDeviceSpace = typename Functor::device_type::execution_space;

template <class T>
using when_policy = when<is_execution_policy_v<T> || std::is_convertible_v<T, std::size_t>>;

/// A bare count runs where the functor says, or else on the default space.
template <class Functor, class Policy>
decltype(auto) as_policy(const Policy& policy) {
  using Space = detected_or_t<detected_or_t<DefaultExecutionSpace, DeclaredDeviceSpace, Functor>,
                              DeclaredSpace, Functor>;
  if constexpr (is_execution_policy_v<Policy>)
    return static_cast<const typename Policy::execution_policy&>(policy);
  else
    return RangePolicy<Space>(0, policy);
}

/// Runs a reduction or a scan, with `run(target, lease)` on the device and `run(target)` on the host, and
/// then waits if its result is for the host.
template <class Functor, class Policy, class Target, class Run>
void run_with_result(spoke::tools::pattern pattern, const char* label, const Policy& policy, Target target,
                     const char* value_fence, const Run& run) {
  if constexpr (is_on_device<Policy>) {
    Lease lease(policy.space().impl_instance());
    {
      const auto reported = report<Functor>(pattern, label, policy);
      target.stage(lease);
      run(target, lease);
    }
    lease.deliver(target.is_value() ? value_fence : "Kokkos: fence due to result being in host memory");
  } else {
    {
      const auto reported = report<Functor>(pattern, label, policy);
      run(target);
    }
    if (spoke::tools::active() && target.is_value()) policy.space().fence(value_fence);
  }
}

template <class Policy>
inline constexpr bool is_range_policy = false;
template <class... Properties>
inline constexpr bool is_range_policy<RangePolicy<Properties...>> = true;

}  // namespace Impl

template <class Given, class Functor, Impl::when_policy<Given> = 0>
void parallel_for(Impl::Label label, const Given& given, const Functor& functor) {
  const auto& policy = Impl::as_policy<Functor>(given);
  const auto reported = Impl::report<Functor>(spoke::tools::pattern::parallel_for, label.text, policy);
  if constexpr (Impl::is_on_device<std::decay_t<decltype(policy)>>)
    Impl::device::run_for(policy, functor, label.text);
  else
    Impl::host::run_for(policy, functor, label.text);
}

template <class Given, class Functor, class... Results, Impl::when_policy<Given> = 0>
void parallel_reduce(Impl::Label label, const Given& given, const Functor& functor, Results&&... results) {
  const auto& policy = Impl::as_policy<Functor>(given);
  using Policy = std::decay_t<decltype(policy)>;
  Impl::run_with_result<Functor>(
      spoke::tools::pattern::parallel_reduce, label.text, policy,
      Impl::make_target<typename Policy::work_tag>(functor, std::forward<Results>(results)...),
      "Kokkos::parallel_reduce: fence due to result being value, not view",
      [&](const auto& target, auto&... lease) {
        if constexpr (sizeof...(lease) != 0)
          Impl::device::run_reduce(policy, functor, target, lease..., label.text);
        else
          Impl::host::run_reduce(policy, functor, target, label.text);
      });
}

template <class Given, class Functor, class... Total, Impl::when_policy<Given> = 0>
void parallel_scan(Impl::Label label, const Given& given, const Functor& functor, Total&&... total) {
  const auto& policy = Impl::as_policy<Functor>(given);
  using Policy = std::decay_t<decltype(policy)>;
  static_assert(Impl::is_range_policy<Policy>, "parallel_scan takes a count or a RangePolicy.");
  Impl::run_with_result<Functor>(
      spoke::tools::pattern::parallel_scan, label.text, policy,
      Impl::make_target<typename Policy::work_tag>(functor, std::forward<Total>(total)...),
      "Kokkos::parallel_scan: fence due to result being a value, not a view",
      [&](const auto& target, auto&... lease) {
        if constexpr (Impl::accumulates_array<Functor>)
          Impl::run_array_scan(policy, functor, target, lease...);
        else if constexpr (sizeof...(lease) != 0)
          Impl::device::run_scan(policy, functor, target, lease...);
        else
          Impl::host::run_scan(policy, functor, target);
      });
}

/// Before Kokkos 4 the label could come last.
template <class Given, class Functor, Impl::when_policy<Given> = 0>
void parallel_for(const Given& policy, const Functor& functor, Impl::Label label = "") {
  Kokkos::parallel_for(label, policy, functor);
}
template <class Given, class Functor, class... Results, Impl::when_policy<Given> = 0>
void parallel_reduce(const Given& policy, const Functor& functor, Results&&... results) {
  Kokkos::parallel_reduce("", policy, functor, std::forward<Results>(results)...);
}
template <class Given, class Functor, class... Total, Impl::when_policy<Given> = 0>
void parallel_scan(const Given& policy, const Functor& functor, Total&&... total) {
  Kokkos::parallel_scan("", policy, functor, std::forward<Total>(total)...);
}

namespace Impl {

template <class T, class Space>
void construct_elements(const Space& space, const char* label, T* data, std::size_t count) {
  Kokkos::parallel_for(std::string("Kokkos::View::initialization [") + label + "]",
                       RangePolicy<Space>(space, 0, count), [data](std::size_t i) { new (data + i) T(); });
}

template <class T, class Space>
void destroy_elements(const char* label, void* data, std::size_t count) {
  Kokkos::parallel_for(std::string("Kokkos::View::destruction [") + label + "]", RangePolicy<Space>(0, count),
                       [data](std::size_t i) { static_cast<T*>(data)[i].~T(); });
}

}  // namespace Impl
}  // namespace Kokkos
