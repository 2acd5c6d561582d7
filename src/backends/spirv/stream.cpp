#include "backends/spirv/stream.hpp"

#include "backends/spirv/device.hpp"
#include "support/arithmetic.hpp"
#include "support/error.hpp"

#include <bit>
#include <cstring>

namespace spoke::backend::spirv {

void channel::run(const launch& request) {
  auto& code = static_cast<kernel&>(request.kernel);
  const format::spirv_facts& layout = code.facts.spirv;
  const std::span<const std::byte> following =
      layout.closure_follows ? request.closure : std::span<const std::byte>();
  const std::shared_ptr<void> spilled = layout.closure_follows ? nullptr : stage(request.closure);
  const format::spirv_parameters head{request.parameters, spilled.get(),
                                      layout.posts_messages ? &owner_.posted.ring(owner_) : nullptr,
                                      layout.text.data()};
  std::byte parameters[device::most_parameter_bytes];
  std::memcpy(parameters, &head, sizeof head);
  std::ranges::copy(following, parameters + sizeof head);

  // Drivers refuse local memory of no size.
  const std::size_t local_bytes =
      std::max<std::size_t>(code.facts.static_local_bytes + request.parameters.dynamic_local_bytes, 1);
  {
    const std::lock_guard lock(code.launching);
    start(code, plan_grid(code.kind, layout, request.parameters, code.limits),
          {parameters, round_up(sizeof head + following.size(), sizeof(std::uint64_t))},
          layout.has_local_memory ? local_bytes : 0);
  }
  if (spilled) keep_while_busy(spilled);
}

void channel::run(const copy_command& command) {
  if (command.rows > 1 && command.to != command.from) return copy_rows(command);
  channel::copy_rows(command);
}

void channel::copy_rows(const copy_command& command) {
  for (std::size_t row = 0; row < command.rows * command.slices; ++row) {
    const auto [to, from] = row_of(command, row);
    if (to != from) copy(to, from, command.row_bytes);
  }
}

void channel::run(const fill_command& command) {
  const std::span pattern(static_cast<const std::byte*>(command.pattern), command.pattern_bytes);
  const std::size_t bytes = pattern.size() * command.count;
  // PoCL crashes if it is asked to fill host memory that it did not allocate, such as a buffer's.
  if ((!owner_.uses_host_memory() || owner_.has_allocated(command.to)) &&
      std::has_single_bit(pattern.size()) && pattern.size() <= owner_.longest_pattern &&
      reinterpret_cast<std::uintptr_t>(command.to) % pattern.size() == 0) {
    return fill(command.to, pattern, bytes);
  }
  // Each copy doubles what has been written.
  const std::shared_ptr<void> first = stage(pattern);
  copy(command.to, first.get(), pattern.size());
  keep_while_busy(first);
  for (std::size_t done = pattern.size(); done < bytes; done *= 2) {
    copy(static_cast<std::byte*>(command.to) + done, command.to, std::min(done, bytes - done));
  }
}

void channel::synchronize() {
  finish();
  owner_.posted.print();
  release_kept();
}

bool channel::has_drained() {
  if (!last_) last_ = record(false);
  return last_->reached();
}

std::shared_ptr<void> channel::stage(std::span<const std::byte> bytes) {
  void* const memory = owner_.allocate(sycl::usm::alloc::host, bytes.size(), alignof(std::max_align_t));
  if (!memory)
    fail(sycl::errc::memory_allocation, "Cannot allocate ", bytes.size(), " bytes for a command's data.");
  std::memcpy(memory, bytes.data(), bytes.size());
  return {memory, [&owner = owner_, size = bytes.size()](void* address) {
            report_failure_of("releasing a command's data",
                              [&] { owner.deallocate(sycl::usm::alloc::host, address, size); });
          }};
}

void channel::keep_while_busy(std::shared_ptr<const void> needed) {
  release_kept();
  std::unique_ptr<marker> until = record(false);
  const std::lock_guard lock(keeping_);
  kept_.emplace_back(std::move(until), std::move(needed));
}

void channel::release_kept() {
  const std::lock_guard lock(keeping_);
  while (!kept_.empty() && kept_.front().first->reached()) kept_.pop_front();
}

}  // namespace spoke::backend::spirv
