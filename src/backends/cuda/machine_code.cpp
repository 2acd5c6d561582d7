#include "backends/cuda/machine_code.hpp"

#include "format/archive.hpp"
#include "support/codegen_process.hpp"
#include "support/environment.hpp"
#include "support/error.hpp"
#include "support/first_at_exit.hpp"
#include "support/immortal.hpp"
#include "support/installation.hpp"
#include "support/kernel_cache.hpp"

#include <atomic>
#include <cstdlib>
#include <sstream>

namespace spoke::backend::cuda {
namespace {

/// With ptxas, a kernel that a static object's destructor first needs has hung, and with the driver it has
/// not.
constinit std::atomic<bool> is_exiting{false};

void note_exit() { is_exiting = true; }

/// A static object may be younger than the assembler's exit handler.
[[gnu::constructor]] void note_exit_before_static_destructors() { call_first_at_exit<note_exit>(); }

struct assembler {
  /// Empty if it is not to be used.
  std::string path;
  std::int64_t modified = 0;

  assembler() {
    std::atexit(note_exit);
    const bool is_wanted = environment::choice("SPOKE_CUDA_ASSEMBLER", {"ptxas", "driver"}) == "ptxas";
    if (!is_wanted || !has_codegen() || kernel_cache::of_process().folder().empty()) return;
    std::istringstream folders(concat(environment::text("CUDA_HOME").value_or("/usr/local/cuda"),
                                      "/bin:", environment::text("PATH").value_or("")));
    for (std::string folder; path.empty() && std::getline(folders, folder, ':');) {
      struct stat status{};
      if (!folder.starts_with('/') || stat((folder + "/ptxas").c_str(), &status) != 0) continue;
      path = folder + "/ptxas";
      modified = status.st_mtime;
    }
  }
};

bool has_lines(const std::string& ptx) { return ptx.find("\t.loc\t") != std::string::npos; }

module_handle compile_in_driver(const std::string& ptx, const std::string& name) {
  char log[4096] = {};
  const jit_option options[] = {jit_option::error_log, jit_option::error_log_bytes,
                                jit_option::line_information};
  void* values[] = {log, reinterpret_cast<void*>(sizeof log - 1),
                    reinterpret_cast<void*>(std::uintptr_t{has_lines(ptx)})};
  module_handle module = nullptr;
  const status result =
      cuModuleLoadDataEx.unchecked(&module, ptx.c_str(), std::size(options), options, values);
  if (result != status::success && log[0] != '\0') {
    fail(sycl::errc::build, "NVIDIA's driver cannot compile kernel '", name,
         "'. cuModuleLoadDataEx failed with code ", static_cast<int>(result), ":\n", log);
  }
  cuModuleLoadDataEx.check(result);
  return module;
}

/// Empty if the driver is to compile it.
std::vector<std::string> command_for(const gpu& owner, const std::string& ptx) {
  const assembler& ptxas = immortal<assembler>();
  if (ptxas.path.empty()) return {};
  std::vector<std::string> command{ptxas.path, concat("-arch=sm_", owner.architecture()), "/proc/self/fd/0",
                                   "-o", "/proc/self/fd/1"};
  if (has_lines(ptx)) command.emplace_back("-lineinfo");
  return command;
}

format::digest key_of(const std::string& ptx, const std::vector<std::string>& command) {
  return format::digest::of(format::encode(ptx, command, immortal<assembler>().modified));
}

}  // namespace

std::optional<std::string> find_assembled(const gpu& owner, const std::string& ptx) {
  const std::vector<std::string> command = command_for(owner, ptx);
  return command.empty() ? "" : kernel_cache::of_process().find_kept(key_of(ptx, command));
}

std::string assemble(const gpu& owner, const std::string& ptx, bool is_background) {
  // The exit still waits a little for background work.
  if (is_exiting && !is_background) return find_assembled(owner, ptx).value_or("");
  const std::vector<std::string> command = command_for(owner, ptx);
  if (command.empty()) return {};
  try {
    return kernel_cache::of_process().keep(key_of(ptx, command),
                                           [&] { return run_beside_codegen(command, ptx, is_background); });
  } catch (const sycl::exception&) {
    return {};
  }
}

module_handle load_ptx(const gpu& owner, const std::string& ptx, const std::string& name,
                       const std::string& assembled) {
  const std::string code = assembled.empty() ? assemble(owner, ptx, false) : assembled;
  module_handle module = nullptr;
  // The toolkit may be newer than the driver.
  if (!code.empty() &&
      cuModuleLoadDataEx.unchecked(&module, code.data(), 0, nullptr, nullptr) == status::success)
    return module;
  return compile_in_driver(ptx, name);
}

}  // namespace spoke::backend::cuda
