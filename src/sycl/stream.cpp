// Turns a stream's log into text.
#include <sycl/handler.hpp>
#include <sycl/stream.hpp>

#include "runtime/devices/device.hpp"
#include "runtime/memory/allocations.hpp"
#include "support/error.hpp"
#include "sycl/handler_extras.hpp"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstring>
#include <iomanip>
#include <map>
#include <sstream>
#include <utility>

namespace sycl {
namespace {

using detail::stream_entry;
using detail::stream_item;
using detail::stream_log;

/// What one work-item has written since its last flush.
class work_item_output {
public:
  /// Adds what the entry flushes to `flushed`.
  void take(const stream_entry& entry, std::string& flushed) {
    const std::uint64_t bits = entry.bits;
    switch (entry.kind) {
      case stream_item::text_part: string_ += characters(bits); break;
      case stream_item::text: text_ << std::exchange(string_, {}) + characters(bits); break;
      case stream_item::signed32: text_ << static_cast<std::int32_t>(bits); break;
      case stream_item::signed64: text_ << static_cast<std::int64_t>(bits); break;
      case stream_item::unsigned64: text_ << bits; break;
      case stream_item::float32: text_ << std::bit_cast<float>(static_cast<std::uint32_t>(bits)); break;
      case stream_item::float64: text_ << std::bit_cast<double>(bits); break;
      case stream_item::pointer: text_ << reinterpret_cast<const void*>(bits); break;
      case stream_item::precision: text_.precision(static_cast<int>(bits)); break;
      case stream_item::width: text_.width(static_cast<int>(bits)); break;
      case stream_item::manipulator: manipulate(static_cast<stream_manipulator>(bits), flushed); break;
    }
  }

  void flush_to(std::string& flushed) {
    flushed += text_.str();
    text_.str({});
  }

private:
  static std::string characters(std::uint64_t bits) {
    const auto packed = std::bit_cast<std::array<char, 8>>(bits);
    return {packed.data(), strnlen(packed.data(), packed.size())};
  }

  void manipulate(stream_manipulator manipulator, std::string& flushed) {
    // In the order of the enumeration.
    static constexpr std::ios_base& (*settings[])(std::ios_base&) = {
        nullptr,         std::dec,       std::hex,         std::oct, std::noshowbase,
        std::showbase,   std::noshowpos, std::showpos,     nullptr,  std::fixed,
        std::scientific, std::hexfloat,  std::defaultfloat};
    if (manipulator == endl) text_.put('\n');
    if (const auto setting = settings[static_cast<int>(manipulator)]) {
      text_ << setting;
    } else {
      flush_to(flushed);
    }
  }

  std::ostringstream text_;
  std::string string_;
};

void print(stream_log& log, std::size_t declared_size) {
  std::map<std::uint64_t, work_item_output> outputs;
  std::string flushed;
  for (const stream_entry& entry : std::span(log.entries(), std::min(log.count, log.capacity))) {
    outputs[entry.work_item].take(entry, flushed);
  }
  for (auto& [work_item, output] : outputs) output.flush_to(flushed);
  std::fwrite(flushed.data(), 1, flushed.size(), stdout);
  std::fflush(stdout);
  if (log.count > log.capacity) {
    spoke::warn(spoke::concat(
        "a sycl::stream of ", declared_size,
        " bytes was too small, and some of its output is missing; give it a larger totalBufferSize"));
  }
  // A graph may run the kernel again.
  log.count = 0;
}

}  // namespace

stream::stream(std::size_t total_buffer_size, std::size_t work_item_buffer_size, handler& group,
               const property_list&)
    : size_(total_buffer_size), work_item_size_(work_item_buffer_size) {
  // At worst each character is an entry, with a manipulator before it. Pages that no entry reaches cost
  // nothing.
  const auto capacity = static_cast<std::uint32_t>(2 * std::min<std::size_t>(size_, 1 << 23) + 64);
  const std::size_t bytes = sizeof(stream_log) + capacity * sizeof(stream_entry);
  spoke::device& target = detail::backdoor::impl(group).target_device();
  void* const memory = spoke::try_allocate(target, usm::alloc::shared, bytes, alignof(stream_log), nullptr);
  if (!memory)
    spoke::fail(errc::memory_allocation, target.title(), " has no room for a sycl::stream of ", size_,
                " bytes. Give it a smaller totalBufferSize.");
  const std::shared_ptr<stream_log> log(new (memory) stream_log{capacity, 0}, spoke::deallocate);
  impl_ = log.get();
  detail::extras_of(group).afterwards.emplace_back([log, size = size_] { print(*log, size); });
}

}  // namespace sycl
