#include "cli/profile.hpp"

#include "cli/child_process.hpp"
#include "cli/limits.hpp"
#include "cli/output_file.hpp"
#include "cli/temporary_folder.hpp"
#include "report/comparison.hpp"
#include "report/json_report.hpp"
#include "report/page.hpp"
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

using namespace tools::report;

int record(const profile_options& options, const fs::path& folder) {
  fs::create_directories(folder);
  setenv(tools::log::folder_variable, fs::absolute(folder).c_str(), 1);
  return run_child(options.command);
}

void print_summaries(const std::vector<overview>& processes, std::size_t rows, std::ostream& out) {
  // In one piece, so that the reports of ranks that end together do not mix.
  std::string text;
  for (const overview& sums : processes) text += '\n' + summarise(sums, rows);
  out << (processes.empty() ? "spoke: there is nothing to report, as no process used Spoke.\n" : text)
      << std::flush;
}

/// Does nothing if no file was asked for.
template <typename Part>
void write_file(const fs::path& file, void (*write)(std::span<const Part>, std::ostream&),
                const std::vector<Part>& parts) {
  if (file.empty()) return;
  std::ofstream out(file);
  write(parts, out);
  if (!out.flush()) fail_to_write(file);
}

void fail_if_cut(const std::vector<process_profile>& processes) {
  std::string cut;
  for (const process_profile& process : processes)
    cut += process.is_cut ? "\n  " + process.file.string() : "";
  if (!cut.empty())
    throw std::runtime_error(
        "the report is incomplete, because these logs are cut short. Copy them again, or rerun the program:" +
        cut);
}

void report(const std::vector<process_profile>& processes, const profile_options& options,
            std::ostream& out) {
  const std::vector<overview> sums = sum_up(processes, options.measures_limits || !options.page.empty());
  print_summaries(sums, options.rows, out);
  write_file(options.trace, write_trace, processes);
  write_file(options.page, write_page, sums);
  write_file(options.json, write_json, sums);
  fail_if_cut(processes);
}

std::vector<process_profile> load(const fs::path& folder) {
  std::vector<process_profile> processes = read_logs(folder);
  if (processes.empty()) {
    throw std::runtime_error(folder.string() +
                             " has no logs; give the folder that --save wrote for a program that uses Spoke");
  }
  return processes;
}

void print_comparison(const profile_options& options) {
  const std::vector<process_profile> before = load(options.compared[0]);
  const std::vector<process_profile> after = load(options.compared[1]);
  for (const table& one : compare(sum_up(before, false), sum_up(after, false)))
    std::cout << text_of(one, options.rows);
  fail_if_cut(before);
  fail_if_cut(after);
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
    print_summaries(sum_up(read_logs(folder_of(place.rank)), false), options.rows, std::cerr);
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
    write_file(options.trace, write_trace, job);
    fs::remove_all(won);
  });
}

}  // namespace

int profile(const profile_options& options) {
  if (!options.compared.empty()) {
    print_comparison(options);
    return EXIT_SUCCESS;
  }
  if (!options.load.empty()) {
    report(load(options.load), options, std::cout);
    return EXIT_SUCCESS;
  }
  if (!options.save.empty()) return record(options, options.save);
  const auto place = tools::find_job_rank();
  const bool is_one_of_many = place && place->size > 1;
  if (is_one_of_many && (options.measures_limits || !options.page.empty() || !options.json.empty())) {
    throw std::runtime_error(
        "--html, --json and --limits are for a whole job, and this is one of its ranks. Run the ranks with "
        "`--save FOLDER`, and then give these options to `spoke profile --load FOLDER`.");
  }
  for (const fs::path& file : {options.trace, options.page, options.json}) require_writable(file);
  if (is_one_of_many && !options.trace.empty()) return profile_one_rank(options, *place);
  const temporary_folder logs;
  return after_reporting(record(options, logs.path()),
                         [&] { report(read_logs(logs.path()), options, std::cerr); });
}

}  // namespace spoke::cli
