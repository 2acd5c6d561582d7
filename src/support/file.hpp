// File descriptors, for the places where streams cannot say what went wrong or set permissions.
#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <string>
#include <string_view>
#include <system_error>

namespace spoke {

/// Failures throw std::system_error.
class file {
public:
  /// Takes the result of a call such as `open`.
  explicit file(int descriptor) : descriptor_(static_cast<int>(checked(descriptor))) {}
  file(const file&) = delete;
  file& operator=(const file&) = delete;
  ~file() { close(descriptor_); }

  int descriptor() const { return descriptor_; }

  std::string read_all() const {
    struct stat status{};
    checked(fstat(descriptor_, &status));
    std::string bytes(status.st_size, '\0');
    bytes.resize(checked(pread(descriptor_, bytes.data(), bytes.size(), 0)));
    return bytes;
  }

  /// Leaves the file's position at the start.
  void write_all(std::string_view bytes) const {
    for (std::size_t done = 0; done < bytes.size();) {
      done +=
          checked(pwrite(descriptor_, bytes.data() + done, bytes.size() - done, static_cast<off_t>(done)));
    }
  }

private:
  static std::size_t checked(ssize_t result) {
    if (result < 0) throw std::system_error(errno, std::generic_category());
    return result;
  }

  int descriptor_;
};

}  // namespace spoke
