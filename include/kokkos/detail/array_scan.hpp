// parallel_scan of a `T[]`, whose length is known only at run time. Its accumulators are in memory, one for
// each stretch of the range, and each stretch is walked in order.
#pragma once

#include <kokkos/detail/device_patterns.hpp>
#include <kokkos/detail/host_patterns.hpp>

namespace Kokkos::Impl {

template <class Policy, class Functor, class Target>
struct ArrayScan {
  using T = typename Target::element;
  enum class Pass { sums, starts, results };

  Functor functor;
  Target target;
  typename Policy::index_type begin;
  std::size_t length;
  std::size_t stretches;
  /// Entry `s` comes to hold the sum of the stretches before `s`. Two more entries are spares.
  T* before;
  Pass pass;

  void operator()(std::size_t s) const {
    if (pass == Pass::sums) {
      target.init(functor, entry(s));
    } else if (pass == Pass::starts) {
      return sum_the_sums();
    }
    for (std::size_t i = length * s / stretches; i < length * (s + 1) / stretches; ++i)
      call<typename Policy::work_tag>(functor, static_cast<decltype(begin)>(begin + i), entry(s),
                                      pass == Pass::results);
  }

private:
  T* entry(std::size_t s) const { return before + s * target.count(); }

  void sum_the_sums() const {
    T* const sum = entry(stretches);
    T* const earlier = entry(stretches + 1);
    target.init(functor, sum);
    for (std::size_t s = 0; s < stretches; ++s) {
      for (std::size_t k = 0; k < target.count(); ++k) earlier[k] = sum[k];
      target.join(functor, sum, entry(s));
      for (std::size_t k = 0; k < target.count(); ++k) entry(s)[k] = earlier[k];
    }
    if (target.destination.address == nullptr) return;
    for (std::size_t k = 0; k < target.count(); ++k) target.destination.address[k] = sum[k];
  }
};

/// There is a lease only on the device.
template <class Policy, class Functor, class Target, class... Leases>
void run_array_scan(const Policy& policy, const Functor& functor, const Target& target, Leases&... lease) {
  using Scan = ArrayScan<Policy, Functor, Target>;
  using T = typename Target::element;
  const std::size_t length = policy.end() - policy.begin();
  // One thread sums the stretches' sums, which then takes as long as a stretch does.
  const std::size_t stretches = std::clamp<std::size_t>(std::sqrt(length), 1, policy.space().concurrency());
  const std::size_t elements = (stretches + 2) * target.count() + 1;
  const std::unique_ptr<T[]> on_host(is_on_device<Policy> ? nullptr : new T[elements]);
  Scan scan{functor, target, policy.begin(), length, stretches, on_host.get(), {}};
  ((scan.before = static_cast<T*>(lease.device_memory(elements * sizeof(T)))), ...);
  for (const auto pass : {Scan::Pass::sums, Scan::Pass::starts, Scan::Pass::results}) {
    scan.pass = pass;
    const RangePolicy<typename Policy::execution_space> each(policy.space(), 0,
                                                             pass == Scan::Pass::starts ? 1 : stretches);
    if constexpr (is_on_device<Policy>)
      device::run_for(each, scan, "");
    else
      host::run_for(each, scan, "");
  }
}

}  // namespace Kokkos::Impl
