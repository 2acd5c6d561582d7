#include "support/cores.hpp"

#include "support/arithmetic.hpp"

#include <dlfcn.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <memory>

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

std::vector<unsigned> allowed_cores() {
  affinity_mask mask{};
  // The main thread's, since the caller may be one of the program's pinned workers.
  sched_getaffinity(getpid(), sizeof mask, mask.data());
  if (CPU_COUNT_S(sizeof mask, mask.data()) < sysconf(_SC_NPROCESSORS_ONLN)) add_openmp_places(mask);
  std::vector<unsigned> cores;
  for (unsigned core = 0, count = CPU_COUNT_S(sizeof mask, mask.data()); cores.size() < count; ++core) {
    if (CPU_ISSET_S(core, sizeof mask, mask.data())) cores.push_back(core);
  }
  return cores;
}

}  // namespace

core_share share_cores(std::vector<unsigned> allowed, unsigned machine_cores,
                       const std::optional<node_rank>& rank) {
  const std::size_t size = allowed.size();
  const std::size_t ranks = std::max(rank ? rank->count.value_or(1) : 1, 1U);
  if (size >= machine_cores && ranks > 1) {
    // The launcher has not bound the ranks, so each takes a run of the cores.
    const std::size_t place = rank->number % ranks;
    const std::size_t first = size * place / ranks;
    const std::size_t count = std::max<std::size_t>(size * (place + 1) / ranks - first, 1);
    return {{&allowed[first], &allowed[first] + count}, static_cast<unsigned>(count)};
  }
  // Ranks that are bound to a socket share it, and nothing says which of them this is.
  const std::size_t sharers =
      std::max<std::size_t>(divide_up(ranks * size, std::max<std::size_t>(machine_cores, size)), 1);
  return {std::move(allowed), static_cast<unsigned>(std::max<std::size_t>(size / sharers, 1))};
}

const core_share& own_cores() {
  static const auto* const share =
      new core_share(share_cores(allowed_cores(), sysconf(_SC_NPROCESSORS_ONLN), find_node_rank()));
  return *share;
}

void keep_to_own_cores(pthread_attr_t& thread) {
  affinity_mask mask{};
  for (const unsigned core : own_cores().cores) CPU_SET_S(core, sizeof mask, mask.data());
  pthread_attr_setaffinity_np(&thread, sizeof mask, mask.data());
}

}  // namespace spoke
