#include "support/cores.hpp"

#include "support/arithmetic.hpp"

#include <dlfcn.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <memory>
#include <span>

namespace spoke {
namespace {

/// Linux can be built for up to 8,192 processors, and refuses a smaller mask than its own.
using affinity_mask = std::array<cpu_set_t, 8>;

/// An OpenMP runtime that is told to bind its threads leaves each, the first too, with one of its places.
void add_openmp_places(affinity_mask& mask) {
  for (const char* name : {"libomp.so.5", "libomp.so", "libiomp5.so", "libgomp.so.1"}) {
    const std::unique_ptr<void, int (*)(void*)> library(dlopen(name, RTLD_LAZY | RTLD_NOLOAD), dlclose);
    if (!library) continue;
    const auto binding = reinterpret_cast<int (*)()>(dlsym(library.get(), "omp_get_proc_bind"));
    const auto places = reinterpret_cast<int (*)()>(dlsym(library.get(), "omp_get_num_places"));
    const auto size_of = reinterpret_cast<int (*)(int)>(dlsym(library.get(), "omp_get_place_num_procs"));
    const auto list = reinterpret_cast<void (*)(int, int*)>(dlsym(library.get(), "omp_get_place_proc_ids"));
    if (!binding || !places || !size_of || !list) continue;
    // The places are counted first, since that starts the runtime.
    for (int place = 0, count = places(); place < count && binding() != 0; ++place) {
      std::vector<int> cores(size_of(place));
      list(place, cores.data());
      for (const int core : cores) CPU_SET_S(core, sizeof mask, mask.data());
    }
  }
  // The libraries' absence must not be left for the program's own next call.
  dlerror();
}

processor_list allowed_processors() {
  affinity_mask mask{};
  // The main thread's, since the caller may be one of the program's pinned workers.
  sched_getaffinity(getpid(), sizeof mask, mask.data());
  if (CPU_COUNT_S(sizeof mask, mask.data()) < sysconf(_SC_NPROCESSORS_ONLN)) add_openmp_places(mask);
  processor_list cores;
  for (unsigned core = 0, count = CPU_COUNT_S(sizeof mask, mask.data()); cores.size() < count; ++core) {
    if (CPU_ISSET_S(core, sizeof mask, mask.data())) cores.push_back(core);
  }
  return cores;
}

affinity_mask mask_of(const processor_list& processors) {
  affinity_mask mask{};
  for (const unsigned processor : processors) CPU_SET_S(processor, sizeof mask, mask.data());
  return mask;
}

processor_list joined(std::span<const processor_list> cores) {
  processor_list all;
  for (const processor_list& core : cores) all.insert(all.end(), core.begin(), core.end());
  return all;
}

topology only(const processor_list& processors, topology machine) {
  for (processor_list& core : machine)
    std::erase_if(core, [&](unsigned one) { return !std::ranges::binary_search(processors, one); });
  std::erase_if(machine, [](const processor_list& core) { return core.empty(); });
  return machine;
}

/// One of some nearly equal runs. Where there are too few elements, runs share them.
template <typename T>
std::span<const T> run_of(const std::vector<T>& all, std::size_t which, std::size_t runs) {
  const std::size_t first = all.size() * which / runs;
  return {&all[first], std::max<std::size_t>(all.size() * (which + 1) / runs - first, 1)};
}

/// A core is split only if there are more parts than cores.
processor_list part_of(const topology& cores, std::size_t which, std::size_t parts) {
  if (parts <= cores.size()) return joined(run_of(cores, which, parts));
  const processor_list all = joined(cores);
  const std::span run = run_of(all, which, parts);
  return {run.begin(), run.end()};
}

unsigned count_of(const std::optional<node_rank>& rank) {
  return std::max(rank ? rank->count.value_or(1) : 1, 1U);
}

}  // namespace

core_share share_cores(processor_list allowed, const topology& machine, const std::optional<node_rank>& rank,
                       std::optional<double> quota) {
  const unsigned ranks = count_of(rank);
  std::size_t sharers = 1;
  if (rank && ranks > 1) {
    const std::size_t whole = joined(machine).size();
    if (joined(only(allowed, machine)).size() == whole) {
      // The launcher has not bound the ranks, so each takes a part.
      allowed = part_of(machine, rank->number % ranks, ranks);
      std::ranges::sort(allowed);
    } else {
      // Ranks that are bound to a socket share it, and nothing says which of them this is.
      sharers = divide_up(ranks * allowed.size(), std::max(whole, allowed.size()));
    }
  }
  auto threads = static_cast<unsigned>(allowed.size() / sharers);
  // Threads spin while they wait, so one more than the quota would have them all stopped in every period.
  if (quota && *quota / ranks < threads) threads = static_cast<unsigned>(*quota / ranks);
  return {std::move(allowed), std::max(threads, 1U)};
}

std::vector<processor_list> place_threads(unsigned threads, const processor_list& processors,
                                          const topology& machine) {
  const topology cores = only(processors, machine);
  std::vector<processor_list> places;
  if (threads < cores.size() || threads > joined(cores).size()) return places;
  for (unsigned thread = 0; thread < threads; ++thread) places.push_back(part_of(cores, thread, threads));
  return places;
}

const core_share& own_cores() {
  static const core_share* const share = [] {
    const std::optional<node_rank> rank = find_node_rank();
    return new core_share(share_cores(allowed_processors(), count_of(rank) > 1 ? read_topology() : topology(),
                                      rank, read_quota()));
  }();
  return *share;
}

void keep_to_own_cores(pthread_attr_t& thread) {
  const affinity_mask mask = mask_of(own_cores().processors);
  pthread_attr_setaffinity_np(&thread, sizeof mask, mask.data());
}

void bind_this_thread(const processor_list& place) {
  const affinity_mask mask = mask_of(place);
  sched_setaffinity(0, sizeof mask, mask.data());
}

}  // namespace spoke
