// Accepts SYCL's kernel attributes, which stock Clang does not know: see <sycl/attributes.hpp>.
#pragma once

namespace clang {
class Preprocessor;
}

namespace spoke::plugin {

/// From now on, each kernel attribute reaches the parser as a static_assert at the start of its function's
/// body, or after its declaration if it has no body. Hints that Spoke has no use for are dropped.
void rewrite_kernel_attributes(clang::Preprocessor& preprocessor);

}  // namespace spoke::plugin
