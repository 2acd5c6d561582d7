#pragma once

#include "backends/cuda/gpu.hpp"
#include "runtime/backend.hpp"

#include <string>

namespace spoke::backend::cuda {

/// Has the driver compile PTX for the GPU that the thread has entered. `name` is for messages.
function_handle load_ptx(const char* ptx, const char* entry, const std::string& name);

/// The local memory that a work-group may ask for.
std::uint32_t local_memory_capacity(const gpu& owner);

class kernel final : public backend::kernel {
public:
  kernel(const gpu& owner, const format::kernel_description& description,
         const format::kernel_binary& binary);

  std::size_t max_group_size() const override { return max_group_size_; }
  const format::kernel_facts& facts() const { return facts_; }

  /// `closure` is the second parameter of format/ptx_abi.hpp.
  void launch(stream_handle stream, const format::launch_parameters& parameters, const void* closure) const;

private:
  const kernel_kind kind_;
  const format::kernel_facts facts_;
  const std::uint64_t resident_threads_;
  function_handle function_;
  int max_group_size_ = 0;
};

}  // namespace spoke::backend::cuda
