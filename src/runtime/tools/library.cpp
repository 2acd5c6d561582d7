#include "runtime/tools/library.hpp"

#include "runtime/devices/device.hpp"
#include "runtime/tools/fence.hpp"
#include "support/environment.hpp"
#include "support/error.hpp"
#include "support/immortal.hpp"
#include "support/installation.hpp"

#include <dlfcn.h>

#include <array>
#include <cstdlib>
#include <iterator>
#include <mutex>
#include <optional>
#include <sstream>
#include <utility>

namespace spoke::tools {

constinit unsigned detail::listeners = 0;

namespace library {
namespace {

constexpr const char* own_tool = "spoke-kokkos-tool.so";

struct attached_tool {
  std::mutex mutex;
  callbacks current;
  std::optional<callbacks> paused;
  /// Empty unless a library has been started and not finalised.
  std::string path;
  /// Tools may keep pointers into their arguments.
  std::vector<std::string> arguments;
  std::vector<char*> argument_pointers;
  bool start_attempted = false;

  // Read without the mutex.
  std::atomic<bool> started{false};
  std::atomic<bool> requires_fences{true};
  std::atomic<void (*)(const char*)> global_fence{nullptr};
  std::array<std::atomic<device*>, max_devices> devices{};
};

attached_tool& tool() { return immortal<attached_tool>(); }

constinit thread_local bool holds_lock = false;

void install(const lock& held, const callbacks& chosen) {
  held.current() = chosen;
  bool any = false;
#define SPOKE_TOOL_CALLBACK(member, ...) any = any || chosen.member;
#include <spoke/tool_callbacks.def>
#undef SPOKE_TOOL_CALLBACK
  set_listening(tool_callbacks, any);
}

void fence_everything(const char* label) {
  // A model's fence waits for its queues, which would never end from inside one of their own commands.
  const auto model_fence = tool().global_fence.load();
  if (model_fence && open_scopes.runtime_events == 0) return model_fence(label);
  fence({label}, tool_id(0, 0), [] {
    for (const std::atomic<device*>& slot : tool().devices) {
      if (const device* used = slot.load()) used->driver().synchronize();
    }
  });
}

/// Lets go of the lock meanwhile, because what it waits for may have events to raise.
void fence_for_tool(std::uint32_t /*id*/) {
  const struct unlocked {
    const bool was_held = std::exchange(holds_lock, false);
    unlocked() {
      if (was_held) tool().mutex.unlock();
    }
    ~unlocked() {
      if (was_held) tool().mutex.lock();
      holds_lock = was_held;
    }
  } meanwhile;
  fence_everything("Kokkos::Tools::Experimental::Impl::tool_invoked_fence: Tool Requested Fence");
}

/// A chaining tool reads the rest of the list itself.
std::string first_library(const char* chosen) {
  const auto listed = environment::text("KOKKOS_TOOLS_LIBS");
  const auto deprecated = environment::text("KOKKOS_PROFILE_LIBRARY");
  if (listed && deprecated && *listed != *deprecated) {
    fail(sycl::errc::invalid, "KOKKOS_TOOLS_LIBS is \"", *listed, "\" but KOKKOS_PROFILE_LIBRARY is \"",
         *deprecated, "\". Unset KOKKOS_PROFILE_LIBRARY, which is the deprecated one.");
  }
  const std::string_view list = chosen ? chosen : listed.value_or(deprecated.value_or(""));
  const std::string_view first = list.substr(0, list.find(';'));
  // A child process may inherit it.
  return first.ends_with(own_tool) ? std::string() : std::string(first);
}

std::optional<callbacks> load(const std::string& path) {
  void* const module = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
  if (!module) {
    warn(concat("going on without the tool \"", path, "\", which cannot be loaded: ", dlerror()));
    return std::nullopt;
  }
  callbacks found;
#define SPOKE_TOOL_CALLBACK(member, setter, symbol, ...) \
  found.member = reinterpret_cast<decltype(found.member)>(dlsym(module, "kokkosp_" #symbol));
#include <spoke/tool_callbacks.def>
#undef SPOKE_TOOL_CALLBACK
  return found;
}

void pass_arguments(const start_options& options) {
  std::vector<std::string>& words = tool().arguments;
  std::vector<char*>& pointers = tool().argument_pointers;
  std::istringstream text(std::string(
      options.arguments ? options.arguments : environment::text("KOKKOS_TOOLS_ARGS").value_or("")));
  words.assign(std::istream_iterator<std::string>(text), {});
  if (options.arguments) words.insert(words.begin(), options.program);
  // Tools count on a first argument, and Kokkos never calls them without one.
  if (words.empty()) return;
  pointers.clear();
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  call(&callbacks::parse_args, static_cast<int>(words.size()), pointers.data());
}

void introduce(const start_options& options) {
  call(&callbacks::init, 0, interface_version, 0U, nullptr);
  tool_settings settings{true, {}};
  call(&callbacks::request_tool_settings, 1U, &settings);
  tool().requires_fences = settings.requires_global_fencing;
  call(&callbacks::provide_tool_programming_interface, 1U, tool_actions{fence_for_tool, {}});
  pass_arguments(options);
  declare_metadata("Spoke Version", SPOKE_VERSION);
}

}  // namespace

lock::lock() : outermost_(!std::exchange(holds_lock, true)) {
  if (outermost_) tool().mutex.lock();
}

lock::~lock() {
  if (!outermost_) return;
  tool().mutex.unlock();
  holds_lock = false;
}

callbacks& lock::current() const { return tool().current; }

void fence_if_required() {
  if (!tool().requires_fences) return;
  fence_everything("Kokkos::Tools::invoke_kokkosp_callback: Kokkos Profile Tool Fence");
}

void start_implicitly() {
  if (tool().started.load(std::memory_order_acquire)) return;
  const lock held;
  // The tool's own start-up may use the runtime.
  if (tool().start_attempted) return;
  if (!first_library(nullptr).empty()) {
    start({});
    // Registered after the library's static objects were made, so it runs before they are destroyed.
    std::atexit(finish);
  }
  tool().started = true;
}

void add_device(device& used) { tool().devices[used.number()] = &used; }

}  // namespace library

using library::tool;

std::uint32_t number_of(const device& subject) noexcept { return subject.number(); }

void start(const start_options& options) {
  const library::lock held;
  const std::string path = library::first_library(options.libraries);
  tool().start_attempted = true;
  // The program may have used SYCL, and so started this library, before it initialised Kokkos.
  if (path.empty() || path != tool().path) {
    if (!tool().path.empty()) finish();
    if (const std::optional<callbacks> found = path.empty() ? std::nullopt : library::load(path)) {
      library::install(held, *found);
      tool().path = path;
    }
    library::introduce(options);
  }
  tool().global_fence = options.global_fence;
  tool().started = true;
}

void leave_to_upstream_kokkos() {
  // Its team reductions take the largest listed size for the one that they get.
  hide_wide_sub_groups();
  const library::lock held;
  tool().start_attempted = true;
  tool().started = true;
  const bool wants_labels =
      is_listening(profiler) || environment::words("SPOKE_DEVICE").value_or("").starts_with("check");
  if (wants_labels && !environment::text("KOKKOS_TOOLS_LIBS") && !environment::text("KOKKOS_PROFILE_LIBRARY"))
    setenv("KOKKOS_TOOLS_LIBS", (private_folder() / library::own_tool).c_str(), 1);
}

bool print_help(const char* program) {
  std::string name = program;
  library::call(&callbacks::print_help, name.data());
  return library::has(&callbacks::print_help);
}

void finish() {
  const library::lock held;
  resume();
  library::call(&callbacks::finalize);
  library::install(held, {});
  tool().path.clear();
  tool().global_fence = nullptr;
}

callbacks get_callbacks() { return library::lock().current(); }

void set_callbacks(const callbacks& chosen) { library::install(library::lock(), chosen); }

void pause() {
  const library::lock held;
  if (!tool().paused) tool().paused = held.current();
  library::install(held, {});
}

void resume() {
  const library::lock held;
  if (const auto before = std::exchange(tool().paused, std::nullopt)) library::install(held, *before);
}

}  // namespace spoke::tools
