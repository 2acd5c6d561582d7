#include "cli/temporary_folder.hpp"

#include "support/environment.hpp"
#include "support/error.hpp"

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <stdexcept>

namespace spoke::cli {

temporary_folder::temporary_folder() {
  const std::filesystem::path parent = environment::temporary_root();
  std::string pattern = std::filesystem::absolute(parent) / "spoke-XXXXXX";
  if (!mkdtemp(pattern.data())) {
    throw std::runtime_error(concat("cannot make a folder in ", parent.c_str(), " (", std::strerror(errno),
                                    "); set TMPDIR to a folder that you can write to"));
  }
  path_ = pattern;
}

temporary_folder::~temporary_folder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace spoke::cli
