// spoke-link: the linker that spoke++ gives Clang for --spoke-targets. It links once to learn which kernels
// the binary will hold, compiles them, and links again with their code. spoke++ sets the variables that it
// reads.
#include "cli/child_process.hpp"
#include "cli/link/ahead_of_time.hpp"
#include "cli/sections.hpp"
#include "cli/temporary_folder.hpp"
#include "driver/targets/targets.hpp"
#include "format/image.hpp"
#include "support/environment.hpp"
#include "support/file.hpp"
#include "support/installation.hpp"

#include <fcntl.h>

#include <cstdlib>
#include <filesystem>
#include <iostream>

namespace spoke::cli {
namespace {

namespace fs = std::filesystem;

int link(std::vector<std::string> command) {
  const auto list = environment::text("SPOKE_LINK_TARGETS");
  if (!list) {
    std::cout << "spoke-link " SPOKE_VERSION ": spoke++ runs this when it links with --spoke-targets.\n";
    return command.back() == "--help" || command.back() == "--version" ? 0 : 2;
  }
  const std::vector<std::string> targets = driver::parse_targets(std::string(*list));
  const std::string clang(environment::text("SPOKE_CLANG").value_or("clang++"));
  const temporary_folder folder;
  const fs::path& scratch = folder.path();
  command.front() = fs::canonical(clang).replace_filename("ld.lld");

  // The last output named wins.
  std::vector<std::string> trial = command;
  trial.insert(trial.end(), {"-o", scratch / "trial"});
  if (const int status = run_child(trial)) return status;
  // Build systems ask the linker for its version, with the flags of a real link.
  if (!fs::exists(scratch / "trial")) return 0;

  const std::string images = read_sections(scratch / "trial", format::image_section);
  if (images.empty()) return run_child(command);

  file(creat((scratch / "code").c_str(), 0600)).write_all(compile_ahead_of_time(images, targets));
  if (const int status =
          run_child({clang, "-xc", "-std=c23", "-w", "-fPIC", "--embed-dir=" + scratch.string(), "-c",
                     private_folder() / "ahead_of_time_code.c", "-o", scratch / "code.o"})) {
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
