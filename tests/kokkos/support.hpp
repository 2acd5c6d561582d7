#pragma once

#include <Kokkos_Core.hpp>

#include <gmock/gmock.h>

#include <vector>

using every_space = testing::Types<Kokkos::SYCL, Kokkos::Serial, Kokkos::Threads, Kokkos::OpenMP>;
/// For code that does not tell one host space from another.
using device_and_host = testing::Types<Kokkos::SYCL, Kokkos::Threads>;

/// Declares a suite whose tests run with each of `spaces` as their TypeParam.
#define SUITE_ON(spaces, name)          \
  template <class Space>                \
  class name : public testing::Test {}; \
  TYPED_TEST_SUITE(name, spaces, )

/// A View's elements, with the first index varying fastest.
template <class V>
std::vector<typename V::non_const_value_type> values_of(const V& view) {
  const auto copy = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
  std::vector<typename V::non_const_value_type> values(view.size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = Kokkos::Impl::element_at(copy, i);
  return values;
}

template <class Space, class T>
Kokkos::View<T*, Space> view_of(const std::vector<T>& values) {
  const Kokkos::View<T*, Space> view("input", values.size());
  Kokkos::deep_copy(view, Kokkos::View<const T*, Kokkos::HostSpace>(values.data(), values.size()));
  return view;
}

template <class Formula>
auto tabulate(int count, const Formula& formula) {
  std::vector<decltype(formula(0))> values(count);
  for (int i = 0; i < count; ++i) values[i] = formula(i);
  return values;
}

template <class... Words>
auto is_refused_with(const Words&... words) {
  return testing::ThrowsMessage<std::runtime_error>(testing::AllOf(testing::HasSubstr(words)...));
}
