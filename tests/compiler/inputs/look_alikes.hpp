// Code that seems, before it is simplified, to do what a kernel cannot. Each function must be accepted.
#pragma once

#include <spoke/builtins.hpp>

#include <algorithm>
#include <array>
#include <functional>
#include <limits>
#include <new>
#include <optional>

namespace look_alike {

inline int host_calls = 0;

inline int twice(int x) { return 2 * x; }
inline bool descending(int a, int b) { return a > b; }
inline bool on_device() { return __spoke_is_device(); }
constexpr int bits(int n) { return n <= 1 ? 0 : 1 + bits(n / 2); }

inline int check(int x, bool strict) {
  if (strict && x < 0) throw x;
  return x;
}

struct shape {
  virtual int area() const = 0;
};

struct square : shape {
  explicit square(int length) : side(length) {}
  int area() const override { return side * side; }
  int perimeter() const { return 4 * side; }
  int side;
};

inline int area_of(const shape& any) { return any.area(); }

struct tag {};
inline tag mutable_tag;
inline int tagged(const tag& /*unused*/, int x) { return x + 1; }

inline constexpr int limit = 5;
inline constexpr const char* words[] = {"zero", "one", "two"};

inline int throw_under_false_argument(int x) { return check(x, false); }
inline int host_only_branch(int x) {
  if (!__spoke_is_device()) ++host_calls;
  return x;
}
inline int host_only_branch_behind_function(int x) {
  if (!on_device()) ++host_calls;
  return x;
}
inline int virtual_call_on_known_type(int x) { return area_of(square(x)); }
inline int constant_function_pointer(int x) { return std::invoke(&twice, x); }
inline int constant_member_pointer(int x) { return std::invoke(&square::perimeter, square(x)); }
inline int short_sort_by_function(int x) {
  std::array<int, 4> values{3, x, 9, 1};
  std::sort(values.begin(), values.end(), descending);
  return values[1];
}
inline int recursion_of_constant_depth(int x) { return x + bits(1024); }
inline int long_double_literal(int x) {
  const long double half = 0.5L;
  return static_cast<int>(x * static_cast<double>(std::min(half, std::numeric_limits<long double>::max())));
}
inline int reference_to_constant(int x) { return std::min(x, limit); }
inline int table_of_strings(int x) { return words[x % 3][1]; }
inline int address_of_mutable_tag(int x) { return tagged(mutable_tag, x); }
inline int checked_access_in_range(int x) {
  return std::array<int, 2>{1, x}.at(1) + std::optional<int>(x).value();
}
inline int placement_new(int x) {
  alignas(int) char room[sizeof(int)];
  return *new (room) int(x);
}
inline int try_block(int x) {
  try {
    return twice(x);
  } catch (...) {
    return ++host_calls;
  }
}

}  // namespace look_alike

#define FOR_EACH_LOOK_ALIKE(X)        \
  X(throw_under_false_argument)       \
  X(host_only_branch)                 \
  X(host_only_branch_behind_function) \
  X(virtual_call_on_known_type)       \
  X(constant_function_pointer)        \
  X(constant_member_pointer)          \
  X(short_sort_by_function)           \
  X(recursion_of_constant_depth)      \
  X(long_double_literal)              \
  X(reference_to_constant)            \
  X(table_of_strings)                 \
  X(address_of_mutable_tag)           \
  X(checked_access_in_range)          \
  X(placement_new)                    \
  X(try_block)
