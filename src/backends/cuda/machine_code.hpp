// From PTX to a GPU's own code.
//
// The driver compiles one module at a time, whichever threads ask. Its linker has no such lock, but makes
// slower code. So where a toolkit is installed its ptxas does the work, and the result goes into the kernel
// cache.
#pragma once

#include "backends/cuda/gpu.hpp"

#include <optional>
#include <string>

namespace spoke::backend::cuda {

/// Empty if there is no ptxas, or if it does not know this GPU or this version of PTX.
std::string assemble(const gpu& owner, const std::string& ptx, bool is_background);
/// The same, but nothing if that would start ptxas.
std::optional<std::string> find_assembled(const gpu& owner, const std::string& ptx);

/// The thread must have entered the GPU. `name` is for messages. `assembled` is found afresh if empty.
module_handle load_ptx(const gpu& owner, const std::string& ptx, const std::string& name,
                       const std::string& assembled = {});

}  // namespace spoke::backend::cuda
