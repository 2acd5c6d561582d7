// A launch of a kernel that the user built with the driver itself.
#pragma once

#include <spoke/kernel.hpp>

#include <array>
#include <cstddef>
#include <vector>

namespace spoke::backend {

struct native_argument {
  enum class kind { value, usm_pointer, local_memory };
  kind what = kind::value;
  /// Of a value or a pointer. A buffer's value is its native memory object.
  std::vector<std::byte> bytes = {};
  std::size_t local_bytes = 0;

  // As both drivers take them.
  std::size_t size() const { return what == kind::local_memory ? local_bytes : bytes.size(); }
  const void* data() const { return what == kind::local_memory ? nullptr : bytes.data(); }
};

/// It has at least one work-item, and every argument is set.
struct native_launch {
  void* kernel = nullptr;
  launch_shape shape;
  /// If not, the driver chooses.
  bool has_group_size = false;
  std::array<std::size_t, 3> offset = {};
  std::vector<native_argument> arguments = {};
};

}  // namespace spoke::backend
