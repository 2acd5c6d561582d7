#include "support/kernel_cache.hpp"

#include "format/archive.hpp"
#include "support/environment.hpp"
#include "support/error.hpp"
#include "support/file.hpp"

#include <fcntl.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <vector>

namespace fs = std::filesystem;

namespace spoke {
namespace {

// An entry is `KEY.kernel` or `CONTENT.kernel-code`. While it is written, `.XXXXXX` follows.
constexpr std::string_view entry_suffix = ".kernel";
constexpr std::string_view content_suffix = "-code";
constexpr std::string_view lock_name = "lock";
constexpr std::uint64_t default_limit_mb = 1024;
constexpr std::uint64_t largest_entry_bytes = std::uint64_t{1} << 30;
/// Those who were waited for may have failed, or their entry may have been removed.
constexpr unsigned most_waits = 3;

fs::path chosen_folder() {
  if (const auto folder = environment::text("SPOKE_CACHE_DIR")) return *folder;
  if (const auto caches = environment::text("XDG_CACHE_HOME")) return fs::path(*caches) / "spoke";
  if (const auto home = environment::text("HOME")) return fs::path(*home) / ".cache" / "spoke";
  return fs::path(environment::temporary_root()) / concat("spoke-cache-", geteuid());
}

/// Returns why the folder cannot be used, or nothing.
std::string prepare_folder(const fs::path& folder) {
  std::error_code ignored;
  fs::create_directories((folder / "").parent_path().parent_path(), ignored);
  struct stat status{};
  if ((mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST) || stat(folder.c_str(), &status) != 0) {
    return std::generic_category().message(errno);
  }
  if (!S_ISDIR(status.st_mode)) return "it is not a folder";
  if (status.st_uid != geteuid()) return "it belongs to another user";
  if (status.st_mode & (S_IWGRP | S_IWOTH)) return "others can write to it (chmod go-w would mend that)";
  return {};
}

/// The file is private to the user, and appears whole.
void write_file(const fs::path& path, std::string_view bytes) {
  std::string name = path.string() + ".XXXXXX";
  try {
    file(mkostemp(name.data(), O_CLOEXEC)).write_all(bytes);
    // If it has gone, the cache was cleared meanwhile.
    if (rename(name.c_str(), path.c_str()) != 0 && errno != ENOENT)
      throw std::system_error(errno, std::generic_category());
  } catch (const std::system_error&) {
    unlink(name.c_str());
    throw;
  }
}

/// NFS remembers that a name was absent, for up to a minute or until its folder is next opened.
void look_afresh_at(const fs::path& folder) {
  if (const int opened = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC); opened >= 0) close(opened);
}

/// One byte of the folder's lock file. The kernel lets go if the process dies. Where locking fails, a
/// kernel is merely compiled more than once.
class key_lock {
public:
  key_lock(const fs::path& folder, const format::digest& key)
      : descriptor_(open((folder / lock_name).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600)) {
    byte_.l_start = static_cast<off_t>(key.low >> 34);
    byte_.l_len = 1;
  }
  key_lock(const key_lock&) = delete;
  key_lock& operator=(const key_lock&) = delete;
  ~key_lock() {
    // Closing alone would leave the lock with any child that was forked meanwhile.
    set(F_OFD_SETLK, F_UNLCK);
    if (descriptor_ >= 0) close(descriptor_);
  }

  /// If somebody else has it, waits for them and returns false. Those who wait all go on together.
  bool take_or_wait() {
    if (set(F_OFD_SETLK, F_WRLCK) || (errno != EAGAIN && errno != EACCES)) return true;
    while (!set(F_OFD_SETLKW, F_RDLCK) && errno == EINTR) {
    }
    set(F_OFD_SETLK, F_UNLCK);
    return false;
  }

private:
  bool set(int command, short type) {
    byte_.l_type = type;
    return fcntl(descriptor_, command, &byte_) == 0;
  }

  int descriptor_;
  struct flock byte_{};
};

/// Adds to a tally that all processes share, and starts it again if it is new or passes `most_bytes`. It is
/// kept as the length of the lock file, a byte for each KiB. A race loses a little of it, which does no harm.
bool tally_passes(const fs::path& folder, std::uint64_t added_bytes, std::uint64_t most_bytes) {
  std::error_code failed;
  const std::uint64_t before = fs::file_size(folder / lock_name, failed);
  const std::uint64_t after = before + added_bytes / 1024 + 1;
  const bool passes = failed || before == 0 || after > most_bytes / 1024;
  fs::resize_file(folder / lock_name, passes ? 1 : after, failed);
  return passes;
}

/// An entry that is unreadable or damaged is a miss, after which it is replaced.
std::optional<format::kernel_binary> read_entry(const fs::path& path) {
  std::error_code missing;
  if (fs::file_size(path, missing) > largest_entry_bytes || missing) return std::nullopt;
  try {
    return format::unseal(file(open(path.c_str(), O_RDONLY | O_CLOEXEC)).read_all());
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

struct entry {
  fs::path path;
  std::uint64_t bytes;
  std::pair<std::time_t, long> last_use;
};

/// Only files named as we name them, since the user may have chosen a folder that holds others.
std::vector<entry> entries_in(const fs::path& folder) {
  constexpr std::size_t key_digits = 32;
  std::vector<entry> entries;
  std::error_code ignored;
  for (const fs::directory_entry& found : fs::directory_iterator(folder, ignored)) {
    struct stat status{};
    if (found.path().filename().string().find(entry_suffix) != key_digits) continue;
    if (stat(found.path().c_str(), &status) != 0) continue;
    entries.push_back({found.path(), static_cast<std::uint64_t>(status.st_size),
                       std::max(std::pair{status.st_atim.tv_sec, status.st_atim.tv_nsec},
                                std::pair{status.st_mtim.tv_sec, status.st_mtim.tv_nsec})});
  }
  return entries;
}

}  // namespace

kernel_cache::kernel_cache(fs::path folder, std::uint64_t limit_bytes)
    : folder_(fs::absolute(folder)), limit_bytes_(limit_bytes) {
  const std::string fault = prepare_folder(folder_);
  if (fault.empty()) return;
  warn(concat("not using the kernel cache in ", folder_.string(), ": ", fault,
              ". Kernels will be compiled on every run; set SPOKE_CACHE_DIR to a folder of your own."));
  folder_.clear();
}

const kernel_cache& kernel_cache::of_process() {
  static const kernel_cache* const cache = new kernel_cache(
      chosen_folder(), environment::number("SPOKE_CACHE_LIMIT_MB", 1 << 30).value_or(default_limit_mb) << 20);
  return *cache;
}

fs::path kernel_cache::path_of(const format::digest& key) const {
  return folder_ / key.hex().append(entry_suffix);
}

std::optional<format::kernel_binary> kernel_cache::find(const format::digest& key) const {
  return folder_.empty() ? std::nullopt : read_entry(path_of(key));
}

std::optional<format::kernel_binary> kernel_cache::find_by_content(const format::digest& content) const {
  return folder_.empty() ? std::nullopt : read_entry(path_of(content) += content_suffix);
}

void kernel_cache::add_by_content(const format::digest& content, const std::string& sealed) const {
  if (!folder_.empty()) add(path_of(content) += content_suffix, sealed);
}

std::string kernel_cache::keep(const format::digest& key, const std::function<std::string()>& make) const {
  return read_or_make(key, path_of(key) += content_suffix, [&] { return format::seal({make(), {}}); }).code;
}

std::optional<std::string> kernel_cache::find_kept(const format::digest& key) const {
  std::optional<format::kernel_binary> found = find_by_content(key);
  return found ? std::optional(std::move(found->code)) : std::nullopt;
}

void kernel_cache::replace_kept(const format::digest& key, const std::string& bytes) const {
  add_by_content(key, format::seal({bytes, {}}));
}

format::kernel_binary kernel_cache::find_or_add(const format::digest& key,
                                                const std::function<std::string()>& compile) const {
  return read_or_make(key, path_of(key), compile);
}

format::kernel_binary kernel_cache::read_or_make(const format::digest& key, const fs::path& path,
                                                 const std::function<std::string()>& make) const {
  if (folder_.empty()) return format::unseal(make());
  if (auto found = read_entry(path)) return std::move(*found);
  key_lock lock(folder_, key);
  for (unsigned waits = 0; waits < most_waits; ++waits) {
    const bool is_taken = lock.take_or_wait();
    look_afresh_at(folder_);
    if (auto found = read_entry(path)) return std::move(*found);
    if (is_taken) break;
  }
  const std::string sealed = make();
  add(path, sealed);
  return format::unseal(sealed);
}

void kernel_cache::add(const fs::path& path, const std::string& sealed) const try {
  // Listing the folder is slow, so it is done once for each sixteenth of the limit that is added.
  if (tally_passes(folder_, sealed.size(), limit_bytes_ / 16)) shrink_to(limit_bytes_ - limit_bytes_ / 8);
  write_file(path, sealed);
} catch (const std::system_error& error) {
  static std::atomic_flag warned;
  if (warned.test_and_set()) return;
  warn(concat("cannot add to the kernel cache in ", folder_.string(), ": ", error.code().message(),
              ". Kernels that it lacks will be compiled on every run."));
}

kernel_cache::usage kernel_cache::measure() const {
  usage total;
  for (const entry& found : entries_in(folder_)) {
    if (found.path.extension() == entry_suffix) ++total.kernels;
    total.bytes += found.bytes;
  }
  return total;
}

void kernel_cache::shrink_to(std::uint64_t bytes) const {
  std::vector<entry> entries = entries_in(folder_);
  std::ranges::sort(entries, std::greater{}, &entry::last_use);
  std::uint64_t newer_bytes = 0;
  for (const entry& found : entries) {
    newer_bytes += found.bytes;
    if (newer_bytes > bytes || bytes == 0) unlink(found.path.c_str());
  }
}

}  // namespace spoke
