#include <kokkos/detail/parallel.hpp>

#include "kokkos/errors.hpp"
#include "kokkos/host_threads.hpp"
#include "kokkos/instance.hpp"
#include "kokkos/settings.hpp"
#include "runtime/commands/scheduler.hpp"
#include "runtime/devices/device.hpp"
#include "runtime/devices/platform.hpp"
#include "support/cores.hpp"
#include "support/immortal.hpp"

#include <iostream>

namespace Kokkos {
namespace {

enum class Phase { before, running, after };

Phase phase = Phase::before;
bool warnings = true;

struct FinalizeHooks : std::vector<std::function<void()>> {};

void start_tools(const InitializationSettings& settings, const char* program) {
  spoke::tools::start({settings.has_tools_libs() ? settings.get_tools_libs().c_str() : nullptr,
                       settings.has_tools_args() ? settings.get_tools_args().c_str() : nullptr, program,
                       Impl::fence_all});
  if (!settings.has_tools_help() || !settings.get_tools_help()) return;
  if (!spoke::tools::print_help(program)) std::cerr << "Kokkos: no tool with any help is loaded.\n";
  spoke::tools::finish();
  std::exit(EXIT_SUCCESS);
}

std::string version() {
  return spoke::concat(KOKKOS_VERSION_MAJOR, '.', KOKKOS_VERSION_MINOR, '.', KOKKOS_VERSION_PATCH);
}

}  // namespace

void Impl::initialize(const InitializationSettings& given, const char* program, int openmp_threads) {
  if (phase != Phase::before)
    stop("Kokkos::initialize has been called already. A program may call it only once.");
  const InitializationSettings settings = with_environment(given);
  warnings = !settings.has_disable_warnings() || !settings.get_disable_warnings();
  // Programs pass 0 or -1 for the default.
  if (settings.has_num_threads() && settings.get_num_threads() > 0) {
    set_host_concurrency(settings.get_num_threads());
    // The CPU device reads this when it is first used.
    setenv("SPOKE_CPU_THREADS", std::to_string(settings.get_num_threads()).c_str(), 0);
  } else {
    set_host_concurrency(openmp_threads != 0 ? openmp_threads : spoke::own_cores().threads);
  }
  set_openmp_enabled(openmp_threads != 0);
  spoke::device& device = choose_device(settings);

  start_tools(settings, program);
  open_default_instance(device);
  phase = Phase::running;
  spoke::tools::declare_metadata("Kokkos Version", version().c_str());
  spoke::tools::declare_metadata("Default Device", device.title().c_str());
  if (settings.has_print_configuration() && settings.get_print_configuration())
    Kokkos::print_configuration(std::cout);
}

void finalize() {
  if (phase != Phase::running) {
    Impl::stop("Kokkos::finalize was called ",
               phase == Phase::before ? "before Kokkos::initialize." : "twice.");
  }
  for (auto& hooks = spoke::immortal<FinalizeHooks>(); !hooks.empty();) {
    const std::function<void()> hook = std::move(hooks.back());
    hooks.pop_back();
    // As Kokkos specifies, one that throws ends the program.
    [&]() noexcept { hook(); }();
  }
  Impl::fence_all("Kokkos::finalize: fence on finalization");
  spoke::scheduler::instance().wait_for_captures();
  Impl::close_default_instance();
  phase = Phase::after;
  spoke::tools::finish();
}

void push_finalize_hook(std::function<void()> hook) {
  spoke::immortal<FinalizeHooks>().push_back(std::move(hook));
}

bool is_initialized() noexcept { return phase == Phase::running; }
bool is_finalized() noexcept { return phase == Phase::after; }
bool show_warnings() noexcept { return warnings; }
int device_id() noexcept { return spoke::tools::number_of(Impl::resolve(nullptr).device); }
int num_devices() noexcept { return spoke::default_device().owner().devices().size(); }

void print_configuration(std::ostream& stream, bool /*verbose*/) {
  stream << "Kokkos " << version() << " interface, implemented by Spoke " SPOKE_VERSION "\n";
  Impl::print_configuration(nullptr, stream);
  stream << "Host spaces: " << Impl::host_concurrency() << " threads\n";
}

void Impl::warn(const std::string& message) {
  if (warnings) spoke::warn(message);
}

void Impl::require_initialized(const char* activity, const char* label) {
  if (phase == Phase::running) [[likely]]
    return;
  stop("Kokkos cannot ", activity, " \"", label, "\" ",
       phase == Phase::before
           ? "before Kokkos::initialize. Call that first."
           : "after Kokkos::finalize. Put the Views and the work in a block that ends before that call.");
}

const char* Impl::label_from_signature(const char* signature) {
  const std::string_view text = signature;
  const std::string_view functor_mark = "Functor = ";
  const std::string_view tag_mark = ", Tag = ";
  const std::size_t functor = text.find(functor_mark) + functor_mark.size();
  const std::size_t tag = text.rfind(tag_mark);
  const std::string_view tag_name =
      text.substr(tag + tag_mark.size(), text.size() - tag - tag_mark.size() - 1);
  thread_local std::string label;
  label = text.substr(functor, tag - functor);
  if (tag_name != "void") label.append("/").append(tag_name);
  return label.c_str();
}

}  // namespace Kokkos
