#pragma once

#include <filesystem>

namespace spoke {

/// The folder of spoke-codegen and its libraries. It is found from the runtime's own file, so a tree may
/// move.
const std::filesystem::path& private_folder();

}  // namespace spoke
