// spoke++: the Clang that Spoke was built with, given the flags in spoke.cfg and runtime.cfg.
#include "driver/dpcpp_flags.hpp"
#include "driver/preprocessing.hpp"
#include "driver/response_files.hpp"
#include "driver/targets/targets.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace {

constexpr const char* help = R"(usage: spoke++ [CLANG'S OPTIONS] [--spoke-targets=LIST] FILE...

Compiles and links SYCL and Kokkos programs. It takes every option of clang++, and accepts -fsycl.

  --spoke-targets=LIST  When linking, also embed ahead-of-time code for these targets, so that the program can
                        run on them without compiling: x86-64, x86-64-v2, x86-64-v3, x86-64-v4 (or
                        on Arm, armv8-a), NVIDIA architectures such as sm_90, and spirv for OpenCL and
                        Level Zero.

SPOKE_CLANG names the Clang 22 to run, if it is not where it was when Spoke was built. Its options follow.

)";

/// Another major version would crash when it loaded the plugin.
void check_version(const std::string& clang) {
  // The shell expands the variable, so nothing in the path can be taken for syntax.
  std::FILE* const answer =
      popen("\"$SPOKE_CLANG\" -dumpversion 2>/dev/null", "r");  // NOLINT(bugprone-command-processor)
  char version[32] = "";
  const bool answered = answer && std::fgets(version, sizeof version, answer);
  if (answer) pclose(answer);
  if (!answered || !std::string_view(version).starts_with("22.")) {
    throw std::runtime_error("Spoke needs Clang 22, which " + clang +
                             " is not; set SPOKE_CLANG to the path of clang++-22");
  }
}

std::string find_clang() {
  const char* const chosen = std::getenv("SPOKE_CLANG");
  std::string clang = chosen && *chosen ? chosen : SPOKE_CLANG;
  if (access(clang.c_str(), X_OK) != 0) {
    throw std::runtime_error(
        "cannot run " + clang + " (" + std::strerror(errno) +
        "); install Clang 22 (apt install clang-22 lld-22), or set SPOKE_CLANG to the path of its clang++");
  }
  if (clang != SPOKE_CLANG) check_version(clang);
  return clang;
}

/// Another Kokkos wins, however the user names it. Clang searches this variable's folders after every
/// -isystem, and before the system's own. A Kokkos among those shows only by the macro that its CMake package
/// defines.
void offer_kokkos(const std::vector<std::string>& given, const std::filesystem::path& headers) {
  if (std::ranges::any_of(given,
                          [](const std::string& word) { return word.starts_with("-DKOKKOS_DEPENDENCE"); }))
    return;
  const char* const earlier = std::getenv("CPLUS_INCLUDE_PATH");
  setenv("CPLUS_INCLUDE_PATH",
         ((earlier && *earlier ? std::string(earlier) + ':' : "") + headers.string()).c_str(), 1);
}

/// A partial link cannot take a shared library. Nor can a precompiled header, where Clang would see a second
/// input.
bool takes_runtime(const std::vector<std::string>& given) {
  std::string_view before;
  for (const std::string& word : given) {
    if (word == "-r" || word == "c++-header" || word == "-xc++-header") return false;
    if (before == "-o" && (word.ends_with(".pch") || word.ends_with(".gch"))) return false;
    before = word;
  }
  return true;
}

[[noreturn]] void run_clang(const std::vector<std::string>& typed) {
  const std::vector<std::string> expanded = spoke::driver::expand_response_files(typed);
  const std::vector<std::string> given = spoke::driver::translate_dpcpp_flags(expanded);
  const std::filesystem::path prefix =
      std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
  const std::string clang = find_clang();
  std::vector<std::string> command{clang, "--config=" + (prefix / "lib/spoke/spoke.cfg").string()};
  const bool with_runtime = takes_runtime(given);
  if (with_runtime) command.push_back("--config=" + (prefix / "lib/spoke/runtime.cfg").string());

  for (const std::string& word : given) {
    constexpr std::string_view targets_flag = "--spoke-targets=";
    if (word == "--help") std::fputs(help, stdout);
    if (word == "--version") std::puts("spoke++ " SPOKE_VERSION);
    if (word == "--spoke-targets") throw std::runtime_error("write --spoke-targets=LIST, with no space");
    if (word == "-static" || word == "-static-pie")
      throw std::runtime_error("Spoke's runtime loads drivers and kernels as shared libraries; drop " + word);
    if (word.starts_with("-fplugin-arg-spoke-")) {
      command.insert(command.end(), {"--start-no-unused-arguments", word, "--end-no-unused-arguments"});
      continue;
    }
    if (!word.starts_with(targets_flag)) {
      command.push_back(word);
      continue;
    }
    const std::string targets = word.substr(targets_flag.size());
    spoke::driver::parse_targets(targets);
    // A binary holds one set of ahead-of-time code, which its last link adds.
    if (!with_runtime) continue;
    setenv("SPOKE_LINK_TARGETS", targets.c_str(), 1);
    setenv("SPOKE_CLANG", clang.c_str(), 1);
    command.insert(command.end(),
                   {"--start-no-unused-arguments", "--ld-path=" + (prefix / "libexec/spoke-link").string(),
                    "--end-no-unused-arguments"});
  }
  offer_kokkos(given, prefix / "lib/spoke/include/kokkos");
  std::fflush(stdout);
  if (const std::optional<int> status = spoke::driver::preprocess_both_passes(command)) std::exit(*status);
  // They may be too many for a command line.
  if (expanded != typed)
    command = {clang, spoke::driver::as_response_file({command.begin() + 1, command.end()})};

  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  execv(clang.c_str(), arguments.data());
  throw std::system_error(errno, std::generic_category(), "cannot run " + clang);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    run_clang({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "spoke++: %s\n", error.what());
    return 1;
  }
}
