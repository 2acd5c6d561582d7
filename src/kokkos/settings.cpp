// The --kokkos-* flags and the KOKKOS_* variables.
#include "kokkos/settings.hpp"

#include "format/typed_text.hpp"
#include "kokkos/errors.hpp"
#include "runtime/devices/device.hpp"
#include "runtime/devices/platform.hpp"
#include "support/environment.hpp"
#include "support/node_rank.hpp"

#include <strings.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <random>

namespace Kokkos::Impl {
namespace {

using Settings = InitializationSettings;

/// A setting's text, and the flag or variable that it came from.
struct Value {
  std::string_view source;
  std::string text;

  int number(int least) const {
    int parsed = 0;
    const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), parsed);
    if (error != std::errc() || *stop != '\0' || parsed < least)
      refuse(source, " is \"", text, "\". It must be a whole number, at least ", least, '.');
    return parsed;
  }

  /// A flag alone means yes.
  bool truth() const {
    const auto is = [&](const char* word) { return strcasecmp(text.c_str(), word) == 0; };
    if (text.empty() || is("1") || is("true") || is("yes") || is("on")) return true;
    if (is("0") || is("false") || is("no") || is("off")) return false;
    refuse(source, " is \"", text, "\". It must be 1, true, yes, 0, false or no.");
  }

  std::string unquoted() const {
    const bool is_quoted = text.size() >= 2 && text.front() == '"' && text.back() == '"';
    return is_quoted ? text.substr(1, text.size() - 2) : text;
  }
};

struct Option {
  std::string_view flag;
  /// Null if there is none, or if the tools layer reads it.
  const char* variable;
  bool (Settings::*is_set)() const;
  void (*set)(Settings&, const Value&);
  const char* help;
};

#define OPTION(name, value) \
  &Settings::has_##name, [](Settings& to, const Value& given) { to.set_##name(given.value); }
const Option options[] = {
    {"--kokkos-num-threads", "KOKKOS_NUM_THREADS", OPTION(num_threads, number(1)),
     "=N  threads of the host spaces and of the CPU device"},
    {"--kokkos-device-id", "KOKKOS_DEVICE_ID", OPTION(device_id, number(0)),
     "=N  which device of the chosen backend to use"},
    {"--kokkos-map-device-id-by", "KOKKOS_MAP_DEVICE_ID_BY", OPTION(map_device_id_by, text),
     "=mpi_rank|random  how to choose it otherwise"},
    {"--kokkos-disable-warnings", "KOKKOS_DISABLE_WARNINGS", OPTION(disable_warnings, truth()),
     "  print no warnings"},
    {"--kokkos-print-configuration", "KOKKOS_PRINT_CONFIGURATION", OPTION(print_configuration, truth()),
     "  describe the execution spaces at the start"},
    {"--kokkos-tune-internals", "KOKKOS_TUNE_INTERNALS", OPTION(tune_internals, truth()), "  has no effect"},
    {"--kokkos-tools-libs", nullptr, OPTION(tools_libs, text), "=FILE  load a Kokkos Tools library"},
    {"--kokkos-tools-library", nullptr, OPTION(tools_libs, text), "=FILE  the older spelling"},
    {"--kokkos-tools-args", nullptr, OPTION(tools_args, unquoted()), "=TEXT  arguments for the tool"},
    {"--kokkos-tools-help", nullptr, OPTION(tools_help, truth()), "  print the tool's help, and exit"},
};
#undef OPTION

void print_help() {
  std::puts("Kokkos options:\n  --kokkos-help  print this list, and exit");
  for (const Option& option : options) std::printf("  %s%s\n", std::string(option.flag).c_str(), option.help);
  std::puts("SPOKE_DEVICE chooses the backend; `spoke devices` lists the choices.");
}

/// Returns false for an argument that is not Kokkos's.
bool take_flag(std::string_view argument, Settings& settings) {
  if (argument == "--kokkos-help" || argument == "--help") print_help();
  if (argument == "--kokkos-help") std::exit(EXIT_SUCCESS);
  const std::string_view flag = argument.substr(0, argument.find('='));
  const Option* const option = std::ranges::find(options, flag, &Option::flag);
  if (option == std::end(options)) {
    if (flag.starts_with("--kokkos-"))
      warn(spoke::concat("Kokkos has no flag ", flag, "; --kokkos-help lists them."));
    return false;
  }
  option->set(settings, {flag, std::string(spoke::format::trimmed(
                                   argument.substr(std::min(flag.size() + 1, argument.size()))))});
  return true;
}

std::vector<spoke::device*> visible_devices() {
  const std::vector<spoke::device*>& all = spoke::default_device().owner().devices();
  const char* const variable = "KOKKOS_VISIBLE_DEVICES";
  const auto list = spoke::environment::words(variable);
  if (!list) return all;
  std::vector<spoke::device*> visible;
  std::istringstream entries(*list);
  for (Value entry{variable, ""}; std::getline(entries, entry.text, ',');) {
    const std::size_t ordinal = entry.number(0);
    if (ordinal >= all.size())
      refuse(variable, " names device ", ordinal, ", but there are only ", all.size(), '.');
    visible.push_back(all[ordinal]);
  }
  return visible;
}

}  // namespace

Settings take_flags(int& argc, char** argv) {
  Settings settings;
  if (argc <= 0) return settings;
  // A program that builds its own list of arguments may leave out its name.
  char** const end = std::remove_if(
      argv, argv + argc, [&](char* argument) { return argument && take_flag(argument, settings); });
  if (end != argv + argc) *end = nullptr;
  argc = end - argv;
  return settings;
}

Settings with_environment(const Settings& given) {
  Settings settings = given;
  for (const Option& option : options) {
    if (!option.variable || (settings.*option.is_set)()) continue;
    if (const auto text = spoke::environment::text(option.variable))
      option.set(settings, {option.variable, std::string(*text)});
  }
  return settings;
}

spoke::device& choose_device(const Settings& settings) {
  const std::vector<spoke::device*> visible = visible_devices();
  if (settings.has_device_id()) {
    if (static_cast<std::size_t>(settings.get_device_id()) < visible.size())
      return *visible[settings.get_device_id()];
    refuse("Kokkos was asked for device ", settings.get_device_id(), ", but the backend of ",
           spoke::default_device().title(), " has only ", visible.size(), ". `spoke devices` lists them.");
  }
  const std::string rule = settings.has_map_device_id_by()
                               ? spoke::format::plain_words(settings.get_map_device_id_by())
                               : "mpi_rank";
  if (rule == "random") return *visible[std::random_device()() % visible.size()];
  if (rule != "mpi_rank") refuse("Kokkos cannot map devices by \"", rule, "\". Use mpi_rank or random.");
  // SPOKE_DEVICE=cuda:1 has made the choice already.
  return spoke::is_device_numbered()
             ? spoke::default_device()
             : *visible[spoke::find_node_rank().value_or(spoke::node_rank{}).number % visible.size()];
}

}  // namespace Kokkos::Impl
