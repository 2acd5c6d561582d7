#include "cli/check.hpp"

#include "backends/check/findings.hpp"
#include "cli/child_process.hpp"
#include "cli/output_file.hpp"
#include "cli/sarif.hpp"
#include "cli/temporary_folder.hpp"
#include "support/environment.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iostream>

namespace spoke::cli {
namespace {

using namespace backend::check;
using standing = tally_entry::standing;

void describe_suppressions(const std::string& path, std::span<const suppression> rules,
                           std::span<const tally_entry> tally) {
  if (const auto count = std::ranges::count(tally, standing::suppressed, &tally_entry::what))
    std::cerr << "spoke check: " << count << " suppressed\n";
  for (const suppression& rule : rules) {
    if (std::ranges::count(tally, rule.line, &tally_entry::suppression) == 0)
      std::cerr << "spoke check: " << path << ':' << rule.line << " suppressed nothing\n";
  }
}

}  // namespace

int check(const check_options& options) {
  const std::string path = options.suppressions.empty()
                               ? std::string(environment::text(suppressions_variable).value_or(""))
                               : options.suppressions.string();
  // Finding out after the run that either file is wrong would waste it.
  const std::vector<suppression> rules = path.empty() ? std::vector<suppression>() : read_suppressions(path);
  require_writable(options.sarif);

  const temporary_folder scratch;
  const std::filesystem::path tally_file = scratch.path() / "tally";
  setenv("SPOKE_DEVICE", "check", 1);
  setenv(tally_variable, tally_file.c_str(), 1);
  if (!path.empty()) setenv(suppressions_variable, std::filesystem::absolute(path).c_str(), 1);
  const int status = run_child(options.command);

  const std::vector<tally_entry> tally = read_tally(tally_file);
  const auto found = std::ranges::count(tally, standing::problem, &tally_entry::what);
  describe_suppressions(path, rules, tally);
  if (tally.empty()) {
    std::cerr << "spoke check: nothing was checked, because " << options.command.front()
              << " opened no device. Was it built with spoke++?\n";
  } else if (found == 0) {
    std::cerr << "spoke check: no problems found"
              << (status == 0 ? "\n" : " in kernels, but the program failed\n");
  } else if (status != findings_exit_status) {
    // The program died, or a script ran it, so its own summary is missing or is not the whole.
    std::cerr << "spoke check: " << found << (found == 1 ? " problem" : " problems") << " in all\n";
  }
  if (!options.sarif.empty() && !(std::ofstream(options.sarif) << sarif_of(tally) << std::flush))
    fail_to_write(options.sarif);
  return found != 0 && status == 0 ? findings_exit_status : status;
}

}  // namespace spoke::cli
