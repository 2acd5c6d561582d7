#include "backends/check/activity.hpp"

#include "backends/cpu/kernel.hpp"
#include "format/check_ordering.hpp"
#include "support/error.hpp"
#include "support/immortal.hpp"
#include "support/memory_library.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <map>
#include <mutex>

namespace spoke::backend::check {
namespace {

/// Where the kernels' libraries are mapped. None is ever closed.
struct libraries {
  std::mutex mutex;
  std::map<std::uintptr_t, std::uintptr_t> starts_by_end;
};

std::string spell(const std::array<std::uint64_t, 3>& id, unsigned dimensions) {
  return dimensions == 1 ? concat(id[0]) : spell_axes(id, dimensions);
}

}  // namespace

kernel::kernel(format::kernel_description description, const format::kernel_binary& binary)
    : description(std::move(description)),
      facts(binary.facts),
      doubtful_positions(facts.check.sites.size(), not_doubtful) {
  for (std::uint32_t position = 0; const std::uint32_t site : facts.check.doubtful_reads)
    doubtful_positions[site] = position++;
  void* const library = open_library(this->description.name, binary.code);
  code = static_cast<const format::reference_kernel*>(dlsym(library, format::reference_kernel_symbol));
  hooks = static_cast<format::check_hooks*>(dlsym(library, format::check_hooks_symbol));
  releases = dlsym(library, format::releases_symbol) != nullptr;
  dl_iterate_phdr(
      [](dl_phdr_info* loaded, std::size_t, void* own_symbol) {
        std::uintptr_t end = loaded->dlpi_addr;
        for (const Elf64_Phdr& segment : std::span(loaded->dlpi_phdr, loaded->dlpi_phnum))
          end = std::max(end, loaded->dlpi_addr + segment.p_vaddr + segment.p_memsz);
        const auto inside = reinterpret_cast<std::uintptr_t>(own_symbol);
        // The program itself may start at 0, far below its first segment.
        if (loaded->dlpi_addr == 0 || inside < loaded->dlpi_addr || inside >= end) return 0;
        const std::lock_guard lock(immortal<libraries>().mutex);
        immortal<libraries>().starts_by_end[end] = loaded->dlpi_addr;
        return 1;
      },
      hooks);
}

std::size_t kernel::max_group_size() const { return cpu::max_group_items; }

std::span<const std::byte> kernel::constants_around(const void* address) {
  const auto number = reinterpret_cast<std::uintptr_t>(address);
  libraries& all = immortal<libraries>();
  const std::lock_guard lock(all.mutex);
  const auto found = all.starts_by_end.upper_bound(number);
  if (found == all.starts_by_end.end() || number < found->second) return {};
  return {reinterpret_cast<const std::byte*>(found->second), found->first - found->second};
}

std::string activity::location(std::uint32_t site) const {
  if (code != nullptr && !code->facts.check.sites[site].empty()) return code->facts.check.sites[site];
  const std::string submitted = source->stack != nullptr ? source->stack->user_location() : "";
  return submitted.empty() && code != nullptr ? code->description.location : submitted;
}

void activity::add_hint_about_lines(std::vector<std::string>& report) const {
  if (code == nullptr || !std::ranges::all_of(code->facts.check.sites, &std::string::empty)) return;
  if (source->stack != nullptr && !source->stack->user_location().empty()) return;
  report.emplace_back("The line is the kernel's first. Compile with -g to see the exact one.");
}

std::string activity::item_name(std::uint64_t number) const {
  std::array<std::uint64_t, 3> local{};
  std::array<std::uint64_t, 3> group{};
  std::array<std::uint64_t, 3> global{};
  std::uint64_t in_group = number % group_size();
  std::uint64_t of_group = number / group_size();
  for (int axis = 0; axis < 3; ++axis) {
    const std::uint64_t groups = shape.global_size[axis] / shape.local_size[axis];
    local[axis] = std::exchange(in_group, in_group / shape.local_size[axis]) % shape.local_size[axis];
    group[axis] = std::exchange(of_group, of_group / groups) % groups;
    global[axis] = group[axis] * shape.local_size[axis] + local[axis];
  }
  const unsigned dimensions = source->dimensions;
  if (source->is_kokkos && has_groups()) {
    return concat(shape.local_size[0] > 1 ? concat("lane ", local[0], " of ") : "", "thread ", local[1],
                  " of team ", number / group_size());
  }
  // A reduction's or a scan's thread takes many iterations.
  if (source->is_kokkos)
    return (code->description.kind == kernel_kind::range && dimensions == 1 ? "iteration " : "thread ") +
           concat(number);
  std::string name = "work-item " + spell(global, dimensions);
  if (!has_groups()) return name;
  return concat(name, " (local ", spell(local, dimensions), ", group ", spell(group, dimensions), ')');
}

std::string activity::name() const {
  return (title().empty() ? concat("a ", noun) : concat(noun, " '", title(), '\'')) +
         (source->stack != nullptr ? source->stack->mention("submitted") : "");
}

std::string at(const std::string& location) { return location.empty() ? "" : " at " + location; }

}  // namespace spoke::backend::check
