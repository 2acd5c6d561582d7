#pragma once

#include <filesystem>

namespace spoke::cli {

/// `spoke inspect`: lists the kernels in a program, a shared or static library, or an object file.
void inspect(const std::filesystem::path& binary);

}  // namespace spoke::cli
