#include "support/topology.hpp"

#include <dlfcn.h>
#include <hwloc.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <memory>
#include <string>

namespace spoke {
namespace {

namespace fs = std::filesystem;

/// It is opened like a driver, so that ahead-of-time programs need no more than Spoke's own library.
topology ask_hwloc() {
  const std::unique_ptr<void, int (*)(void*)> library(dlopen("libhwloc.so.15", RTLD_NOW | RTLD_LOCAL),
                                                      dlclose);
  if (!library) {
    // Its absence must not be left for the program's own next call.
    dlerror();
    return {};
  }
#define SPOKE_HWLOC(name) reinterpret_cast<decltype(&hwloc_##name)>(dlsym(library.get(), "hwloc_" #name))
  hwloc_topology_t machine = nullptr;
  if (SPOKE_HWLOC(topology_init)(&machine) != 0) return {};
  const std::unique_ptr<hwloc_topology, void (*)(hwloc_topology_t)> owner(machine,
                                                                          SPOKE_HWLOC(topology_destroy));
  // This component moves the calling thread to every processor in turn, and adds nothing to what Linux says.
  SPOKE_HWLOC(topology_set_components)(machine, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
  if (SPOKE_HWLOC(topology_load)(machine) != 0) return {};
  const int depth = SPOKE_HWLOC(get_type_depth)(machine, HWLOC_OBJ_PU);
  const hwloc_obj* const first = SPOKE_HWLOC(get_obj_by_depth)(machine, depth, 0);
#undef SPOKE_HWLOC

  topology cores;
  for (const hwloc_obj* processor = first; processor; processor = processor->next_cousin) {
    if (processor->parent->type != HWLOC_OBJ_CORE || !processor->prev_sibling) cores.emplace_back();
    cores.back().push_back(processor->os_index);
  }
  return cores;
}

/// "max" and -1 both mean no limit.
std::optional<double> quota_in(const fs::path& folder) {
  double allowed = 0;
  double period = 0;
  if (!(std::ifstream(folder / "cpu.max") >> allowed >> period)) {
    std::ifstream(folder / "cpu.cfs_quota_us") >> allowed;
    std::ifstream(folder / "cpu.cfs_period_us") >> period;
  }
  return allowed > 0 && period > 0 ? std::optional(allowed / period) : std::nullopt;
}

}  // namespace

topology read_topology() {
  topology cores = ask_hwloc();
  if (!cores.empty()) return cores;
  for (unsigned number = 0, count = sysconf(_SC_NPROCESSORS_ONLN); number < count; ++number)
    cores.push_back({number});
  return cores;
}

std::optional<double> read_quota(const fs::path& root) {
  std::optional<double> least;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    // Version 2 names no controllers.
    if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos) continue;
    // Each ancestor limits it too. A container may see its own group as the top.
    for (fs::path group = fs::path(path).relative_path();; group = group.parent_path()) {
      const auto quota = quota_in(root / "sys/fs/cgroup" / (controllers.empty() ? "" : "cpu") / group);
      if (quota) least = std::min(*quota, least.value_or(*quota));
      if (group.empty()) break;
    }
  }
  return least;
}

}  // namespace spoke
