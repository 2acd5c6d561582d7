// What code for the `check` target tells the checking device. The rest of it is a reference kernel.
#pragma once

#include "format/image.hpp"
#include "format/reference_abi.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace spoke::format {

/// Local variables, local accessors and scratch memory lie this far apart, so that none can overflow into
/// another.
inline constexpr std::size_t checked_local_spacing = std::size_t{4} << 20;

/// For kernels that do not require a size. Programs that do not ask were most likely written for a warp.
inline constexpr std::uint32_t checked_sub_group_width = 32;

/// A `site` is a position in check_facts::sites, and fits in this many bits.
inline constexpr unsigned site_bits = 20;

/// In place of a dimension, for an index into a built-in array.
inline constexpr std::uint32_t array_dimension = ~0U;

struct check_facts {
  /// The `file:line`, if known, of each site of a hook, then of each meeting.
  std::vector<std::string> sites;
  /// In the order of their addresses.
  std::vector<local_variable> local_variables;
  /// The sites, in order, of reads whose value only some paths use.
  std::vector<std::uint32_t> doubtful_reads;

  static void fields(auto& self, auto& visit) {
    visit(self.sites, self.local_variables, self.doubtful_reads);
  }
};

enum class access_kind : std::uint32_t {
  read,
  /// A read that may cover padding or members that were never set, because the bytes are only moved.
  move,
  write,
  atomic_read,
  atomic_write,
  atomic_update,
};

/// The shared object exports this as `check_hooks_symbol`, and the device fills it in. An access for which a
/// hook returns false is not carried out.
struct check_hooks {
  // `base` is the pointer that `address` was derived from. `value` is what will be written, or null.
  using read_hook = bool (*)(work_item* item, std::uint32_t site, const std::byte* address,
                             const std::byte* base, access_kind kind, std::uint64_t bytes);
  using write_hook = bool (*)(work_item* item, std::uint32_t site, const std::byte* address,
                              const std::byte* base, const std::byte* value, std::uint64_t bytes);
  /// There is a quick hook for each power of two from 1 to 16 bytes, and then one for any size.
  static constexpr unsigned any_size = 5;

  read_hook read[any_size + 1];
  write_hook write[any_size + 1];
  bool (*atomic)(work_item* item, std::uint32_t site, const std::byte* address, const std::byte* base,
                 access_kind kind, std::uint64_t bytes, order, scope);
  void (*fence)(work_item* item, order, scope);
  /// The access leaves a private variable, a constant or the closure.
  void (*outside_variable)(work_item* item, std::uint32_t site, access_kind kind, std::int64_t offset,
                           std::uint64_t bytes, std::uint64_t variable_bytes);
  /// The access is to an element that was named by an index beyond its extent.
  void (*bad_subscript)(work_item* item, std::uint32_t site, const std::byte* address, const std::byte* base,
                        access_kind kind, std::uint32_t dimension, std::int64_t index, std::uint64_t extent);
  /// The work-item is at a branch that may lead away from every barrier and collective.
  void (*departure)(work_item* item, std::uint32_t site);
  /// The kernel is about to end the program.
  void (*aborting)(work_item* item);
  /// The work-item uses a value from one of check_facts::doubtful_reads.
  void (*use)(work_item* item, std::uint32_t site);
};

inline constexpr const char* check_hooks_symbol = "spoke_check_hooks";

/// Reports skip these files, to name the line of the user's own that led there.
inline bool is_library_file(std::string_view path) {
  constexpr std::string_view folders[] = {"include/sycl/", "include/spoke/", "include/kokkos/",
                                          "include/c++/",  "/usr/include/",  "/lib/clang/"};
  return std::ranges::any_of(folders,
                             [&](std::string_view folder) { return path.find(folder) != path.npos; });
}

}  // namespace spoke::format
