#pragma once

#include "support/device_test.hpp"

#include <gmock/gmock.h>

#include <type_traits>
#include <vector>

/// Gathers what a function returns in a kernel.
class kernel_test : public device_test {
protected:
  template <typename Function>
  auto on_device(const Function& function) {
    auto* const result = shared<std::invoke_result_t<Function>>(1);
    q.single_task([=] { *result = function(); }).wait();
    return *result;
  }

  /// In the order of linear ids.
  template <int D, typename Function>
  auto in_each_item(sycl::range<D> extent, const Function& function) {
    auto* const results = shared<std::invoke_result_t<Function, sycl::item<D>>>(extent.size());
    q.parallel_for(extent, [=](sycl::item<D> it) { results[it.get_linear_id()] = function(it); }).wait();
    return std::vector(results, results + extent.size());
  }

  /// Group after group, each in the order of local linear ids.
  template <int D, typename Function>
  auto in_each_item(sycl::nd_range<D> space, const Function& function) {
    const std::size_t count = space.get_global_range().size();
    auto* const results = shared<std::invoke_result_t<Function, sycl::nd_item<D>>>(count);
    q.parallel_for(space, [=](sycl::nd_item<D> it) {
       results[it.get_group_linear_id() * it.get_local_range().size() + it.get_local_linear_id()] =
           function(it);
     }).wait();
    return std::vector(results, results + count);
  }
};

/// `element(0)` to `element(count - 1)`.
template <typename Function>
auto tabulate(std::size_t count, const Function& element) {
  std::vector<std::invoke_result_t<Function, std::size_t>> values;
  values.reserve(count);
  for (std::size_t i = 0; i < count; ++i) values.push_back(element(i));
  return values;
}

#define EXPECT_REFUSED(expression, code, words) EXPECT_TRUE(is_refused([&] { expression; }, code, {words}))
