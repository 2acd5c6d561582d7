#include "backends/cpu/kernel.hpp"

#include "backends/cpu/floating_point_mode.hpp"
#include "backends/cpu/host_processor.hpp"
#include "backends/cpu/reference_executor.hpp"
#include "backends/cpu/stacks.hpp"
#include "backends/interface/closure.hpp"
#include "support/arithmetic.hpp"
#include "support/error.hpp"
#include "support/memory_library.hpp"

#include <dlfcn.h>
#include <pthread.h>

#include <cstdlib>

namespace spoke::backend::cpu {
namespace {

/// Whole vectors, and whole cache lines of any element type.
constexpr std::uint64_t item_grain = 64;

/// The calling thread's memory for local variables and barrier contexts. A thread_local object would be
/// destroyed before the static objects whose destructors may still launch kernels.
std::byte* thread_memory(std::size_t bytes) {
  static const pthread_key_t owner = [] {
    pthread_key_t key;
    pthread_key_create(&key, std::free);
    return key;
  }();
  thread_local void* memory = nullptr;
  thread_local std::size_t size = 0;
  if (bytes > size) [[unlikely]] {
    std::free(memory);
    size = round_up(bytes, 4096);
    memory = std::aligned_alloc(4096, size);
    if (!memory) {
      warn(concat("out of memory: a work-group needs ", bytes, " bytes for its local and private variables"));
      std::abort();
    }
    pthread_setspecific(owner, memory);
  }
  return static_cast<std::byte*>(memory);
}

}  // namespace

kernel::kernel(const format::kernel_description& description, const format::kernel_binary& binary)
    : facts_(binary.facts), has_groups_(description.kind == kernel_kind::nd_range) {
  void* const library = open_library(description.name, binary.code);
  entry_ = reinterpret_cast<format::cpu_entry>(dlsym(library, facts_.entry.c_str()));
  connect_reference_executor(library);
}

job kernel::job_for(const launch& request) {
  const auto& extent = has_groups_ ? request.parameters.group_count : request.parameters.global_size;
  job work{run, extent[0] * extent[1] * extent[2]};
  // A few work-items may each be long, so they are shared out a vector at a time.
  const bool are_few = facts_.has_loops && work.units < 4 * item_grain;
  work.grain = has_groups_ ? 1 : are_few ? facts_.sub_group_width : item_grain;
  work.cycles_per_unit = &cycles_per_unit_;
  work.may_wait = facts_.may_wait;

  const auto& local = request.parameters.local_size;
  std::uint64_t arguments = std::uint64_t{local[0]} * local[1] * local[2];
  if (facts_.has_loops) {
    const auto mix = [&](std::uint64_t value) { arguments = (arguments ^ value) * 0x9e3779b97f4a7c15; };
    mix(work.units);
    for (const format::closure_field& field : facts_.useful_values) mix(read_field(request.closure, field));
  }
  units_.store(work.units, std::memory_order_relaxed);
  if (measured_arguments_.load(std::memory_order_relaxed) != arguments) {
    measured_arguments_.store(arguments, std::memory_order_relaxed);
    cycles_per_unit_.store(0, std::memory_order_relaxed);
  }
  work.cycles = cycles_of(work.units);
  return work;
}

std::uint64_t kernel::cycles_of(std::uint64_t units) const {
  return std::min(cycles_per_unit_.load(std::memory_order_relaxed) * static_cast<float>(units), 1e18F);
}

void kernel::run(const std::byte* arguments, std::uint64_t begin, std::uint64_t end) {
  const auto& [code, parameters] = *reinterpret_cast<const call*>(arguments);
  const std::size_t items =
      std::size_t{parameters.local_size[0]} * parameters.local_size[1] * parameters.local_size[2];
  const std::size_t static_bytes = round_up(code->facts_.static_local_bytes, local_memory_alignment);
  const std::size_t dynamic_bytes = round_up(parameters.dynamic_local_bytes, local_memory_alignment);
  const std::size_t context_bytes = code->facts_.cpu.context_bytes_per_item * round_up(items, 64);
  // Even empty local memory has an address.
  std::byte* const memory = thread_memory(static_bytes + dynamic_bytes + context_bytes + 1);
  static const std::uint64_t streaming = streaming_bytes();
  const format::cpu_arena arena{memory, memory + static_bytes, memory + static_bytes + dynamic_bytes,
                                streaming};
  const kernel_floating_point_mode mode;
  run_with_room_for(code->facts_.cpu.frame_bytes,
                    [&] { code->entry_(arguments + sizeof(call), &parameters, begin, end, &arena); });
}

}  // namespace spoke::backend::cpu
