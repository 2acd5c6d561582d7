// The last step for a CPU kernel: from IR to a file that the runtime can dlopen.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace spoke::codegen::host {

/// Generates and links the module's code, without optimising its IR. The result exports the module's external
/// definitions, and depends on libc, libm, libmvec and libsleef (any Sleef_* function) only if it calls them.
std::string emit_shared_object(llvm::Module& module, llvm::TargetMachine& machine);

/// What the frames of all the functions in such an object take together.
std::uint64_t frame_bytes_of(std::string_view shared_object);

}  // namespace spoke::codegen::host
