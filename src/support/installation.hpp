#pragma once

#include <filesystem>

namespace spoke {

/// The folder of spoke-codegen and its libraries. It is found from the runtime's own file, so a tree may
/// move.
const std::filesystem::path& private_folder();

inline std::filesystem::path codegen_program() { return private_folder() / "spoke-codegen"; }

/// A machine that runs only ahead-of-time code need not have it.
inline bool has_codegen() {
  std::error_code unreadable;
  return std::filesystem::exists(codegen_program(), unreadable);
}

}  // namespace spoke
