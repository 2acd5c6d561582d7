// deep_copy: the choice of where and how to copy, and the fences and events around it.
#include <kokkos/detail/copy.hpp>

#include "kokkos/errors.hpp"
#include "kokkos/instance.hpp"
#include "kokkos/memory.hpp"
#include "runtime/devices/device.hpp"
#include "support/fill.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <span>

namespace Kokkos::Impl {
namespace {

using Loop = CopyLoops::Loop;

/// Calls `work(first, last)` for a share of `count` elements on as many threads as are worth waking.
void share_out(std::size_t count, std::size_t element_bytes, const auto& work) {
  constexpr std::size_t bytes_worth_a_thread = 256 << 10;
  const int threads =
      std::clamp<std::size_t>(count * element_bytes / bytes_worth_a_thread, 1, host_concurrency());
  Threads::impl_run(threads, [&](std::size_t rank, std::size_t all) {
    work(count * rank / all, count * (rank + 1) / all);
  });
}

std::size_t size_of(const CopyOperand& operand) {
  return std::accumulate(operand.extent, operand.extent + operand.rank, std::size_t{1}, std::multiplies());
}

std::size_t span_of(const CopyOperand& operand) {
  std::size_t span = 1;
  for (unsigned r = 0; r < operand.rank; ++r) span += (operand.extent[r] - 1) * operand.stride[r];
  return span;
}

/// Joins the dimensions that follow each other without a gap on both sides.
CopyLoops plan_loops(const CopyOperand& to, const CopyOperand& from) {
  Loop all[ARRAY_LAYOUT_MAX_RANK];
  for (unsigned r = 0; r < to.rank; ++r)
    all[r] = {to.extent[r], to.stride[r], from.rank == 0 ? 0 : from.stride[r]};
  const std::span given(all, to.rank);
  std::ranges::sort(given, {}, &Loop::to_stride);

  CopyLoops shape{0, {}, 1};
  for (const Loop& loop : given) {
    if (loop.extent == 1) continue;
    Loop* const last = shape.count == 0 ? nullptr : &shape.loops[shape.count - 1];
    if (last && loop.to_stride == last->to_stride * last->extent &&
        loop.from_stride == last->from_stride * last->extent)
      last->extent *= loop.extent;
    else
      shape.loops[shape.count++] = loop;
  }
  while (shape.count < 3) shape.loops[shape.count++] = {1, 1, 1};
  for (unsigned r = 2; r < shape.count; ++r) shape.layers *= shape.loops[r].extent;
  return shape;
}

bool is_on_device(const CopyOperand& operand) {
  return operand.kind == MemoryKind::device || operand.kind == MemoryKind::shared;
}

class Copy {
public:
  Copy(const CopyOrder& order, const CopyOperand& to, const CopyOperand& from)
      : order_(order), on_(resolve(order.instance)), to_(to), from_(from), shape_(plan_loops(to, from)) {}

  void run(bool same_type, AssignElements assign) {
    const Loop& row = shape_.loops[0];
    const bool is_one_run = same_type && row.extent == size_of(to_) && row.to_stride == 1;
    if (is_one_run && from_.rank == 0 && from_.kind == MemoryKind::host)
      fill(row.extent);
    else if (is_one_run && row.from_stride == 1)
      copy_run(row.extent * to_.value_bytes);
    else if (is_on_device(to_))
      assign_on_device(assign);
    else
      assign_on_host(assign);
    if (order_.mode == CopyOrder::on_host && involves_device())
      fence(&on_, "Kokkos::deep_copy: copy with a host execution space, post copy fence");
  }

private:
  void wait_for_device() {
    if (order_.mode == CopyOrder::on_device)
      fence(&on_, "Kokkos::deep_copy: copy on the host, pre copy fence");
  }

  bool involves_device() const { return is_on_device(to_) || is_on_device(from_); }

  /// A fill takes its value at once, so a scalar need not outlive the call.
  void fill(std::size_t count) {
    if (is_on_device(to_)) return on_.run(spoke::fill_command{to_.data, from_.data, to_.value_bytes, count});
    wait_for_device();
    fill_on_host(to_.data, from_.data, to_.value_bytes, count);
  }

  void copy_run(std::size_t bytes) {
    if (to_.data == from_.data) return;
    if (involves_device() || order_.mode == CopyOrder::on_device)
      on_.run(spoke::copy_command{to_.data, from_.data, bytes});
    else
      copy_on_host(to_.data, from_.data, bytes);
  }

  void assign_on_device(AssignElements assign) {
    Lease lease(&on_);
    const void* source = from_.data;
    if (from_.kind == MemoryKind::host) {
      const std::size_t bytes = span_of(from_) * from_.value_bytes;
      void* const staged = lease.device_memory(bytes);
      if (from_.rank == 0)
        on_.run(spoke::fill_command{staged, from_.data, bytes, 1});
      else
        on_.run(spoke::copy_command{staged, from_.data, bytes});
      source = staged;
    }
    assign(&on_, to_.data, source, shape_);
  }

  void assign_on_host(AssignElements assign) {
    if (from_.kind != MemoryKind::device || on_.device.uses_host_memory()) {
      wait_for_device();
      return assign(nullptr, to_.data, from_.data, shape_);
    }
    const std::size_t bytes = span_of(from_) * from_.value_bytes;
    const std::unique_ptr<void, void (*)(void*)> staged(
        allocate(MemoryKind::host, nullptr, "Kokkos::deep_copy staging", bytes), deallocate);
    on_.run(spoke::copy_command{staged.get(), from_.data, bytes});
    fence(&on_, "Kokkos::deep_copy: copy on the host, fence after staging");
    assign(nullptr, to_.data, staged.get(), shape_);
  }

  const CopyOrder& order_;
  Instance& on_;
  const CopyOperand& to_;
  const CopyOperand& from_;
  const CopyLoops shape_;
};

}  // namespace

void copy_on_host(void* to, const void* from, std::size_t bytes) {
  share_out(bytes, 1, [&](std::size_t first, std::size_t last) {
    std::memcpy(static_cast<std::byte*>(to) + first, static_cast<const std::byte*>(from) + first,
                last - first);
  });
}

void fill_on_host(void* to, const void* pattern, std::size_t pattern_bytes, std::size_t count) {
  share_out(count, pattern_bytes, [&](std::size_t first, std::size_t last) {
    spoke::fill_with(static_cast<std::byte*>(to) + first * pattern_bytes, last - first,
                     {static_cast<const std::byte*>(pattern), pattern_bytes});
  });
}

void copy_view(const CopyOrder& order, const CopyOperand& to, const CopyOperand& from, bool same_type,
               AssignElements assign) {
  require_initialized("copy to", to.label);
  if (!std::equal(from.extent, from.extent + from.rank, to.extent) && (to.data || from.data)) {
    refuse("Kokkos::deep_copy needs equal extents, but the destination \"", to.label, "\" has ",
           spell(to.extent, to.rank), " and the source \"", from.label, "\" has ",
           spell(from.extent, from.rank), ". Copy between subviews, or resize one.");
  }
  const std::size_t size = size_of(to);
  const spoke::tools::copy_scope reported({name_of(to.kind), to.label, to.data},
                                          {name_of(from.kind), from.label, from.data}, size * to.value_bytes);
  const bool blocks = order.mode == CopyOrder::after_everything;
  if (blocks) fence_all("Kokkos::deep_copy: pre copy fence");
  if (size == 0 || !to.data || !from.data) return;
  Copy(order, to, from).run(same_type, assign);
  if (blocks) fence_all("Kokkos::deep_copy: post copy fence");
}

}  // namespace Kokkos::Impl
