#pragma once

#include <string>
#include <string_view>

namespace spoke {

/// Loads a shared object from its bytes, and returns the handle for dlsym. No folder is involved, so none
/// need be writable or allow execution, and nobody can change the code while it runs. Profilers that sample
/// show `name`. Throws errc::build.
void* open_library(const std::string& name, std::string_view bytes);

}  // namespace spoke
