#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace spoke::cli {

/// The contents of every section with this name, end to end, in an ELF file or an archive of them. Throws if
/// the file is neither.
std::string read_sections(const std::filesystem::path& binary, std::string_view name);

}  // namespace spoke::cli
