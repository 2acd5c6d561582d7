// Describes a reduction for parallel_for. detail/reduction_kernel.hpp carries it out.
#pragma once

#include <sycl/access.hpp>
#include <sycl/exception.hpp>
#include <sycl/functional.hpp>
#include <sycl/property_list.hpp>
#include <sycl/reducer.hpp>
#include <sycl/span.hpp>

#include <cstddef>
#include <string>
#include <type_traits>

namespace sycl {

class handler;

namespace detail {

/// `Count` reduction variables, which `Target` (a pointer or an accessor) leads to.
template <typename Target, typename T, typename Op, bool HasIdentity, int Dimensions, std::size_t Count>
struct reduction_variables {
  using monoid_type = monoid<T, Op, HasIdentity>;
  using partial = typename monoid_type::partial;
  using reducer_type = reducer<T, Op, Dimensions, HasIdentity>;
  static constexpr std::size_t count = Count;

  Target target;
  monoid_type operation;
  bool overwrite;

  void store(std::size_t index, const partial& result) const {
    T* variable;
    if constexpr (std::is_pointer_v<Target>)
      variable = target + index;
    else
      variable = target.get_pointer();
    *variable = monoid_type::value_of(overwrite ? result : operation(monoid_type::lift(*variable), result));
  }
};

inline bool overwrites(const property_list& properties) {
  return properties.has_property<property::reduction::initialize_to_identity>();
}

template <typename T, int Dimensions = 0, std::size_t Count = 1, typename Target, typename Op>
auto make_reduction(const Target& target, const T& identity, const Op& op, const property_list& properties) {
  return reduction_variables<Target, T, Op, true, Dimensions, Count>{
      target, {op, identity}, overwrites(properties)};
}

template <typename T, int Dimensions = 0, std::size_t Count = 1, typename Target, typename Op>
auto make_reduction(const Target& target, const Op& op, const property_list& properties) {
  if constexpr (has_known_identity_v<Op, T>) {
    return make_reduction<T, Dimensions, Count>(target, known_identity_v<Op, T>, op, properties);
  } else {
    if (overwrites(properties))
      throw exception(errc::invalid,
                      "A reduction has the property initialize_to_identity, but its operation has no known "
                      "identity for its type. Pass the identity to sycl::reduction.");
    return reduction_variables<Target, T, Op, false, Dimensions, Count>{target, {op}, false};
  }
}

template <typename Buffer>
auto reduction_accessor(Buffer& variable, handler& cgh) {
  if (variable.size() != 1)
    throw exception(errc::invalid, "A reduction's buffer must have 1 element, but has " +
                                       std::to_string(variable.size()) +
                                       ". To reduce into an array, pass a sycl::span of USM.");
  return variable.template get_access<access_mode::read_write>(cgh);
}

}  // namespace detail

template <typename T, typename BinaryOperation>
auto reduction(T* var, BinaryOperation combiner, const property_list& properties = {}) {
  return detail::make_reduction<T>(var, combiner, properties);
}
template <typename T, typename BinaryOperation>
auto reduction(T* var, const std::remove_cv_t<T>& identity, BinaryOperation combiner,
               const property_list& properties = {}) {
  return detail::make_reduction<T>(var, identity, combiner, properties);
}

template <typename T, std::size_t Extent, typename BinaryOperation,
          detail::when<Extent != dynamic_extent> = 0>
auto reduction(span<T, Extent> vars, BinaryOperation combiner, const property_list& properties = {}) {
  return detail::make_reduction<T, 1, Extent>(vars.data(), combiner, properties);
}
template <typename T, std::size_t Extent, typename BinaryOperation,
          detail::when<Extent != dynamic_extent> = 0>
auto reduction(span<T, Extent> vars, const std::remove_cv_t<T>& identity, BinaryOperation combiner,
               const property_list& properties = {}) {
  return detail::make_reduction<T, 1, Extent>(vars.data(), identity, combiner, properties);
}

template <typename BufferT, typename BinaryOperation>
auto reduction(BufferT vars, handler& cgh, BinaryOperation combiner, const property_list& properties = {}) {
  return detail::make_reduction<typename BufferT::value_type>(detail::reduction_accessor(vars, cgh), combiner,
                                                              properties);
}
template <typename BufferT, typename BinaryOperation>
auto reduction(BufferT vars, handler& cgh, const typename BufferT::value_type& identity,
               BinaryOperation combiner, const property_list& properties = {}) {
  return detail::make_reduction<typename BufferT::value_type>(detail::reduction_accessor(vars, cgh), identity,
                                                              combiner, properties);
}

}  // namespace sycl
