#include "support/memory_library.hpp"

#include "support/error.hpp"
#include "support/file.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>

#include <atomic>
#include <filesystem>

namespace spoke {
namespace {

constexpr std::size_t longest_name = 200;

/// A debugger that attaches later opens the path again, and would wait for ever if the descriptor had become
/// a pipe. This is the highest number for which Linux need not enlarge its table.
constexpr int seldom_used_descriptor = 63;

/// The loader takes a path that it has seen for the same library, so each is spelt differently. A debugger
/// has a /proc/self of its own.
std::filesystem::path path_of(const file& opened) {
  static std::atomic<std::uint64_t> loaded{0};
  std::string path = "/proc" / std::filesystem::read_symlink("/proc/self") / "fd";
  for (std::uint64_t bits = loaded++; bits != 0; bits /= 2) path += bits % 2 == 0 ? "/" : "/.";
  return concat(path, '/', opened.descriptor());
}

}  // namespace

void* open_library(const std::string& name, std::string_view bytes) try {
  const file memory(memfd_create(name.substr(0, longest_name).c_str(), MFD_CLOEXEC));
  memory.write_all(bytes);
  const file aside(fcntl(memory.descriptor(), F_DUPFD_CLOEXEC,
                         std::min<long>(seldom_used_descriptor, sysconf(_SC_OPEN_MAX) / 2)));
  void* const library = dlopen(path_of(aside).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!library) fail(sycl::errc::build, "Cannot load '", name, "': ", dlerror(), '.');
  return library;
} catch (const std::system_error& error) {
  fail(sycl::errc::build, "Cannot load '", name, "': ", error.code().message(),
       ". It takes two free file descriptors, and a mounted /proc.");
}

}  // namespace spoke
