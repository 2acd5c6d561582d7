// spoke-link: the linker that spoke++ gives Clang for --spoke-targets. It links once to learn which kernels
// the binary will hold, compiles them, and links again with their code. spoke++ sets the variables that it
// reads.
#include "cli/child_process.hpp"
#include "cli/link/ahead_of_time.hpp"
#include "cli/sections.hpp"
#include "driver/targets.hpp"
#include "format/image.hpp"
#include "runtime/environment.hpp"
#include "runtime/file.hpp"
#include "runtime/installation.hpp"

#include <fcntl.h>

#include <cstdlib>
#include <filesystem>
#include <iostream>

namespace spoke::cli {
namespace {

namespace fs = std::filesystem;

class scratch_folder {
public:
  scratch_folder() {
    if (!mkdtemp(path_.data()))
      throw std::system_error(errno, std::generic_category(), "cannot make " + path_);
  }
  scratch_folder(const scratch_folder&) = delete;
  scratch_folder& operator=(const scratch_folder&) = delete;
  ~scratch_folder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  std::string operator/(const char* name) const { return fs::path(path_) / name; }

private:
  std::string path_ = fs::temp_directory_path() / "spoke-link-XXXXXX";
};

int link(std::vector<std::string> command) {
  const std::vector<std::string> targets =
      driver::parse_targets(std::string(environment::text("SPOKE_LINK_TARGETS").value_or("")));
  const std::string clang(environment::text("SPOKE_CLANG").value_or("clang++"));
  const scratch_folder scratch;
  command.front() = fs::canonical(clang).replace_filename("ld.lld");

  // The last output named wins.
  std::vector<std::string> trial = command;
  trial.insert(trial.end(), {"-o", scratch / "trial"});
  if (const int status = run_child(trial)) return status;

  const std::string images = read_sections(scratch / "trial", format::image_section);
  if (images.empty()) return run_child(command);

  file(creat((scratch / "code").c_str(), 0600)).write_all(compile_ahead_of_time(images, targets));
  if (const int status = run_child({clang, "-xc", "-std=c23", "-w", "-fPIC", "--embed-dir=" + scratch / "",
                                    "-c", private_folder() / "finished_code.c", "-o", scratch / "code.o"})) {
    return status;
  }
  command.insert(command.begin() + 1, scratch / "code.o");
  return run_child(command);
}

}  // namespace
}  // namespace spoke::cli

int main(int argc, char** argv) {
  try {
    return spoke::cli::link({argv, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << "spoke++: " << error.what() << '\n';
    return 1;
  }
}
