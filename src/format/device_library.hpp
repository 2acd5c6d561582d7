// The functions that a kernel may call without defining them. The plugin refuses any other, and codegen
// provides each of these on every target.
#pragma once

#include <algorithm>
#include <string_view>

namespace spoke::format {

/// C maths functions for `double`. Each also has a `float` form, whose name ends in `f`.
inline constexpr std::string_view real_functions[] = {
    "acos",     "acosh", "asin",   "asinh",   "atan",    "atan2",     "atanh",     "cbrt",  "ceil",
    "copysign", "cos",   "cosh",   "erf",     "erfc",    "exp",       "exp10",     "exp2",  "expm1",
    "fabs",     "fdim",  "floor",  "fma",     "fmax",    "fmin",      "fmod",      "frexp", "hypot",
    "ilogb",    "ldexp", "lgamma", "llrint",  "llround", "log",       "log10",     "log1p", "log2",
    "logb",     "lrint", "lround", "modf",    "nan",     "nearbyint", "nextafter", "pow",   "remainder",
    "remquo",   "rint",  "round",  "scalbln", "scalbn",  "sin",       "sincos",    "sinh",  "sqrt",
    "tan",      "tanh",  "tgamma", "trunc"};

/// The same for complex numbers.
inline constexpr std::string_view complex_functions[] = {
    "cabs", "cacos", "cacosh", "carg",  "casin", "casinh", "catan", "catanh", "ccos", "ccosh",
    "cexp", "clog",  "cpow",   "cproj", "csin",  "csinh",  "csqrt", "ctan",   "ctanh"};

inline constexpr std::string_view support_functions[] = {
    // Printing, with the forms that _FORTIFY_SOURCE gives.
    "printf", "puts", "putchar", "__printf_chk",
    // Ending the program: the last two are std::terminate and std::__glibcxx_assert_fail.
    "abort", "__assert_fail", "_ZSt9terminatev", "_ZSt21__glibcxx_assert_failPKciS0_S0_",
    // Memory and text.
    "memcpy", "memmove", "memset", "memcmp", "memchr", "strlen", "strcmp", "strncmp", "__memcpy_chk",
    "__memmove_chk", "__memset_chk",
    // Arithmetic.
    "abs", "labs", "llabs", "__mulsc3", "__muldc3", "__divsc3", "__divdc3"};

/// True for the functions of <spoke/builtins.hpp>.
inline bool is_device_builtin(std::string_view name) {
  return name.starts_with("__spoke_") && name != "__spoke_kernel_slot" && name.find("register_") == name.npos;
}

inline bool is_in_device_library(std::string_view name) {
  const auto either_precision = [name](std::string_view stem) {
    return name == stem || (name.ends_with('f') && name.substr(0, name.size() - 1) == stem);
  };
  return is_device_builtin(name) || std::ranges::count(support_functions, name) != 0 ||
         std::ranges::any_of(real_functions, either_precision) ||
         std::ranges::any_of(complex_functions, either_precision);
}

}  // namespace spoke::format
