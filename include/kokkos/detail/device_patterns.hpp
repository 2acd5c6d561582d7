// parallel_for, parallel_reduce and parallel_scan as kernels. Each policy has a share: the part of a closure
// that finds the calling work-item's indices, with `for_each(visit)`.
#pragma once

#include <kokkos/detail/targets.hpp>
#include <kokkos/detail/team_policy.hpp>
#include <spoke/reduce.hpp>

namespace Kokkos::Impl::device {

/// A functor's bytes. Copying the functor itself would count a reference to each of its Views for nothing:
/// memory is freed only after the kernels that may use it.
template <class Functor>
class Captured {
public:
  explicit Captured(const Functor& functor) {
    __builtin_memcpy(bytes_, static_cast<const void*>(__builtin_addressof(functor)), sizeof(Functor));
  }
  const Functor& operator*() const { return *reinterpret_cast<const Functor*>(bytes_); }

private:
  alignas(Functor) unsigned char bytes_[sizeof(Functor)];
};

template <spoke::kernel_kind Kind, class Name, class Closure>
void launch(const SYCL& space, const Closure& closure, const spoke::launch_shape& shape,
            std::size_t scratch = 0) {
  Impl::launch(space.impl_instance(), spoke::slot_of<Kind, Name, Closure>(), &closure, sizeof closure, shape,
               scratch);
}

template <class Index>
struct Interval {
  Index begin;

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void visit_at(std::size_t x, std::size_t, std::size_t,
                                            const Visit& visit) const {
    visit(static_cast<Index>(begin + x));
  }
  template <class Visit>
  void visit_rows(std::size_t first, std::size_t last, const Visit& visit) const {
    for (std::size_t x = first; x < last; ++x) visit_at(x, 0, 0, visit);
  }
};

/// A policy's indices, and their extent on each of up to three axes.
template <class Indices, int Axes>
struct Space {
  static constexpr int axes = Axes;
  Indices indices;
  spoke::launch_shape shape;
};

template <class... Properties>
auto space_of(const RangePolicy<Properties...>& policy) {
  Space<Interval<typename RangePolicy<Properties...>::index_type>, 1> space{{policy.begin()}, {}};
  space.shape.global[0] = policy.end() - policy.begin();
  return space;
}

template <class... Properties>
auto space_of(const MDRangePolicy<Properties...>& policy) {
  constexpr int axes = spoke::at_most(MDRangePolicy<Properties...>::rank, 3);
  const auto box = policy.impl_box();
  return Space<std::remove_const_t<decltype(box)>, axes>{
      box, {{box.extent[0], box.extent[1], box.layers()}, {1, 1, 1}, axes}};
}

/// One index for each work-item of a range kernel.
template <class Indices>
struct OneIndex {
  Indices indices;

  template <class Visit>
  void for_each(const Visit& visit) const {
    indices.visit_at(__spoke_global_id(0), __spoke_global_id(1), __spoke_global_id(2), visit);
  }
};

template <class Indices, int Axes>
struct ManyIndices {
  Indices indices;
  spoke::index_walk walk;

  static bool contributes() { return true; }

  template <class Visit>
  void for_each(const Visit& visit) const {
    walk.for_each<Axes>(
        [&](std::size_t x, std::size_t y, std::size_t z) { indices.visit_at(x, y, z, visit); });
  }
};

template <class Indices>
struct Runs {
  Indices indices;
  std::size_t size;
  std::size_t run;

  static bool contributes() { return true; }

  template <class Visit>
  void for_each(const Visit& visit) const {
    for (std::size_t first = __spoke_global_id(0) * run; first < size; first += __spoke_global_size(0) * run)
      indices.visit_rows(first, spoke::at_most(first + run, size), visit);
  }
};

struct Teams {
  int league_size;
  int start_step;
  int step;
  int span;
  std::uint32_t near_bytes;
  std::size_t far_bytes;
  char* far;

  Teams(const TeamRequest& request, const TeamPlan& plan, Lease& lease)
      : league_size(static_cast<int>(request.league_size)),
        start_step(plan.start_step),
        step(plan.step),
        span(plan.span),
        near_bytes(plan.scratch_bytes[0]),
        far_bytes(plan.scratch_bytes[1]),
        far(far_bytes == 0 ? nullptr
                           : static_cast<char*>(lease.device_memory(
                                 far_bytes * (plan.shape.global[0] / plan.shape.local[0])))) {}

  static bool contributes() { return DeviceTeamMember::impl_lane() == 0; }

  template <class Visit>
  void for_each(const Visit& visit) const {
    const std::size_t group = __spoke_group_id(0);
    const unsigned first = static_cast<unsigned>(group) * start_step;
    const unsigned end = spoke::at_most<unsigned>(first + span, league_size);
#pragma nounroll
    for (unsigned rank = first; rank < end; rank += step) {
      // The last team's scratch memory becomes this one's.
      if (rank != first && near_bytes + far_bytes != 0) DeviceTeamMember::team_barrier();
      visit(DeviceTeamMember(rank, league_size,
                             {__spoke_scratch(), near_bytes, far + group * far_bytes, far_bytes}));
    }
  }
};

template <class Tag, class Functor, class Share>
struct ForKernel {
  Captured<Functor> functor;
  Share share;

  void operator()() const {
    share.for_each([&](auto&&... indices) { call<Tag>(*functor, indices...); });
  }
};

template <class Policy, class Functor>
void run_for(const Policy& policy, const Functor& functor, const char* /*label*/) {
  const auto space = space_of(policy);
  using Kernel = ForKernel<typename Policy::work_tag, Functor, OneIndex<decltype(space.indices)>>;
  launch<spoke::kernel_kind::range, Functor>(policy.space(), Kernel{Captured(functor), {space.indices}},
                                             space.shape);
}

template <class... Properties, class Functor>
void run_for(const TeamPolicy<Properties...>& policy, const Functor& functor, const char* label) {
  const TeamRequest request = policy.impl_request(functor);
  const TeamPlan plan = plan_teams(policy.space().impl_instance(), request, 0, label);
  Lease lease(policy.space().impl_instance());
  using Kernel = ForKernel<typename TeamPolicy<Properties...>::work_tag, Functor, Teams>;
  launch<spoke::kernel_kind::nd_range, Functor>(
      policy.space(), Kernel{Captured(functor), {request, plan, lease}}, plan.shape, plan.scratch_bytes[0]);
}

/// Larger accumulators would not stay in registers, and would take too much code to shuffle.
template <class Target>
inline constexpr bool fits_registers = !Target::is_array && sizeof(typename Target::element) <= 256;

template <class Functor, class Share, class Target>
struct ReduceKernel {
  using T = typename Target::element;

  Captured<Functor> functor;
  Share share;
  Target target;

  std::size_t workspace_bytes(const spoke::launch_shape& shape) const {
    spoke::workspace_layout workspace;
    workspace.reserve<T>(shape.global[0] / shape.local[0] * target.count());
    if (!fits_registers<Target>)
      workspace.reserve<T>(shape.global[0] / shape.local[0] *
                           group_elements(shape.local[0] * shape.local[1]));
    return workspace.bytes();
  }

  void operator()() const {
    spoke::workspace_layout workspace;
    T* const partials = workspace.take<T>(spoke::group_count() * target.count());
    if constexpr (fits_registers<Target>) {
      T own;
      accumulate(&own);
      const auto join = joiner(target, *functor);
      spoke::publish_partial(partials, own, join);
      if (!spoke::is_last_group()) return;
      own = spoke::combine_partials(partials, identity_of(target, *functor), join);
      if (spoke::local_rank() == 0) target.finish(*functor, &own);
    } else {
      T* const of_group = workspace.take<T>(0) + spoke::group_rank() * group_elements(spoke::local_count());
      reduce_in_memory(of_group + spoke::local_rank() * target.count(), partials);
    }
  }

private:
  /// A gap keeps each group's accumulators off the others' cache lines.
  std::size_t group_elements(std::size_t items) const {
    return items * target.count() + 2 * KOKKOS_MEMORY_ALIGNMENT / sizeof(T) + 1;
  }

  void accumulate(T* own) const {
    target.init(*functor, own);
    share.for_each([&](auto&&... indices) { target.apply(*functor, own, indices...); });
    if (!share.contributes()) target.init(*functor, own);
  }

  void reduce_in_memory(T* own, T* partials) const {
    const std::size_t count = target.count();
    accumulate(own);
    join_into_leader(own);
    if (spoke::local_rank() == 0)
      for (std::size_t i = 0; i < count; ++i) partials[spoke::group_rank() * count + i] = own[i];
    if (!spoke::is_last_group()) return;
    target.init(*functor, own);
    for (std::size_t group = spoke::local_rank(); group < spoke::group_count(); group += spoke::local_count())
      target.join(*functor, own, partials + group * count);
    join_into_leader(own);
    if (spoke::local_rank() == 0) target.finish(*functor, own);
  }

  /// A work-group's accumulators lie one after another.
  void join_into_leader(T* own) const {
    const std::size_t rank = spoke::local_rank();
#pragma nounroll
    for (std::size_t distance = 1; distance < spoke::local_count(); distance *= 2) {
      spoke::work_group_collectives::barrier();
      if ((rank & (2 * distance - 1)) == 0 && rank + distance < spoke::local_count())
        target.join(*functor, own, own + distance * target.count());
    }
  }
};

template <class Functor, class Share, class Target>
void launch_reduction(const SYCL& space, const Functor& functor, const Share& share, const Target& target,
                      spoke::launch_shape shape, std::size_t scratch = 0) {
  const ReduceKernel<Functor, Share, Target> kernel{Captured(functor), share, target};
  shape.workspace_bytes = kernel.workspace_bytes(shape);
  launch<spoke::kernel_kind::nd_range, Functor>(space, kernel, shape, scratch);
}

template <class Target>
std::size_t accumulator_bytes(const Target& target) {
  return sizeof(typename Target::element) * (target.count() == 0 ? 1 : target.count());
}

template <class Policy, class Functor, class Target>
void run_reduce(const Policy& policy, const Functor& functor, const Target& target, Lease&,
                const char* /*label*/) {
  const auto space = space_of(policy);
  using Indices = decltype(space.indices);
  Instance* const instance = policy.space().impl_instance();
  if constexpr (fits_registers<Target>) {
    const auto plan = plan_reduction(instance, space.shape, accumulator_bytes(target));
    launch_reduction(policy.space(), functor, ManyIndices<Indices, space.axes>{space.indices, plan.walk},
                     target, plan.shape);
  } else {
    const std::size_t size = space.shape.global[0] * space.shape.global[1] * space.shape.global[2];
    const RunsPlan plan = plan_reduction_in_memory(instance, size, accumulator_bytes(target));
    launch_reduction(policy.space(), functor, Runs<Indices>{space.indices, size, plan.run}, target,
                     plan.shape);
  }
}

template <class... Properties, class Functor, class Target>
void run_reduce(const TeamPolicy<Properties...>& policy, const Functor& functor, const Target& target,
                Lease& lease, const char* label) {
  const TeamRequest request = policy.impl_request(functor);
  const TeamPlan plan = plan_teams(policy.space().impl_instance(), request, accumulator_bytes(target), label);
  launch_reduction(policy.space(), functor, Teams(request, plan, lease), target, plan.shape,
                   plan.scratch_bytes[0]);
}

/// A scan takes two launches, in which each sub-group walks the same stretch of the range. The first finds
/// what comes before each stretch, and the second makes the final calls.
template <class Tag, class Functor, class Index, class Target, bool IsFinal>
struct ScanKernel {
  using T = typename Target::element;
  using Lanes = spoke::sub_group_collectives;
  /// How many times each lane calls the functor before any result is needed, which overlaps their loads.
  static constexpr unsigned batch = sizeof(T) <= 8 ? 4 : 1;

  Captured<Functor> functor;
  Target target;
  Index begin;
  std::size_t length;
  /// One for each sub-group. Null if there is only one, which needs no first launch.
  T* before;

  void operator()() const {
    const std::size_t block = __spoke_sub_group_width() * batch;
    const std::size_t blocks = ((length + block - 1) / block + walkers() - 1) / walkers();
    const std::size_t first = walker() * blocks * block;
    const std::size_t end = spoke::at_most(first + blocks * block, length);
    const T identity = identity_of(target, *functor);
    if constexpr (IsFinal) {
      const T total = scan(first, end, before == nullptr ? identity : before[walker()]);
      if (walker() == walkers() - 1 && Lanes::rank() == 0 && target.destination.address != nullptr)
        *target.destination.address = total;
    } else {
      const T sum = is_commutative ? reduce(first, end) : scan(first, end, identity);
      if (Lanes::rank() == 0) before[walker()] = sum;
      spoke::work_group_collectives::barrier();
      if (spoke::is_last_group()) scan_sums(identity);
    }
  }

private:
  static constexpr bool is_commutative = std::is_arithmetic_v<T> && Target::template is_plain_sum<Functor>;

  static std::size_t walkers() { return __spoke_group_count(0) * spoke::sub_group_count(); }
  static std::size_t walker() {
    return __spoke_group_id(0) * spoke::sub_group_count() + __spoke_sub_group_id();
  }

  void visit(std::size_t offset, T& value, bool is_final) const {
    call<Tag>(*functor, static_cast<Index>(begin + offset), value, is_final);
  }

  T reduce(std::size_t first, std::size_t end) const {
    const std::size_t width = __spoke_sub_group_width();
    T sum = identity_of(target, *functor);
    for (std::size_t block = first / width; block < end / width; ++block)
      visit(block * width + Lanes::rank(), sum, false);
    if (const std::size_t i = end / width * width + Lanes::rank(); first < end && i < end)
      visit(i, sum, false);
    return Lanes::reduce(sum, joiner(target, *functor));
  }

  T scan(std::size_t first, std::size_t end, T carry) const {
    const std::size_t width = __spoke_sub_group_width();
    std::size_t block = first / width;
#pragma nounroll
    for (; batch > 1 && block + batch <= end / width; block += batch)
      scan_blocks<batch>(block, carry, [](std::size_t) { return true; });
#pragma nounroll
    for (; block * width < end; ++block) scan_blocks<1>(block, carry, [&](std::size_t i) { return i < end; });
    return carry;
  }

  template <unsigned Count, class Exists>
  void scan_blocks(std::size_t block, T& carry, const Exists& exists) const {
    const auto join = joiner(target, *functor);
    const auto index = [&](unsigned k) { return (block + k) * __spoke_sub_group_width() + Lanes::rank(); };
    T values[Count];
#pragma unroll
    for (unsigned k = 0; k < Count; ++k) {
      target.init(*functor, &values[k]);
      if (exists(index(k))) visit(index(k), values[k], false);
    }
#pragma unroll
    for (unsigned k = 0; k < Count; ++k) {
      const spoke::scan_result<T> sums = Lanes::scan(values[k], join);
      T value = Lanes::rank() == 0 ? carry : join(carry, sums.exclusive);
      if (IsFinal && exists(index(k))) visit(index(k), value, true);
      carry = join(carry, sums.total);
    }
  }

  /// Turns each sub-group's sum into the sum of those before it.
  void scan_sums(const T& identity) const {
    const auto join = joiner(target, *functor);
    const std::size_t each = (walkers() + spoke::local_count() - 1) / spoke::local_count();
    const std::size_t first = spoke::local_rank() * each;
    const std::size_t end = spoke::at_most(first + each, walkers());
    T sum = identity;
    for (std::size_t i = first; i < end; ++i) sum = join(sum, before[i]);
    const T exclusive = spoke::work_group_collectives::scan(sum, join).exclusive;
    sum = first == 0 ? identity : exclusive;
    for (std::size_t i = first; i < end; ++i) sum = join(sum, std::exchange(before[i], sum));
  }
};

template <class Policy, class Functor, class Target>
void run_scan(const Policy& policy, const Functor& functor, const Target& target, Lease& lease) {
  using T = typename Target::element;
  const std::size_t length = policy.end() - policy.begin();
  const ScanPlan plan = plan_scan(policy.space().impl_instance(), length);
  T* const before =
      plan.walkers == 1 ? nullptr : static_cast<T*>(lease.device_memory(plan.walkers * sizeof(T)));
  const auto pass = [&](auto is_final) {
    using Kernel =
        ScanKernel<typename Policy::work_tag, Functor, typename Policy::index_type, Target, is_final>;
    launch<spoke::kernel_kind::nd_range, Functor>(
        policy.space(), Kernel{Captured(functor), target, policy.begin(), length, before}, plan.shape);
  };
  if (before != nullptr) pass(std::false_type());
  pass(std::true_type());
}

}  // namespace Kokkos::Impl::device
