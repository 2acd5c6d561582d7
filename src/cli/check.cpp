#include "cli/check.hpp"

#include "backends/check/findings.hpp"
#include "cli/child_process.hpp"
#include "cli/temporary_folder.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>

namespace spoke::cli {

int check(const std::vector<std::string>& command) {
  using namespace backend::check;
  const temporary_folder scratch;
  const std::filesystem::path tally = scratch.path() / "tally";
  setenv("SPOKE_DEVICE", "check", 1);
  setenv(tally_variable, tally.c_str(), 1);
  const int status = run_child(command);

  std::string marks;
  std::ifstream(tally) >> marks;
  const auto found = std::ranges::count(marks, finding_mark);
  if (marks.empty()) {
    std::cerr << "spoke check: nothing was checked, because " << command.front()
              << " opened no device. Was it built with spoke++?\n";
  } else if (found == 0) {
    std::cerr << "spoke check: no problems found"
              << (status == 0 ? "\n" : " in kernels, but the program failed\n");
  } else if (status != findings_exit_status) {
    // The program died, or a script ran it, so its own summary is missing or is not the whole.
    std::cerr << "spoke check: " << found << (found == 1 ? " problem" : " problems") << " in all\n";
  }
  return found != 0 && status == 0 ? findings_exit_status : status;
}

}  // namespace spoke::cli
