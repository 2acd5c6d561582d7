// The `spoke` command. This file parses the command line; each subcommand has a file of its own.
#include "cli/cache.hpp"
#include "cli/check.hpp"
#include "cli/devices.hpp"
#include "cli/inspect.hpp"
#include "cli/profile.hpp"
#include "cli/selftest.hpp"

#include <CLI/CLI.hpp>

#include <algorithm>
#include <iostream>

namespace spoke::cli {
namespace {

class command_line {
public:
  command_line() {
    accept_version(app_);
    app_.require_subcommand(0, 1);
    add("devices", "List the devices and their capabilities, and say why a backend has none")
        .callback(list_devices);
    add_inspect();
    add_cache();
    add_profile();
    add_check();
    add_selftest();
  }

  int run(int argc, char** argv) {
    // What follows "--" is another program's, and CLI11 would split an argument such as "[a,b]".
    const bool runs_a_program =
        argc > 1 && (argv[1] == std::string_view("profile") || argv[1] == std::string_view("check"));
    char** const mark = runs_a_program ? std::find(argv, argv + argc, std::string_view("--")) : argv + argc;
    if (mark != argv + argc) program_.assign(mark + 1, argv + argc);
    try {
      app_.parse(mark - argv, argv);
    } catch (const CLI::ExtrasError& error) {
      if (runs_a_program && program_.empty())
        std::cerr << "The program to run goes after --, as in `spoke " << argv[1] << " -- ./app`.\n";
      app_.exit(error);
      return usage_status;
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? 0 : usage_status;
    }
    if (!app_.get_subcommands().empty()) return status_;
    std::cerr << app_.help();
    return usage_status;
  }

private:
  static constexpr int usage_status = 2;

  static CLI::App& accept_version(CLI::App& command) {
    command.set_version_flag("--version", "spoke " SPOKE_VERSION);
    return command;
  }

  CLI::App& add(const char* name, const char* purpose) {
    return accept_version(*app_.add_subcommand(name, purpose));
  }

  void add_inspect() {
    CLI::App& command = add("inspect", "List the kernels in a binary, and the targets that it has code for");
    command.add_option("program", binary_, "A program, library or object file")->required();
    command.callback([this] { inspect(binary_); });
  }

  void add_cache() {
    CLI::App& command = add("cache", "Show or clear the cache of compiled kernels");
    auto* const action = command.add_option("action", cache_action_, "show (the default) or clear")
                             ->check(CLI::IsMember({"show", "clear"}));
    command.add_flag_callback(
               "--clear", [this] { cache_action_ = "clear"; }, "The same as the action clear")
        ->excludes(action);
    command.callback([this] { cache_action_ == "clear" ? clear_cache() : show_cache(); });
  }

  void add_check() {
    CLI::App& command = add("check", "Run the program after --, and report the mistakes in its kernels");
    command.footer(
        "Example: spoke check -- ./app input.txt\nCompile with -g to see the line of each mistake.");
    command
        .add_option("--suppress", check_.suppressions,
                    "Lines such as `data race: solver.cpp:42`, for reports to leave out")
        ->type_name("FILE");
    command.add_option("--sarif", check_.sarif, "Also write the reports for a CI service")->type_name("FILE");
    command.callback([this] {
      if (program_.empty()) throw CLI::ValidationError("Give a program, as in `spoke check -- ./app`.");
      check_.command = program_;
      status_ = check(check_);
    });
  }

  void add_selftest() {
    CLI::App& command = add("selftest", "Test that a device computes correctly, in about a minute");
    command.footer("It tests the default device. Example: SPOKE_DEVICE=level_zero spoke selftest");
    command.add_option("--seconds", selftest_.seconds, "How long to run random kernels")
        ->capture_default_str()
        ->check(CLI::Range(1, 1'000'000));
    command.add_option("--seed", selftest_.first_seed, "That of the first random kernel")
        ->capture_default_str()
        ->check(CLI::NonNegativeNumber);
    command.callback([this] { status_ = selftest(selftest_); });
  }

  void add_profile() {
    CLI::App& command = add("profile", "Run the program after --, and say where its time and memory went");
    command.footer("Example: spoke profile --html profile.html -- ./app input.txt");
    auto* const trace =
        command.add_option("--trace", profile_.trace, "Also write Chrome trace JSON, which Perfetto opens");
    auto* const rows =
        command.add_option("--rows", profile_.rows, "The most rows in a table")->capture_default_str();
    auto* const save =
        command.add_option("--save", profile_.save, "Keep the logs in this folder, in place of a report");
    auto* const load =
        command.add_option("--load", profile_.load, "Report on the logs in this folder, and run nothing");
    auto* const page =
        command.add_option("--html", profile_.page, "Also write a page, with a timeline and a roofline");
    auto* const json =
        command.add_option("--json", profile_.json, "Also write the report's figures for scripts");
    auto* const limits =
        command.add_flag("--limits", profile_.measures_limits,
                         "Afterwards measure the devices, and compare kernels with their limits");
    auto* const compare = command.add_option("--compare", profile_.compared,
                                             "Set two saved runs side by side, and run nothing");
    for (auto* const file : {trace, page, json}) file->type_name("FILE");
    rows->check(CLI::Range(1, 1'000'000));
    save->type_name("FOLDER")->excludes(trace, page, json, limits, rows, load);
    compare->type_name("FOLDER")
        ->expected(2)
        ->check(CLI::ExistingDirectory)
        ->excludes(trace, page, json, limits, save, load);
    load->check(CLI::ExistingDirectory);
    command.callback([this] {
      if (program_.empty() == (profile_.load.empty() && profile_.compared.empty())) {
        throw CLI::ValidationError(
            "Give either a program, as in `spoke profile -- ./app`, or --load or --compare.");
      }
      profile_.command = program_;
      status_ = profile(profile_);
    });
  }

  CLI::App app_{"Tools for SYCL and Kokkos programs built with spoke++.", "spoke"};
  /// A subcommand that runs a program passes on its status.
  int status_ = 0;
  std::string binary_;
  std::string cache_action_;
  /// The program to run, and its arguments.
  std::vector<std::string> program_;
  check_options check_;
  profile_options profile_;
  selftest_options selftest_;
};

}  // namespace
}  // namespace spoke::cli

int main(int argc, char** argv) {
  try {
    const int status = spoke::cli::command_line().run(argc, argv);
    if (!std::cout.flush()) throw std::runtime_error("cannot write the output; is its disk full?");
    return status;
  } catch (const std::exception& error) {
    std::cerr << "spoke: " << error.what() << '\n';
    return 1;
  }
}
