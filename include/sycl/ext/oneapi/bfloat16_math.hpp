// sycl_ext_oneapi_bfloat16_math_functions. Each computes in float, and rounds once.
#pragma once

#include <sycl/builtins.hpp>
#include <sycl/ext/oneapi/bfloat16.hpp>

namespace sycl::ext::oneapi::experimental {

using oneapi::bfloat16;

namespace bfloat16_detail {
/// Each function takes a bfloat16, or a vec or an marray of them.
template <typename T>
std::enable_if_t<std::is_same_v<sycl::detail::element_of<T>, bfloat16>, sycl::detail::owning<T>> operand(
    const T&);
}  // namespace bfloat16_detail

#define SPOKE_BFLOAT16_MATH(name)                                                                   \
  template <typename T, typename... Rest>                                                           \
  auto name(const T& x, const Rest&... rest) -> decltype(bfloat16_detail::operand(x)) {             \
    using sycl::detail::element_at;                                                                 \
    return sycl::detail::generate<decltype(bfloat16_detail::operand(x))>(                           \
        [&](int i) { return sycl::name(element_at<float>(x, i), element_at<float>(rest, i)...); }); \
  }
SPOKE_BFLOAT16_MATH(ceil)
SPOKE_BFLOAT16_MATH(cos)
SPOKE_BFLOAT16_MATH(exp)
SPOKE_BFLOAT16_MATH(exp10)
SPOKE_BFLOAT16_MATH(exp2)
SPOKE_BFLOAT16_MATH(fabs)
SPOKE_BFLOAT16_MATH(floor)
SPOKE_BFLOAT16_MATH(fma)
SPOKE_BFLOAT16_MATH(fmax)
SPOKE_BFLOAT16_MATH(fmin)
SPOKE_BFLOAT16_MATH(log)
SPOKE_BFLOAT16_MATH(log10)
SPOKE_BFLOAT16_MATH(log2)
SPOKE_BFLOAT16_MATH(rint)
SPOKE_BFLOAT16_MATH(rsqrt)
SPOKE_BFLOAT16_MATH(sin)
SPOKE_BFLOAT16_MATH(sqrt)
SPOKE_BFLOAT16_MATH(tanh)
SPOKE_BFLOAT16_MATH(trunc)
#undef SPOKE_BFLOAT16_MATH

template <typename T>
std::enable_if_t<std::is_same_v<sycl::detail::element_of<T>, bfloat16>, sycl::detail::mask_of<T>> isnan(
    const T& x) {
  using mask = sycl::detail::mask_of<T>;
  return sycl::detail::generate<mask>([&](int i) {
    return sycl::detail::mask_element<mask>(__builtin_isnan(sycl::detail::element_at<float>(x, i)));
  });
}

}  // namespace sycl::ext::oneapi::experimental
