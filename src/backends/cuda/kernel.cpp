#include "backends/cuda/kernel.hpp"

#include "support/arithmetic.hpp"

#include <algorithm>
#include <mutex>

namespace spoke::backend::cuda {
namespace {

/// Left out of the reported capacity, for the gaps that align local variables.
constexpr std::uint32_t local_padding_bytes = 1024;

/// A grid that is too large for one launch goes in parts.
void for_each_part(function_handle function, const grid& plan, const format::launch_parameters& parameters,
                   const void* closure, const auto& visit) {
  format::ptx_parameters header{
      parameters, {}, static_cast<std::uint32_t>(plan.local_stride / local_memory_alignment)};
  void* arguments[] = {&header, const_cast<void*>(closure)};
  kernel_node next{function, {}, {}, plan.local_bytes, arguments};
  std::ranges::copy(plan.group, next.block.begin());
  auto& first = header.first_block;
  constexpr auto& most = format::ptx_max_grid;
  const auto part = [&](unsigned axis) {
    return static_cast<unsigned>(std::min<std::uint64_t>(plan.groups[axis] - first[axis], most[axis]));
  };
  for (first[2] = 0; first[2] < plan.groups[2]; first[2] += most[2]) {
    for (first[1] = 0; first[1] < plan.groups[1]; first[1] += most[1]) {
      for (first[0] = 0; first[0] < plan.groups[0]; first[0] += most[0]) {
        next.blocks = {part(0), part(1), part(2)};
        visit(next);
      }
    }
  }
}

void launch_grid(function_handle function, bool starts_early, const grid& plan, stream_handle stream,
                 const format::launch_parameters& parameters, const void* closure) {
  static constexpr launch_attribute early{launch_attribute::start_early, {1}};
  for_each_part(function, plan, parameters, closure, [&](const kernel_node& part) {
    const launch_configuration configuration{part.blocks, part.block, part.local_bytes,
                                             stream,      &early,     starts_early ? 1U : 0U};
    cuLaunchKernelEx(&configuration, function, part.arguments, nullptr);
  });
}

/// The driver sizes the stack by itself only for code that is not recursive.
void make_room_for_recursion(std::size_t bytes) {
  static std::mutex growing;
  const std::lock_guard lock(growing);
  std::size_t present = 0;
  cuCtxGetLimit(&present, limit::stack_bytes);
  const std::size_t wanted = round_up(bytes, 1024);
  if (present < wanted) cuCtxSetLimit(limit::stack_bytes, wanted);
}

}  // namespace

std::uint32_t local_memory_capacity(const gpu& owner) {
  return owner.attribute(device_attribute::max_block_shared_bytes) - local_padding_bytes;
}

kernel::kernel(const gpu& owner, const format::kernel_description& description, format::kernel_facts facts,
               module_handle module)
    : kind_(description.kind),
      facts_(std::move(facts)),
      capacity_{owner.attribute(device_attribute::multiprocessors),
                owner.attribute(device_attribute::max_multiprocessor_threads),
                owner.attribute(device_attribute::max_block_shared_bytes), !trial::is_always_coarse()} {
  plain_ = find_entry(module, facts_.entry);
  cuFuncGetAttribute(&private_bytes_, function_attribute::private_bytes, plain_.function);
  if (facts_.recursion_bytes != 0) make_room_for_recursion(facts_.recursion_bytes + private_bytes_);
  if (facts_.ptx.coarsening > 1) coarse_ = find_entry(module, facts_.entry + format::ptx_coarse_suffix);
}

kernel::entry kernel::find_entry(module_handle module, const std::string& name) const {
  function_handle function = nullptr;
  cuModuleGetFunction(&function, module, name.c_str());
  // This only allows more than 48 KiB. What a launch asks for decides how much of the cache it takes.
  cuFuncSetAttribute(function, function_attribute::max_dynamic_shared_bytes,
                     static_cast<int>(capacity_.local_bytes));
  int threads = 0;
  cuFuncGetAttribute(&threads, function_attribute::max_block_threads, function);
  return {function, static_cast<std::uint32_t>(threads)};
}

std::optional<grid> kernel::coarse_grid(const grid& plain) const {
  const std::optional<grid> coarse = coarsen_grid(kind_, plain, facts_, capacity_);
  return coarse && coarse->group_items() <= coarse_.max_block_threads ? coarse : std::nullopt;
}

bool kernel::leaves_room(const format::launch_parameters& parameters) const {
  const auto& size = parameters.global_size;
  return facts_.has_loops && size[0] * size[1] * size[2] <= capacity_.multiprocessors * capacity_.threads / 4;
}

void kernel::describe(const format::launch_parameters& parameters, const void* closure,
                      const std::function<void(const kernel_node&)>& add) const {
  const grid plain = plan_grid(kind_, facts_, parameters, capacity_);
  const std::optional<grid> coarse = trial_.favours_coarse() ? coarse_grid(plain) : std::nullopt;
  for_each_part(coarse ? coarse_.function : plain_.function, coarse.value_or(plain), parameters, closure,
                add);
}

void kernel::launch(stream_handle stream, const format::launch_parameters& parameters, const void* closure) {
  const grid plain = plan_grid(kind_, facts_, parameters, capacity_);
  const std::optional<grid> coarse = coarse_grid(plain);
  if (!coarse) {
    return launch_grid(plain_.function, facts_.ptx.starts_early, plain, stream, parameters, closure);
  }
  const auto& size = parameters.global_size;
  trial_.run(stream, size[0] * size[1] * size[2], [&](bool is_coarse) {
    launch_grid(is_coarse ? coarse_.function : plain_.function, facts_.ptx.starts_early,
                is_coarse ? *coarse : plain, stream, parameters, closure);
  });
}

}  // namespace spoke::backend::cuda
