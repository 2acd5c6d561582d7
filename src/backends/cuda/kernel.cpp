#include "backends/cuda/kernel.hpp"

#include "backends/cuda/grid.hpp"
#include "runtime/error.hpp"

#include <algorithm>
#include <cstring>

namespace spoke::backend::cuda {
namespace {

/// Left out of the reported capacity, for the gaps that align local variables.
constexpr std::uint32_t local_padding_bytes = 1024;

}  // namespace

function_handle load_ptx(const char* ptx, const char* entry, const std::string& name) {
  char log[4096] = {};
  const jit_option options[] = {jit_option::error_log, jit_option::error_log_bytes,
                                jit_option::line_information};
  const std::uintptr_t has_lines = std::strstr(ptx, "\t.loc\t") != nullptr;
  void* values[] = {log, reinterpret_cast<void*>(sizeof log - 1), reinterpret_cast<void*>(has_lines)};
  module_handle module = nullptr;
  const status result = cuModuleLoadDataEx.unchecked(&module, ptx, std::size(options), options, values);
  if (result != status::success && log[0] != '\0') {
    fail(sycl::errc::build, "NVIDIA's driver cannot compile kernel '", name,
         "'. cuModuleLoadDataEx failed with code ", static_cast<int>(result), ":\n", log);
  }
  cuModuleLoadDataEx.check(result);
  function_handle function = nullptr;
  cuModuleGetFunction(&function, module, entry);
  return function;
}

std::uint32_t local_memory_capacity(const gpu& owner) {
  return owner.attribute(device_attribute::max_block_shared_bytes) - local_padding_bytes;
}

kernel::kernel(const gpu& owner, const format::kernel_description& description,
               const format::kernel_binary& binary)
    : kind_(description.kind),
      facts_(binary.facts),
      resident_threads_(std::uint64_t{owner.attribute(device_attribute::multiprocessors)} *
                        owner.attribute(device_attribute::max_multiprocessor_threads)),
      function_(load_ptx(binary.code.c_str(), facts_.entry.c_str(), description.name)) {
  cuFuncGetAttribute(&max_group_size_, function_attribute::max_block_threads, function_);
  // This only allows more than 48 KiB. What a launch asks for decides how much of the cache it takes.
  cuFuncSetAttribute(function_, function_attribute::max_dynamic_shared_bytes,
                     static_cast<int>(local_memory_capacity(owner) + local_padding_bytes));
}

void kernel::launch(stream_handle stream, const format::launch_parameters& parameters,
                    const void* closure) const {
  const grid plan = plan_grid(kind_, facts_, parameters, resident_threads_);
  format::ptx_parameters header{parameters, {}, plan.items_per_thread};
  void* arguments[] = {&header, const_cast<void*>(closure)};
  const auto local_bytes = static_cast<unsigned>(facts_.static_local_bytes + parameters.dynamic_local_bytes);

  auto& first = header.first_block;
  constexpr auto& most = format::ptx_max_grid;
  const auto part = [&](unsigned axis) {
    return static_cast<unsigned>(std::min<std::uint64_t>(plan.blocks[axis] - first[axis], most[axis]));
  };
  for (first[2] = 0; first[2] < plan.blocks[2]; first[2] += most[2]) {
    for (first[1] = 0; first[1] < plan.blocks[1]; first[1] += most[1]) {
      for (first[0] = 0; first[0] < plan.blocks[0]; first[0] += most[0]) {
        cuLaunchKernel(function_, part(0), part(1), part(2), plan.block[0], plan.block[1], plan.block[2],
                       local_bytes, stream, arguments, nullptr);
      }
    }
  }
}

}  // namespace spoke::backend::cuda
