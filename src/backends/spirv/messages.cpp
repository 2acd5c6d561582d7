#include "backends/spirv/messages.hpp"

#include "support/error.hpp"

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace spoke::backend::spirv {
namespace {

using format::message_header;
using format::message_ring;

template <typename T>
T* allocate_zeroed(backend::device& owner, sycl::usm::alloc kind) {
  void* const memory = owner.allocate(kind, sizeof(T), alignof(T));
  if (!memory)
    fail(sycl::errc::memory_allocation, "Cannot allocate ", sizeof(T), " bytes for kernels' messages.");
  return new (memory) T{};
}

/// A message's words are laid out as the host lays out the arguments that find no register.
void print_message(message_header& message) {
  auto* const words = reinterpret_cast<const char**>(&message + 1);
  std::va_list arguments{};
#ifdef __aarch64__
  arguments.__stack = static_cast<void*>(words + 1);
#else
  constexpr unsigned integer_registers_end = 48;
  constexpr unsigned all_registers_end = 176;
  arguments->gp_offset = integer_registers_end;
  arguments->fp_offset = all_registers_end;
  arguments->overflow_arg_area = static_cast<void*>(words + 1);
#endif
  std::vfprintf(message.is_failure ? stderr : stdout, words[0], arguments);
}

[[noreturn]] void end_program() {
  std::fflush(stdout);
  std::abort();
}

}  // namespace

message_ring& messages::ring(backend::device& owner) {
  const std::lock_guard lock(mutex_);
  if (!ring_) {
    auto* const made = allocate_zeroed<message_ring>(owner, sycl::usm::alloc::host);
    made->reserved = allocate_zeroed<std::uint64_t>(owner, sycl::usm::alloc::shared);
    ring_ = made;
  }
  return *ring_;
}

void messages::print(message_ring& posted) {
  const std::lock_guard lock(mutex_);
  const bool failed = std::atomic_ref(posted.failed).load(std::memory_order_acquire) != 0;
  for (;;) {
    auto* const next =
        reinterpret_cast<message_header*>(posted.bytes + posted.consumed % message_ring::capacity);
    const std::uint32_t bytes = std::atomic_ref(next->bytes).load(std::memory_order_acquire);
    if (bytes == 0) break;
    print_message(*next);
    if (next->is_failure) end_program();
    std::memset(next, 0, bytes);
    std::atomic_ref(posted.consumed).fetch_add(bytes, std::memory_order_release);
  }
  if (std::atomic_ref overflowed(posted.overflowed); overflowed != 0) {
    overflowed = 0;
    warn(concat("kernels printed more than ", message_ring::capacity >> 20,
                " MiB between two waits, and the rest is lost; print less, or wait more often"));
  }
  if (!failed) return;
  warn("a kernel failed an assertion or called abort, and its message found no room");
  end_program();
}

}  // namespace spoke::backend::spirv
