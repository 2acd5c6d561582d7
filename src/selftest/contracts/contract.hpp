// A contract is a promise of SYCL's that a backend or its driver could break.
#pragma once

#include <sycl/sycl.hpp>

#include <span>
#include <stdexcept>

namespace spoke::selftest {

struct contract {
  const char* promise;
  /// Throws if it is broken.
  void (*check)(sycl::queue&);
};

std::span<const contract> contracts_of_commands();
std::span<const contract> contracts_of_kernels();

/// Thrown by a check that needs what the device does not claim to have.
struct not_offered {};

inline void need(const sycl::queue& q, sycl::aspect aspect) {
  if (!q.get_device().has(aspect)) throw not_offered();
}

inline void require(bool holds, const std::string& otherwise) {
  if (!holds) throw std::runtime_error(otherwise);
}

/// Zeroed. Each check has a process of its own, so nothing is freed.
template <typename T>
T* shared(sycl::queue& q, std::size_t count = 1) {
  T* const memory = sycl::malloc_shared<T>(count, q);
  require(memory != nullptr, "a shared allocation failed");
  return new (memory) T[count]();
}

/// Element `i` must be `expected(i)`.
template <typename Values, typename Expected>
void require_each(const Values& values, std::size_t count, const Expected& expected) {
  for (std::size_t i = 0; i < count; ++i) {
    if (values[i] == expected(i)) continue;
    std::ostringstream text;
    text << "element " << i << " of " << count << " is " << values[i] << ", not " << expected(i);
    throw std::runtime_error(text.str());
  }
}

}  // namespace spoke::selftest
