#include "runtime/kernels/ahead_of_time.hpp"

#include "format/ahead_of_time.hpp"
#include "format/archive.hpp"
#include "runtime/devices/device.hpp"
#include "support/error.hpp"
#include "support/immortal.hpp"
#include "support/installation.hpp"
#include "support/memory_library.hpp"

#include <atomic>
#include <map>
#include <mutex>

namespace spoke {
namespace {

struct package {
  std::string_view bytes;
  /// Decoded on first use.
  std::optional<format::ahead_of_time_code> code = {};
};

struct registry {
  std::mutex mutex;
  std::map<const char*, package> packages;
  std::atomic<bool> has_cpu_library{false};
};

/// Once it is loaded, the loader finds it by its name for each kernel that needs it. Threads that race each
/// load a copy. The registry must be unlocked, as libraries register their code under the loader's lock.
void load_cpu_library(const std::string& bytes) {
  open_library(format::vector_maths_library, bytes);
  immortal<registry>().has_cpu_library = true;
}

bool serves(const format::ahead_of_time_kernel& code, const device& target, const format::variant& promises) {
  return (promises.small_range || !code.small_range) && target.driver().runs_code_for(code.target) &&
         (code.default_width == 0 || code.default_width == target.driver().usual_sub_group_width());
}

}  // namespace

std::optional<ahead_of_time_variant> find_ahead_of_time(const format::linked_kernel& kernel,
                                                        const device& target,
                                                        const format::variant& promises) try {
  registry& all = immortal<registry>();
  std::unique_lock lock(all.mutex);
  if (all.packages.empty() || !promises.constants.empty()) return std::nullopt;
  const format::digest identity = kernel.identity();
  for (auto& [start, held] : all.packages) {
    if (!held.code) {
      // If it cannot be read, it counts as empty from then on, unless there is no other code to run.
      if (has_codegen()) held.code.emplace();
      held.code = format::decode_ahead_of_time_code(held.bytes);
    }
    // The first release's code has faults that compiling the image again leaves out.
    if (held.code->version == 1 && has_codegen()) continue;
    for (const format::ahead_of_time_kernel& code : held.code->kernels) {
      if (code.identity != identity || !serves(code, target, promises)) continue;
      format::variant needed;
      needed.small_range = code.small_range;
      needed.arithmetic = code.target.processor;
      ahead_of_time_variant found{needed, held.code->binary_of(code)};
      const bool lacks_library = code.target.kind == format::target_kind::cpu && !all.has_cpu_library;
      const std::string library(lacks_library ? held.code->cpu_library : "");
      lock.unlock();
      if (!library.empty()) load_cpu_library(library);
      return found;
    }
  }
  return std::nullopt;
} catch (const format::malformed& error) {
  fail(sycl::errc::build, "This program's ahead-of-time code cannot be read: ", error.what(), '.');
}

}  // namespace spoke

void __spoke_register_code(const char* bytes, std::size_t size) noexcept {
  auto& all = spoke::immortal<spoke::registry>();
  const std::lock_guard lock(all.mutex);
  all.packages[bytes] = {{bytes, size}};
}

void __spoke_unregister_code(const char* bytes) noexcept {
  auto& all = spoke::immortal<spoke::registry>();
  const std::lock_guard lock(all.mutex);
  all.packages.erase(bytes);
}
