#include "cli/profile.hpp"

#include "cli/child_process.hpp"
#include "cli/temporary_folder.hpp"
#include "report/summary.hpp"
#include "report/trace.hpp"
#include "support/error.hpp"
#include "support/job_rank.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <iterator>

namespace fs = std::filesystem;

namespace spoke::cli {
namespace {

using tools::report::process_profile;
using tools::report::read_logs;

[[noreturn]] void fail_to_write(const fs::path& file) {
  throw std::system_error(errno, std::generic_category(), "cannot write " + file.string());
}

int record(const profile_options& options, const fs::path& folder) {
  fs::create_directories(folder);
  setenv(tools::log::folder_variable, fs::absolute(folder).c_str(), 1);
  return run_child(options.command);
}

void print_summaries(const std::vector<process_profile>& processes, std::size_t rows, std::ostream& out) {
  // In one piece, so that the reports of ranks that end together do not mix.
  std::string text;
  for (const process_profile& process : processes) text += '\n' + tools::report::summarise(process, rows);
  out << (processes.empty() ? "spoke: there is nothing to report, as no process used Spoke.\n" : text)
      << std::flush;
}

void write_trace(const std::vector<process_profile>& processes, const fs::path& file) {
  std::ofstream out(file);
  tools::report::write_trace(processes, out);
  if (!out.flush()) fail_to_write(file);
}

void report(const std::vector<process_profile>& processes, const profile_options& options,
            std::ostream& out) {
  print_summaries(processes, options.rows, out);
  if (!options.trace.empty()) write_trace(processes, options.trace);
  std::string cut;
  for (const process_profile& process : processes)
    cut += process.is_cut ? "\n  " + process.file.string() : "";
  if (!cut.empty())
    throw std::runtime_error(
        "the report is incomplete, because these logs are cut short. Copy them again, or rerun the program:" +
        cut);
}

/// The program's own status matters more than a failure to report on it.
template <typename Report>
int after_reporting(int status, Report report) {
  try {
    report();
    return status;
  } catch (const std::exception& error) {
    warn(error.what());
    return status == 0 ? EXIT_FAILURE : status;
  }
}

/// When a launcher starts one profiler for each rank, they all name the same trace. So they keep their logs
/// beside it, and the last to finish merges them.
int profile_one_rank(const profile_options& options, const tools::job_rank& place) {
  const fs::path shared = concat(options.trace.string(), ".ranks");
  const auto folder_of = [&](long rank) { return shared / std::to_string(rank); };
  fs::remove_all(folder_of(place.rank));
  return after_reporting(record(options, folder_of(place.rank)), [&] {
    print_summaries(read_logs(folder_of(place.rank)), options.rows, std::cerr);
    fs::create_directory(folder_of(place.rank) / "finished");
    std::error_code taken;
    for (long rank = 0; rank < place.size; ++rank) {
      if (!fs::exists(folder_of(rank) / "finished", taken)) return;
    }
    // Ranks that end together all get this far, and one of them wins the folder.
    const fs::path won = concat(shared.string(), '-', place.rank);
    fs::remove_all(won);
    fs::rename(shared, won, taken);
    if (taken) return;
    // A larger job that was killed may have left folders for more ranks than this one has.
    std::vector<process_profile> job;
    for (long rank = 0; rank < place.size; ++rank) {
      std::ranges::move(read_logs(won / std::to_string(rank)), std::back_inserter(job));
    }
    write_trace(job, options.trace);
    fs::remove_all(won);
  });
}

}  // namespace

int profile(const profile_options& options) {
  if (!options.load.empty()) {
    const std::vector<process_profile> processes = read_logs(options.load);
    if (processes.empty()) {
      throw std::runtime_error(
          options.load.string() +
          " has no logs; give the folder that --save wrote for a program that uses Spoke");
    }
    report(processes, options, std::cout);
    return EXIT_SUCCESS;
  }
  if (!options.save.empty()) return record(options, options.save);
  if (!options.trace.empty()) {
    // Finding this out after the run would lose it.
    if (!std::ofstream(options.trace, std::ios::app)) fail_to_write(options.trace);
    if (const auto place = tools::find_job_rank(); place && place->size > 1)
      return profile_one_rank(options, *place);
  }
  const temporary_folder logs;
  return after_reporting(record(options, logs.path()),
                         [&] { report(read_logs(logs.path()), options, std::cerr); });
}

}  // namespace spoke::cli
