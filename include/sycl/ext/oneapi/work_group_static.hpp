// sycl_ext_oneapi_work_group_static: a variable with one uninitialised copy in each work-group.
#pragma once

#include <spoke/variables.hpp>

#include <type_traits>

namespace sycl::ext::oneapi::experimental {

template <typename T>
class work_group_static final {
  static_assert(std::is_trivially_default_constructible_v<T> && std::is_trivially_destructible_v<T>,
                "A work_group_static is never constructed or destroyed, so its type must need neither.");

public:
  work_group_static() = default;
  work_group_static(const work_group_static&) = delete;
  work_group_static& operator=(const work_group_static&) = delete;

  operator T&() const noexcept { return value_; }
  T* operator&() const noexcept { return &value_; }

  template <typename U = T, std::enable_if_t<!std::is_array_v<U>, int> = 0>
  const work_group_static& operator=(const std::remove_cv_t<U>& value) const noexcept {  // NOLINT(*-assign*)
    value_ = value;
    return *this;
  }

private:
  mutable T value_;
  [[maybe_unused]] spoke::work_group_variable mark_;
};

}  // namespace sycl::ext::oneapi::experimental
