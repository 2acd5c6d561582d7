// Compares random kernels on the device that SPOKE_DEVICE names with the reference executor, or their
// variants with each other.
//
// Kernels run in child processes, so that a crash or a hang is one more failure and can be reduced like any
// other.
#include "runtime/devices/device.hpp"
#include "runtime/devices/platform.hpp"
#include "selftest/random/comparison.hpp"
#include "selftest/random/generator.hpp"
#include "selftest/random/saved_case.hpp"
#include "support/error.hpp"

#include <llvm/Support/CommandLine.h>

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstring>
#include <functional>
#include <iostream>
#include <map>

namespace spoke::random {
namespace {

namespace cl = llvm::cl;

cl::OptionCategory category("Options");
cl::opt<std::uint64_t> first("first", cl::init(0), cl::desc("The first seed"), cl::cat(category));
cl::opt<std::uint64_t> count("count", cl::init(300), cl::desc("How many kernels to run"), cl::cat(category));
cl::opt<unsigned> jobs("jobs", cl::init(2), cl::desc("How many to run at once"), cl::cat(category));
cl::opt<unsigned> seconds("seconds", cl::init(0), cl::desc("Starts no kernel after this long"),
                          cl::cat(category));
cl::opt<unsigned> reductions("reduce", cl::init(1), cl::desc("How many failures to reduce and print"),
                             cl::cat(category));
cl::opt<bool> brief("brief", cl::desc("Stops after a few failures, and reduces none"), cl::cat(category));
cl::opt<bool> same_bits("same-bits", cl::desc("Adds fusing and maths functions, and compares variants"),
                        cl::cat(category));
cl::opt<bool> show("show", cl::desc("Prints the first kernel instead of running any"), cl::cat(category));
cl::opt<std::string> save("save", cl::desc("Writes the first kernel, with its data, to this file"),
                          cl::cat(category));
cl::opt<std::string> replay("replay", cl::desc("Runs the kernel of such a file, and no other"),
                            cl::cat(category));
cl::opt<std::string> processor("processor", cl::desc("Compiles for this CPU, such as x86-64-v2"),
                               cl::cat(category));

constexpr int mismatch_status = 1;
constexpr int error_status = 2;

constexpr unsigned kernel_time_limit_seconds = 60;
constexpr std::size_t most_brief_failures = 3;
constexpr unsigned max_jobs = 256;

/// Shared with the children. The parent never opens a device, because a driver does not survive a fork.
struct ledger {
  abilities device;
  std::atomic<bool> is_stopping;
  std::atomic<std::uint64_t> started;
  std::atomic<std::uint64_t> vectorised;
  std::atomic<std::uint64_t> coarsened;
  std::uint64_t current_seed[max_jobs];
};
ledger* shared = nullptr;

pid_t start_child(const std::function<int()>& work) {
  std::cout.flush();
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "fork");
  if (child > 0) return child;
  int status = error_status;
  report_failure_of("the run", [&] { status = work(); });
  _exit(status);
}

int wait_status_of(const std::function<int()>& work) {
  int status = 0;
  waitpid(start_child(work), &status, 0);
  return status;
}

test_case make_case(std::uint64_t seed, const std::set<part_id>& left_out) {
  const plan planned = make_plan(seed, shared->device, same_bits);
  return {planned, generate(seed, planned, left_out).bitcode};
}

int compare(const test_case& subject) {
  alarm(kernel_time_limit_seconds);
  const verdict found = (same_bits ? compare_variants : compare_with_reference)(subject, processor);
  shared->vectorised += found.was_vectorised ? 1 : 0;
  shared->coarsened += found.was_coarsened ? 1 : 0;
  if (found.difference.empty()) return EXIT_SUCCESS;
  std::cerr << concat(subject.planned.kernel.name, ", ", found.difference);
  return mismatch_status;
}

/// Returns the wait status of each seed that failed.
std::map<std::uint64_t, int> run_seeds() {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(seconds);
  std::map<pid_t, unsigned> workers;
  const auto start_worker = [&](unsigned slot) {
    const pid_t worker = start_child([&] {
      while (!shared->is_stopping && (seconds == 0 || std::chrono::steady_clock::now() < deadline)) {
        const std::uint64_t number = shared->started++;
        if (number >= count) break;
        shared->current_seed[slot] = first + number;
        if (const int status = compare(make_case(first + number, {}))) return status;
      }
      return EXIT_SUCCESS;
    });
    workers[worker] = slot;
  };
  for (unsigned slot = 0; slot < std::min<unsigned>(jobs, max_jobs); ++slot) start_worker(slot);

  std::map<std::uint64_t, int> failures;
  int status = 0;
  for (pid_t worker = 0; (worker = wait(&status)) > 0;) {
    if (status == 0) continue;
    const std::uint64_t seed = shared->current_seed[workers[worker]];
    std::cout << "seed " << seed << " FAILED"
              << (WIFSIGNALED(status) ? concat(": ", strsignal(WTERMSIG(status))) : "") << '\n';
    failures[seed] = status;
    if (brief && failures.size() >= most_brief_failures) shared->is_stopping = true;
    start_worker(workers[worker]);
  }
  return failures;
}

/// Leaves out each part, outer ones first, if the kernel still fails in the same way without it.
void print_reduced(std::uint64_t seed, int status) {
  const plan planned = make_plan(seed, shared->device, same_bits);
  std::set<part_id> left_out;
  generated_kernel kernel = generate(seed, planned, left_out);
  for (std::size_t next = 0; next < kernel.parts.size();) {
    std::set<part_id> attempt = left_out;
    attempt.insert(kernel.parts[next]);
    if (wait_status_of([&] {
          return std::freopen("/dev/null", "w", stderr) ? compare(make_case(seed, attempt)) : error_status;
        }) != status) {
      ++next;
      continue;
    }
    left_out = attempt;
    kernel = generate(seed, planned, left_out);
  }
  wait_status_of([&] { return compare(make_case(seed, left_out)); });
  std::cout << "; seed " << seed << ", reduced\n" << kernel.listing;
}

int run() {
  shared =
      new (mmap(nullptr, sizeof(ledger), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0)) ledger{};
  const int no_device = wait_status_of([] {
    for (const std::size_t size : default_device().sub_group_sizes()) shared->device.sub_group_sizes |= size;
    using enum format::target_kind;
    const format::target_kind kind = default_device().driver().target().kind;
    shared->device.recurses = kind != spirv;
    shared->device.has_segments = kind == cpu || kind == ptx || kind == check;
    shared->device.coarsens = kind == ptx;
    if (!brief) std::cout << "; " << default_device().title() << '\n' << std::flush;
    return EXIT_SUCCESS;
  });
  if (no_device != 0) return error_status;
  if (!save.empty()) {
    save_case(make_case(first, {}), save.getValue());
    return EXIT_SUCCESS;
  }
  if (!replay.empty())
    return wait_status_of([] { return compare(load_case(replay.getValue())); }) == 0 ? EXIT_SUCCESS
                                                                                     : EXIT_FAILURE;
  if (show) {
    std::cout << generate(first, make_plan(first, shared->device, same_bits), {}).listing;
    return EXIT_SUCCESS;
  }

  const std::map<std::uint64_t, int> failures = run_seeds();
  std::cout << (brief ? "  " : "; ") << std::min<std::uint64_t>(shared->started, count)
            << " kernels from seed " << first << ", " << shared->vectorised << " vectorised, "
            << shared->coarsened << " coarsened, " << failures.size() << " failed\n";
  for (unsigned done = 0; const auto& [seed, status] : failures) {
    if (!brief && done++ < reductions) print_reduced(seed, status);
  }
  return failures.empty() ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace
}  // namespace spoke::random

int main(int argc, char** argv) {
  llvm::cl::HideUnrelatedOptions(spoke::random::category);
  llvm::cl::ParseCommandLineOptions(argc, argv, "Compares random kernels with the reference executor.\n");
  return spoke::random::run();
}
