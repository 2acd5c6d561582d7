// spoke++: the Clang that Spoke was built with, given the flags in spoke.cfg.
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <string>
#include <vector>

namespace {

/// Edits, in the language of CCC_OVERRIDE_OPTIONS, that let command lines written for DPC++ work. Clang
/// applies them after it has expanded response files. `s` rewrites a flag; `X` deletes one with the word
/// after it.
constexpr const char* dpcpp_flag_edits =
    "# s/^-f(no-)?sycl(-.*)?$// "
    "s/^-Xsycl-target-.*/-Xs/ X-Xs "
    "s/^-fp-model=fast.*/-ffp-model=fast/ s/^-fp-model=.*// X-fp-model "
    "s/^-[fq]i?openmp(-simd)?$/-fopenmp\\1/ s/^-xHost$/-march=native/";

}  // namespace

int main(int argc, char** argv) {
  const std::filesystem::path prefix =
      std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
  std::string clang = SPOKE_CLANG;
  std::string configuration = "--config=" + (prefix / "lib/spoke/spoke.cfg").string();

  std::vector<char*> arguments{clang.data(), configuration.data()};
  arguments.insert(arguments.end(), argv + 1, argv + argc + 1);

  // Clang would take the runtime library for a second input, and refuse to make a precompiled header.
  std::string compile_only = "-c";
  const auto names_header = [](std::string_view word) {
    return word == "c++-header" || word == "-xc++-header";
  };
  if (std::any_of(argv + 1, argv + argc, names_header))
    arguments.insert(arguments.begin() + 2, compile_only.data());

  std::string edits = dpcpp_flag_edits;
  if (const char* own_edits = std::getenv("CCC_OVERRIDE_OPTIONS")) {
    edits += std::string(" ") + (own_edits[0] == '#' ? own_edits + 1 : own_edits);
  }
  setenv("CCC_OVERRIDE_OPTIONS", edits.c_str(), 1);

  execv(clang.c_str(), arguments.data());
  std::fprintf(
      stderr,
      "spoke++: cannot run %s (%s); install Clang 22 there, for example with 'apt install clang-22'\n",
      clang.c_str(), std::strerror(errno));
  return 127;
}
