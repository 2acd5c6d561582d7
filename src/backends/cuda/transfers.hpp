#pragma once

#include <spoke/command.hpp>

#include "backends/cuda/gpu.hpp"

#include <array>
#include <mutex>
#include <span>
#include <vector>

namespace spoke::backend::cuda {

memory_type type_of(const void* address);

/// The shortest power of two of bytes that the pattern repeats, or else its size.
std::size_t period_of(std::span<const std::byte> pattern);

/// The copies and fills of one GPU. Any thread that has entered it may call.
class transfers {
public:
  explicit transfers(const gpu& owner) : owner_(owner) {}

  /// Like the driver's own copies, it has finished with ordinary host memory when it returns.
  void copy(const copy_command& command, stream_handle stream);
  void fill(const fill_command& command, stream_handle stream);

private:
  /// Pinned memory on the way between the device and ordinary host memory, and the last copy that used it.
  struct slot {
    void* memory = nullptr;
    owned_event copied;
  };
  /// One thread's two slots: it works on one while the bus works on the other.
  using lane = std::array<slot, 2>;

  void copy_bytes(void* to, const void* from, std::size_t bytes, stream_handle stream);
  void copy_staged(const copy_command& whole, bool to_device, stream_handle stream);
  void fill_word_pairs(const fill_command& command, stream_handle stream);

  const gpu& owner_;
  std::mutex staging_;
  std::vector<lane> lanes_;
  std::once_flag fill_kernel_loaded_;
  function_handle fill_kernel_ = nullptr;
};

}  // namespace spoke::backend::cuda
