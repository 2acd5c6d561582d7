// Specialisation constants. A kernel is compiled for their values, so to its optimiser they are literals.
#pragma once

#include <spoke/variables.hpp>
#include <sycl/detail/index_array.hpp>

#include <type_traits>
#include <utility>

namespace sycl {
namespace detail {

template <auto& SpecName>
using constant_type = typename std::remove_reference_t<decltype(SpecName)>::value_type;

/// The value at `replacement`, or if that is null the one that the variable holds. This is not constexpr, so
/// Clang leaves the reading to the kernel.
template <auto& SpecName>
constant_type<SpecName> constant_value(const void* replacement = nullptr) {
  return *static_cast<const constant_type<SpecName>*>(replacement ? replacement : &SpecName);
}

}  // namespace detail

template <typename T>
class specialization_id {
public:
  using value_type = T;

  template <typename... Args, detail::when<std::is_constructible_v<T, Args...>> = 0>
  explicit constexpr specialization_id(Args&&... args) : default_value_(std::forward<Args>(args)...) {}
  specialization_id(const specialization_id&) = delete;
  specialization_id& operator=(const specialization_id&) = delete;

private:
  T default_value_;
  spoke::specialised_variable mark_{};
};

class kernel_handler {
public:
  explicit kernel_handler(detail::internal_t) noexcept {}

  template <auto& SpecName>
  detail::constant_type<SpecName> get_specialization_constant() const {
    return detail::constant_value<SpecName>();
  }
};

}  // namespace sycl
