// Runs a kernel function with reducers, and reduces what they gathered over the whole launch.
#pragma once

#include <spoke/reduce.hpp>

#include <cstddef>

namespace sycl::detail {

/// A work-item's private part in one reduction. The elements of an array are reduced one after another.
template <typename Variables>
class accumulator {
  using partial = typename Variables::partial;

public:
  static constexpr std::size_t bytes = Variables::count * sizeof(partial);

  /// A separate object, because one that points into itself cannot be moved to registers.
  union storage {
    // Being in a union, the elements need no default constructor.
    storage() {}  // NOLINT(modernize-use-equals-default)
    partial elements[Variables::count];
  };

  /// `own` must outlive it.
  accumulator(const Variables& variables, storage&& own)
      : variables_(variables), own_(own.elements), reducer_(variables.operation, own_) {
    for (partial& element : own_) element = variables.operation.identity();
  }

  static void reserve(spoke::workspace_layout& workspace, std::size_t groups) {
    workspace.reserve<partial>(Variables::count * groups);
  }

  typename Variables::reducer_type& reducer() { return reducer_; }

  void publish(spoke::workspace_layout& workspace) {
    partials_ = workspace.take<partial>(Variables::count * spoke::group_count());
    for (std::size_t i = 0; i < Variables::count; ++i)
      spoke::publish_partial(partials_ + i * spoke::group_count(), own_[i], variables_.operation);
  }

  void finish() const {
    for (std::size_t i = 0; i < Variables::count; ++i) {
      const partial result = spoke::combine_partials(partials_ + i * spoke::group_count(),
                                                     variables_.operation.identity(), variables_.operation);
      if (spoke::local_rank() == 0) variables_.store(i, result);
    }
  }

private:
  const Variables& variables_;
  partial (&own_)[Variables::count];
  typename Variables::reducer_type reducer_;
  partial* partials_ = nullptr;
};

template <typename Body, typename... Accumulators>
void accumulate_and_reduce(const Body& body, Accumulators&&... accumulators) {
  body(accumulators.reducer()...);
  spoke::workspace_layout workspace;
  (accumulators.publish(workspace), ...);
  if (spoke::is_last_group()) (accumulators.finish(), ...);
}

/// The closure of an nd_range kernel that calls `body(reducers...)` once in each work-item.
template <typename Body, typename... Variables>
auto reduction_closure(const Body& body, const Variables&... variables) {
  return [=] { detail::accumulate_and_reduce(body, accumulator<Variables>(variables, {})...); };
}

template <typename... Variables>
spoke::launch_shape with_workspace(spoke::launch_shape shape) {
  std::size_t groups = 1;
  // The runtime refuses a local size of zero.
  for (int axis = 0; axis < 3; ++axis)
    groups *= shape.local[axis] == 0 ? 0 : shape.global[axis] / shape.local[axis];
  spoke::workspace_layout workspace;
  (accumulator<Variables>::reserve(workspace, groups), ...);
  shape.workspace_bytes = workspace.bytes();
  return shape;
}

}  // namespace sycl::detail
