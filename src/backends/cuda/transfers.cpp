#include "backends/cuda/transfers.hpp"

#include "backends/cuda/machine_code.hpp"
#include "support/arithmetic.hpp"

#include <algorithm>
#include <cstring>
#include <future>
#include <span>
#include <thread>
#include <utility>

namespace spoke::backend::cuda {
namespace {

// The driver stages ordinary host memory on one thread, which is several times slower than the bus.
constexpr std::size_t chunk_bytes = std::size_t{1} << 20;
constexpr std::size_t smallest_staged = 8 * chunk_bytes;
constexpr unsigned most_lanes = 8;

constexpr std::size_t largest_pitch = INT32_MAX;
/// The driver takes this much ordinary host memory into the stream without waiting for it.
constexpr std::size_t largest_inline_copy = 64 << 10;

/// The driver fills only with patterns of up to 4 bytes. This writes two 8-byte words in turn.
constexpr const char* fill_ptx = R"(
.version 6.0
.target sm_60
.address_size 64
.visible .entry spoke_fill(.param .u64 to, .param .u64 words, .param .u64 even, .param .u64 odd) {
  .reg .pred %p;
  .reg .u32 %thread, %block, %threads, %blocks;
  .reg .u64 %to, %words, %word, %i, %step, %address;
  mov.u32 %thread, %tid.x;
  mov.u32 %block, %ctaid.x;
  mov.u32 %threads, %ntid.x;
  mov.u32 %blocks, %nctaid.x;
  ld.param.u64 %to, [to];
  ld.param.u64 %words, [words];
  ld.param.u64 %word, [even];
  cvt.u64.u32 %i, %thread;
  mad.wide.u32 %i, %block, %threads, %i;
  mul.wide.u32 %step, %blocks, %threads;
  and.b32 %thread, %thread, 1;
  setp.eq.u32 %p, %thread, 1;
  @%p ld.param.u64 %word, [odd];
next:
  setp.ge.u64 %p, %i, %words;
  @%p ret;
  mad.lo.u64 %address, %i, 8, %to;
  st.u64 [%address], %word;
  add.u64 %i, %i, %step;
  bra next;
}
)";
constexpr unsigned fill_block_threads = 256;
constexpr unsigned fill_words_per_thread = 8;

std::byte* plus(void* address, std::size_t bytes) { return static_cast<std::byte*>(address) + bytes; }
const std::byte* plus(const void* address, std::size_t bytes) {
  return static_cast<const std::byte*>(address) + bytes;
}

unsigned lane_count() { return std::clamp(std::thread::hardware_concurrency() / 2, 2U, most_lanes); }

template <typename Word>
Word word_at(const void* address) {
  Word word;
  std::memcpy(&word, address, sizeof word);
  return word;
}

/// Sends some copies of the pattern, then doubles what has been written.
void fill_by_doubling(const fill_command& command, stream_handle stream) {
  std::vector<std::byte> seed;
  const std::size_t copies =
      std::clamp<std::size_t>(largest_inline_copy / command.pattern_bytes, 1, command.count);
  for (std::size_t i = 0; i < copies; ++i) {
    seed.insert(seed.end(), plus(command.pattern, 0), plus(command.pattern, command.pattern_bytes));
  }
  cuMemcpyAsync(command.to, seed.data(), seed.size(), stream);
  const std::size_t total = command.count * command.pattern_bytes;
  for (std::size_t done = seed.size(); done < total; done *= 2) {
    cuMemcpyAsync(plus(command.to, done), command.to, std::min(done, total - done), stream);
  }
}

}  // namespace

memory_type type_of(const void* address) {
  constexpr pointer_attribute wanted = pointer_attribute::memory_type;
  memory_type type = memory_type::pageable;
  void* answer = &type;
  cuPointerGetAttributes(1, &wanted, &answer, address);
  return type;
}

std::size_t period_of(std::span<const std::byte> pattern) {
  for (std::size_t period = 1; pattern.size() % period == 0; period *= 2) {
    if (std::equal(pattern.begin() + static_cast<std::ptrdiff_t>(period), pattern.end(), pattern.begin()))
      return period;
  }
  return pattern.size();
}

void transfers::copy(const copy_command& command, stream_handle stream) {
  if (command.slices > 1) {
    copy_command plane = command;
    plane.slices = 1;
    if (command.rows == 1) {
      plane.rows = command.slices;
      plane.to_pitch.row = command.to_pitch.slice;
      plane.from_pitch.row = command.from_pitch.slice;
      return copy(plane, stream);
    }
    for (std::size_t slice = 0; slice < command.slices; ++slice) {
      plane.to = plus(command.to, slice * command.to_pitch.slice);
      plane.from = plus(command.from, slice * command.from_pitch.slice);
      copy(plane, stream);
    }
    return;
  }
  const std::size_t to_pitch = command.to_pitch.row;
  const std::size_t from_pitch = command.from_pitch.row;
  if (command.rows == 1 || (to_pitch == command.row_bytes && from_pitch == command.row_bytes)) {
    return copy_bytes(command.to, command.from, command.row_bytes * command.rows, stream);
  }
  if (std::max(to_pitch, from_pitch) <= largest_pitch) {
    const rectangle_copy rectangle{{.address = command.from, .pitch = from_pitch},
                                   {.address = command.to, .pitch = to_pitch},
                                   command.row_bytes,
                                   command.rows};
    return cuMemcpy2DAsync(&rectangle, stream);
  }
  for (std::size_t row = 0; row < command.rows; ++row) {
    copy_bytes(plus(command.to, row * to_pitch), plus(command.from, row * from_pitch), command.row_bytes,
               stream);
  }
}

void transfers::copy_bytes(void* to, const void* from, std::size_t bytes, stream_handle stream) {
  if (bytes >= smallest_staged) {
    const std::pair types(type_of(from), type_of(to));
    const bool to_device = types == std::pair(memory_type::pageable, memory_type::device);
    if (to_device || types == std::pair(memory_type::device, memory_type::pageable)) {
      // Waiting for another stream's copy could mean waiting for that stream's kernels.
      if (const std::unique_lock lock(staging_, std::try_to_lock); lock) {
        return copy_staged({to, from, bytes}, to_device, stream);
      }
    }
  }
  cuMemcpyAsync(to, from, bytes, stream);
}

void transfers::copy_staged(const copy_command& whole, bool to_device, stream_handle stream) {
  if (lanes_.empty()) {
    void* memory = nullptr;
    std::vector<lane> lanes(lane_count());
    cuMemHostAlloc(&memory, lanes.size() * 2 * chunk_bytes, 0);
    for (lane& pair : lanes) {
      for (slot& one : pair) one = {std::exchange(memory, plus(memory, chunk_bytes)), create_event(false)};
    }
    lanes_ = std::move(lanes);
  }

  // Where kernels can write ordinary host memory, an earlier one may not have finished with the source.
  if (to_device && owner_.attribute(device_attribute::pageable_memory_access) != 0)
    cuStreamSynchronize(stream);

  const std::size_t step = lanes_.size() * chunk_bytes;
  const auto size_at = [&](std::size_t offset) { return std::min(chunk_bytes, whole.row_bytes - offset); };
  const auto upload = [&](lane& slots, std::size_t offset) {
    for (; offset < whole.row_bytes; offset += step, std::swap(slots[0], slots[1])) {
      cuEventSynchronize(slots[0].copied.get());
      std::memcpy(slots[0].memory, plus(whole.from, offset), size_at(offset));
      cuMemcpyAsync(plus(whole.to, offset), slots[0].memory, size_at(offset), stream);
      cuEventRecord(slots[0].copied.get(), stream);
    }
  };
  const auto download = [&](lane& slots, std::size_t offset) {
    const auto request = [&](const slot& into, std::size_t at) {
      if (at >= whole.row_bytes) return;
      cuEventSynchronize(into.copied.get());
      cuMemcpyAsync(into.memory, plus(whole.from, at), size_at(at), stream);
      cuEventRecord(into.copied.get(), stream);
    };
    for (request(slots[0], offset); offset < whole.row_bytes; offset += step, std::swap(slots[0], slots[1])) {
      request(slots[1], offset + step);
      cuEventSynchronize(slots[0].copied.get());
      std::memcpy(plus(whole.to, offset), slots[0].memory, size_at(offset));
    }
  };
  const auto work = [&](std::size_t number) {
    owner_.enter();
    to_device ? upload(lanes_[number], number * chunk_bytes) : download(lanes_[number], number * chunk_bytes);
  };

  std::vector<std::future<void>> others;
  for (std::size_t number = 1; number < lanes_.size(); ++number)
    others.push_back(std::async(std::launch::async, work, number));
  work(0);
  for (std::future<void>& other : others) other.get();
}

void transfers::fill(const fill_command& command, stream_handle stream) {
  const std::size_t period = period_of({plus(command.pattern, 0), command.pattern_bytes});
  const std::size_t count = command.count * (command.pattern_bytes / period);
  const fill_command shortest{command.to, command.pattern, period, count};
  if (reinterpret_cast<std::uintptr_t>(command.to) % std::min(period, sizeof(std::uint64_t)) != 0) {
    return fill_by_doubling(shortest, stream);
  }
  switch (period) {
    case 1: return cuMemsetD8Async(command.to, word_at<std::uint8_t>(command.pattern), count, stream);
    case 2: return cuMemsetD16Async(command.to, word_at<std::uint16_t>(command.pattern), count, stream);
    case 4: return cuMemsetD32Async(command.to, word_at<std::uint32_t>(command.pattern), count, stream);
    case 8:
    case 16: return fill_word_pairs(shortest, stream);
    default: return fill_by_doubling(shortest, stream);
  }
}

void transfers::fill_word_pairs(const fill_command& command, stream_handle stream) {
  std::call_once(fill_kernel_loaded_, [this] {
    cuModuleGetFunction(&fill_kernel_, load_ptx(owner_, fill_ptx, "fill"), "spoke_fill");
  });
  void* to = command.to;
  std::uint64_t words = command.count * command.pattern_bytes / sizeof(std::uint64_t);
  auto even = word_at<std::uint64_t>(command.pattern);
  auto odd = word_at<std::uint64_t>(plus(command.pattern, command.pattern_bytes - sizeof even));
  void* arguments[] = {static_cast<void*>(&to), &words, &even, &odd};
  const auto blocks =
      static_cast<unsigned>(divide_up(words, std::uint64_t{fill_block_threads} * fill_words_per_thread));
  const launch_configuration configuration{{blocks, 1, 1}, {fill_block_threads, 1, 1}, 0, stream};
  cuLaunchKernelEx(&configuration, fill_kernel_, arguments, nullptr);
}

}  // namespace spoke::backend::cuda
