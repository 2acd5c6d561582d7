#pragma once

#include "support/installation.hpp"

namespace spoke::cli {

/// One of those that are installed for `spoke` to run.
inline std::string helper_program(const std::string& name) {
  return private_folder().parent_path().parent_path() / "libexec" / name;
}

}  // namespace spoke::cli
