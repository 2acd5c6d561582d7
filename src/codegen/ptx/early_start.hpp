// Lets a kernel start before the one ahead of it in the stream has flushed its writes, which CUDA calls a
// programmatic dependent launch. The driver spends less time on such a launch.
#pragma once

#include <llvm/Target/TargetMachine.h>

#include <string>

namespace spoke::codegen::ptx {

/// Whether the GPU has the means, and `ptx` has no load that could pass the wait.
bool can_start_early(const llvm::TargetMachine&, llvm::StringRef ptx);

/// Makes each entry begin by waiting until all that the earlier kernel did is visible.
std::string wait_for_earlier_kernel(std::string ptx);

}  // namespace spoke::codegen::ptx
