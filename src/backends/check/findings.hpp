// Prints each mistake once, counts its repeats, and fails the process at its exit.
#pragma once

#include "backends/check/suppressions.hpp"

#include <cstdint>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace spoke::backend::check {

inline constexpr int findings_exit_status = 66;

struct finding {
  /// The `file:line` of each side. Findings of one kind with the same locations are repeats.
  std::set<std::string> locations;
  std::vector<std::string> lines;
  /// The names of the kernels, which suppressions may go by.
  std::vector<std::string> kernels = {};
};

/// Tells most repeats from a new finding before any text is made.
struct finding_key {
  /// A literal, such as "use after free".
  std::string_view kind;
  const void* origin = nullptr;
  std::uint32_t site = 0;
  const void* other_origin = nullptr;
  std::uint32_t other_site = 0;

  friend auto operator<=>(const finding_key&, const finding_key&) = default;
};

class findings {
public:
  /// A read of unwritten memory may only have run before the write that it races with. So it is `held` until
  /// the kernel ends, and dropped if a `race` has its location.
  /// A `note` is a race that cannot change a result, and is no problem.
  enum class treatment { ordinary, race, held, note };

  /// Throws errc::invalid if the suppressions cannot be read.
  findings();

  /// `describe` returns a finding, and is called only for a new key.
  template <typename Describe>
  void add(const finding_key& key, treatment how, Describe describe, std::uint64_t times = 1) {
    const std::lock_guard lock(mutex_);
    entry*& known = by_key_[key];
    if (known == nullptr) known = &enter(key.kind, how, describe());
    known->count += times;
  }

  bool has(const finding_key& key);
  /// For a key that it has.
  void count(const finding_key& key, std::uint64_t times);

  void release_held();

  /// Prints the counts. Returns false if there was no problem.
  bool summarise();

private:
  struct entry {
    std::string_view kind;
    finding text;
    bool is_note = false;
    std::uint64_t count = 0;
  };

  entry& enter(std::string_view kind, treatment how, finding text);
  void print(const entry& found);

  std::vector<suppression> suppressions_;
  std::mutex mutex_;
  std::map<finding_key, entry*> by_key_;
  std::map<std::pair<std::string_view, std::set<std::string>>, entry> by_location_;
  std::set<std::string> raced_locations_;
  std::vector<const entry*> held_;
  std::vector<const entry*> printed_;
};

}  // namespace spoke::backend::check
