// SYCL 1.2.1's header.
#pragma once

#include <sycl/sycl.hpp>

// An alias, so that after `using namespace cl;` both meanings of `sycl` are one namespace.
namespace cl {
namespace sycl = ::sycl;  // NOLINT(misc-unused-alias-decls)
}
