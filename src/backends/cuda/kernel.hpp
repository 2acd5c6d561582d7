#pragma once

#include "backends/cuda/grid.hpp"
#include "backends/cuda/trial.hpp"
#include "backends/interface/backend.hpp"

#include <functional>
#include <string>

namespace spoke::backend::cuda {

/// The local memory that a work-group may ask for.
std::uint32_t local_memory_capacity(const gpu& owner);

class kernel final : public backend::kernel {
public:
  kernel(const gpu& owner, const format::kernel_description& description, format::kernel_facts facts,
         module_handle module);

  std::size_t max_group_size() const override {
    return std::size_t{plain_.max_block_threads} * facts_.ptx.group_parts;
  }
  std::size_t private_bytes() const override { return private_bytes_; }
  const format::kernel_facts& facts() const { return facts_; }
  /// Whether the launch may take a while, and yet leave most of the GPU idle.
  bool leaves_room(const format::launch_parameters& parameters) const;

  /// `closure` is the second parameter of format/ptx_abi.hpp.
  void launch(stream_handle stream, const format::launch_parameters& parameters, const void* closure);
  /// The same for a graph: `add` gets each node, which must follow the one before.
  void describe(const format::launch_parameters& parameters, const void* closure,
                const std::function<void(const kernel_node&)>& add) const;

private:
  struct entry {
    function_handle function = nullptr;
    /// Its registers may not allow every size of block.
    std::uint32_t max_block_threads = 0;
  };

  entry find_entry(module_handle module, const std::string& name) const;
  std::optional<grid> coarse_grid(const grid& plain) const;

  const kernel_kind kind_;
  const format::kernel_facts facts_;
  const gpu_capacity capacity_;
  entry plain_;
  entry coarse_;
  int private_bytes_ = 0;
  trial trial_;
};

}  // namespace spoke::backend::cuda
