// Compiles a file again with __SYCL_DEVICE_ONLY__ defined, if it tests that macro, and takes its kernels from
// there. The second pass has the host's target and flags, and runs in the same process.
#pragma once

#include "plugin/descriptions.hpp"

namespace clang {
class CompilerInstance;
}

namespace spoke::plugin {

/// Tells the plugin that it is running in the second pass.
inline constexpr std::string_view device_pass_argument = "device-pass";

/// Call it at the end of the file, before Clang emits templates. Each kernel then has the second pass's
/// description, and the host's IR will carry that pass's code.
void run_device_pass_if_needed(clang::CompilerInstance& host, const options& given,
                               std::vector<described_kernel>& kernels);

}  // namespace spoke::plugin
