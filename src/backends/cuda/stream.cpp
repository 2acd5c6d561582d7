#include "backends/cuda/stream.hpp"

#include "backends/cuda/kernel.hpp"
#include "backends/interface/closure.hpp"

namespace spoke::backend::cuda {
namespace {

std::size_t memory_bytes_of(const gpu& owner) {
  std::size_t bytes = 0;
  cuDeviceTotalMem(&bytes, owner.handle());
  return bytes;
}

}  // namespace

resources::resources(int ordinal) : owner(ordinal), memory_bytes(memory_bytes_of(owner)) {}

stream_handle stream::handle() const {
  shared_.owner.enter();
  return handle_;
}

void stream::run(const launch& request) {
  auto& code = static_cast<kernel&>(request.kernel);
  const stream_handle self = handle();
  place_managed_memory(code.facts(), request.closure);
  if (request.closure.size() <= format::ptx_max_closure_bytes) {
    return code.launch(self, request.parameters, request.closure.data());
  }
  void* const address = spill(request.closure);
  code.launch(self, request.parameters, static_cast<const void*>(&address));
}

void stream::place_managed_memory(const format::kernel_facts& facts, std::span<const std::byte> closure) {
  const auto pointer_at = [&](std::uint32_t offset) {
    return reinterpret_cast<const void*>(read_field(closure, {offset, sizeof(void*)}));
  };
  for (const std::uint32_t offset : facts.ptx.result_offsets)
    shared_.memory.expect_result_at(pointer_at(offset));
  migration& managed = shared_.memory.large_managed();
  if (!managed.may_have_work()) [[likely]]
    return;
  for (const format::closure_field& pointer : facts.pointers) {
    for (const prefetch_command& part : managed.take_parts_to_move(pointer_at(pointer.offset))) run(part);
  }
}

void* stream::spill(std::span<const std::byte> closure) {
  if (closure.size() > spilled_capacity_) {
    void* larger = nullptr;
    cuMemAlloc(&larger, closure.size());
    // The driver lets the kernels that use the old memory finish before it frees it.
    spilled_.reset(larger);
    spilled_capacity_ = closure.size();
  }
  cuMemcpyAsync(spilled_.get(), closure.data(), closure.size(), handle());
  return spilled_.get();
}

void stream::run(const copy_command& copy) { shared_.mover.copy(copy, handle()); }

void stream::run(const fill_command& fill) { shared_.mover.fill(fill, handle()); }

void stream::run(const prefetch_command& prefetch) {
  // It is only a hint, and the driver refuses it for memory that is not managed.
  cuMemPrefetchAsync.unchecked(prefetch.address, prefetch.bytes, shared_.owner.handle(), handle());
}

std::unique_ptr<backend::marker> stream::record(bool timed) {
  const stream_handle self = handle();
  // Timed markers come in pairs around a command, and its duration is exact if both have one origin.
  if (timed && timed_markers_++ % 2 == 0) origin_ = shared_.clock.recent_origin();
  return std::make_unique<marker>(shared_.owner, self, timed ? origin_ : nullptr);
}

void stream::follow(backend::marker& point) {
  cuStreamWaitEvent(handle(), static_cast<marker&>(point).event(), 0);
}

void stream::synchronize() { cuStreamSynchronize(handle()); }

}  // namespace spoke::backend::cuda
