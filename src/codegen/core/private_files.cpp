#include "codegen/core/private_files.hpp"

#include <filesystem>

namespace spoke::codegen {

std::string private_file(std::string_view name) {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
}

}  // namespace spoke::codegen
