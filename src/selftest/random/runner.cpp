#include "selftest/random/runner.hpp"

#include "backends/cpu/reference_executor.hpp"
#include "backends/cuda/grid.hpp"
#include "runtime/devices/device.hpp"
#include "selftest/random/dice.hpp"
#include "support/arithmetic.hpp"
#include "support/codegen_process.hpp"
#include "support/error.hpp"
#include "support/memory_library.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <deque>

namespace spoke::random {
namespace {

format::kernel_binary compile(const plan& planned, const std::string& bitcode, const format::target& target) {
  return format::unseal(run_codegen({target, planned.variant, planned.kernel, {bitcode}}));
}

/// Memory between two unmapped pages, which it touches at its start or at its end.
class guarded_memory {
public:
  guarded_memory(std::size_t bytes, bool at_end) : usable_((bytes + page - 1) / page * page) {
    mapping_ = static_cast<std::byte*>(
        mmap(nullptr, usable_ + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    if (mapping_ == MAP_FAILED ||
        (usable_ != 0 && mprotect(mapping_ + page, usable_, PROT_READ | PROT_WRITE) != 0))
      throw std::bad_alloc();
    std::memset(mapping_ + page, 0xa5, usable_);
    start = mapping_ + page + (at_end ? usable_ - bytes : 0);
  }
  guarded_memory(const guarded_memory&) = delete;
  guarded_memory& operator=(const guarded_memory&) = delete;
  ~guarded_memory() { munmap(mapping_, usable_ + 2 * page); }

  std::byte* start;

private:
  static inline const std::size_t page = sysconf(_SC_PAGESIZE);
  std::size_t usable_;
  std::byte* mapping_;
};

/// Flips each byte that the footprint leaves out. If the kernel reads or writes one, its results will differ.
void scramble_unreached(const plan& planned, const closure& arguments, const format::kernel_facts& facts) {
  if (facts.footprint.results.empty()) return;
  std::array<std::size_t, 3> global{};
  std::array<std::size_t, 3> local{};
  std::ranges::copy(planned.launch.global_size, global.begin());
  std::ranges::copy(planned.launch.local_size, local.begin());
  const std::vector<format::interval> reaches = facts.footprint.addresses(
      {std::as_bytes(std::span(&arguments, 1)), global, local, facts.sub_group_width});
  for (unsigned id = 0; id < buffer_count; ++id) {
    std::vector<format::interval> own;
    for (std::size_t index = 0; index < reaches.size(); ++index) {
      const std::size_t field = facts.pointers[index].offset / sizeof(void*);
      if ((field == buffer_count ? output0 : field) == id) own.push_back(reaches[index]);
    }
    for (std::byte& byte :
         std::span(static_cast<std::byte*>(arguments.buffers[id]), planned.buffers[id].initial.size())) {
      const auto address = reinterpret_cast<std::intptr_t>(&byte);
      const auto holds = [&](const format::interval& reach) {
        return reach.least <= address && address <= reach.most;
      };
      if (std::ranges::none_of(own, holds)) byte = ~byte;
    }
  }
}

/// Ends the process after so much time on a CPU, or never for 0. A wrong mask often makes a loop endless.
void limit_running_time(long seconds) {
  const itimerval limit{{}, {seconds, 0}};
  setitimer(ITIMER_VIRTUAL, &limit, nullptr);
}

}  // namespace

outcome run_on_host(const plan& planned, const std::string& bitcode, const format::target& target) {
  const format::kernel_binary compiled = compile(planned, bitcode, target);
  const format::kernel_facts& facts = compiled.facts;
  const std::unique_ptr<void, int (*)(void*)> library(open_library(planned.kernel.name, compiled.code),
                                                      dlclose);
  backend::connect_reference_executor(library.get());
  const auto entry = reinterpret_cast<format::cpu_entry>(dlsym(library.get(), facts.entry.c_str()));

  std::deque<guarded_memory> memory;
  closure arguments = planned.arguments;
  for (unsigned id = 0; id < buffer_count; ++id) {
    const buffer& source = planned.buffers[id];
    arguments.buffers[id] = memory.emplace_back(source.initial.size(), source.guard_at_end).start;
    std::ranges::copy(source.initial, memory.back().start);
  }
  arguments.alias = arguments.buffers[output0];
  std::byte* const misaligned = memory.emplace_back(sizeof arguments + 1, true).start;
  std::memcpy(misaligned, &arguments, sizeof arguments);

  const auto arena_part = [&](std::size_t bytes) {
    return memory.emplace_back(round_up(bytes, local_memory_alignment), true).start;
  };
  const format::cpu_arena arena{
      arena_part(facts.static_local_bytes), arena_part(planned.launch.dynamic_local_bytes),
      arena_part(facts.cpu.context_bytes_per_item * round_up(planned.group_size(), 64))};
  const std::uint64_t units = planned.arguments.item_count / planned.group_size();
  dice d(bitcode.size());
  scramble_unreached(planned, arguments, facts);
  limit_running_time(2);
  for (std::uint64_t begin = 0, end = 0; begin < units; begin = end) {
    end = d.chance(40) ? units : begin + 1 + d.below(units - begin);
    entry(misaligned, &planned.launch, begin, end, &arena);
  }
  limit_running_time(0);
  scramble_unreached(planned, arguments, facts);

  outcome result{{}, facts.report};
  for (unsigned id = 0; id < buffer_count; ++id) {
    result.buffers[id].assign(memory[id].start, memory[id].start + planned.buffers[id].initial.size());
  }
  return result;
}

outcome run_on_device(const plan& planned, const std::string& bitcode, device& runner,
                      const format::target& target) {
  backend::device& driver = runner.driver();
  const format::kernel_binary compiled = compile(planned, bitcode, target);
  const auto code = driver.load(planned.kernel, compiled);

  const auto stream = driver.create_stream();
  const format::kernel_facts& facts = compiled.facts;
  outcome result{{}, facts.report, !facts.pointers.empty()};
  if (target.kind == format::target_kind::ptx) {
    const backend::cuda::gpu_capacity any{1, 2048, static_cast<std::uint32_t>(runner.local_mem_size()),
                                          false};
    const backend::cuda::grid plain = plan_grid(planned.kernel.kind, facts, planned.launch, any);
    result.is_coarse_if_asked = coarsen_grid(planned.kernel.kind, plain, facts, any).has_value();
  }
  closure arguments = planned.arguments;
  for (unsigned id = 0; id < buffer_count; ++id) {
    const std::vector<std::byte>& initial = planned.buffers[id].initial;
    arguments.buffers[id] = driver.allocate(sycl::usm::alloc::device, initial.size(), 64);
    stream->run(copy_command{arguments.buffers[id], initial.data(), initial.size()});
    result.buffers[id].resize(initial.size());
  }
  arguments.alias = arguments.buffers[output0];
  stream->run(backend::launch{*code, std::as_bytes(std::span(&arguments, 1)), planned.launch});
  for (unsigned id = 0; id < buffer_count; ++id) {
    stream->run(copy_command{result.buffers[id].data(), arguments.buffers[id], result.buffers[id].size()});
  }
  stream->synchronize();
  for (unsigned id = 0; id < buffer_count; ++id) {
    driver.deallocate(sycl::usm::alloc::device, arguments.buffers[id], result.buffers[id].size());
  }
  return result;
}

std::string describe_difference(const plan& planned, const outcome& expected, const outcome& actual) {
  for (unsigned id = 0; id < buffer_count; ++id) {
    const auto [wanted, got] = std::ranges::mismatch(expected.buffers[id], actual.buffers[id]);
    if (wanted == expected.buffers[id].end()) continue;
    const std::size_t offset = wanted - expected.buffers[id].begin();
    const std::size_t size = size_of(planned.buffers[id].type);
    return concat("byte ", offset % size, " of element ", offset / size, " of the buffer at closure offset ",
                  id * sizeof(void*), " is ", std::to_integer<int>(*got), ", not ",
                  std::to_integer<int>(*wanted));
  }
  return {};
}

}  // namespace spoke::random
