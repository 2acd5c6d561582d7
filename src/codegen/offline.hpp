#pragma once

namespace spoke::codegen {

/// Compiles the kernels of a program, an object file or an LLVM IR file with no runtime and no device, as the
/// command line asks. Returns the exit status.
int compile_offline(int argc, char** argv);

}  // namespace spoke::codegen
