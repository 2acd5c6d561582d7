// The files that are installed beside spoke-codegen.
#pragma once

#include <string>
#include <string_view>

namespace spoke::codegen {

std::string private_file(std::string_view name);

}  // namespace spoke::codegen
