#pragma once

#include <type_traits>

#if __cplusplus >= 202002L
#include <bit>
#endif

namespace sycl {
// Argument-dependent lookup does not look here, so a library's own bit_cast of a sycl::half is not ambiguous.
namespace hidden_from_arguments {

#if __cplusplus >= 202002L
using std::bit_cast;
#else
template <typename To, typename From,
          typename = std::enable_if_t<sizeof(To) == sizeof(From) && std::is_trivially_copyable_v<To> &&
                                      std::is_trivially_copyable_v<From> > >
constexpr To bit_cast(const From& from) noexcept {
  return __builtin_bit_cast(To, from);
}
#endif

}  // namespace hidden_from_arguments
using namespace hidden_from_arguments;
}  // namespace sycl
