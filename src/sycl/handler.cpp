// Command groups, and how they reach the accessors that a closure captures.
#include <sycl/detail/buffer_view.hpp>
#include <sycl/handler.hpp>
#include <sycl/local_accessor.hpp>

#include "runtime/error.hpp"

#include <algorithm>
#include <atomic>
#include <optional>
#include <utility>

namespace sycl {

using detail::backdoor;

namespace {

[[gnu::tls_model("initial-exec")]] thread_local spoke::command_group* capturing = nullptr;

/// A region as runs of contiguous bytes, which are as long as they can be.
struct runs {
  std::byte* first;
  std::size_t bytes;
  std::size_t rows;
  std::size_t slices;
  spoke::copy_command::pitches pitch;

  explicit runs(const detail::copy_region& region)
      : first(static_cast<std::byte*>(const_cast<void*>(region.first))),
        bytes(region.extent.sizes[2] * region.element_bytes),
        rows(region.extent.sizes[1]),
        slices(region.extent.sizes[0]) {
    pitch.row = region.whole.sizes[2] * region.element_bytes;
    pitch.slice = region.whole.sizes[1] * pitch.row;
    for (int merges = 0; merges < 2 && (rows == 1 || pitch.row == bytes); ++merges) {
      bytes *= std::exchange(rows, std::exchange(slices, 1));
      pitch = {pitch.slice, pitch.slice * rows};
    }
  }

  std::size_t total() const { return bytes * rows * slices; }
  bool is_contiguous() const { return rows * slices == 1; }
  /// The address of the byte that comes `offset` bytes into the region.
  std::byte* at(std::size_t offset) const {
    const std::size_t run = offset / bytes;
    return first + run / rows * pitch.slice + run % rows * pitch.row + offset % bytes;
  }
};

/// The pitches with which `side` can be walked in the shape of `shape`, if there are any.
std::optional<spoke::copy_command::pitches> pitches_for(const runs& side, const runs& shape) {
  if (side.is_contiguous()) return spoke::copy_command::pitches{shape.bytes, shape.bytes * shape.rows};
  if (side.bytes == shape.bytes && side.rows == shape.rows) return side.pitch;
  return std::nullopt;
}

}  // namespace

detail::capture_scope::capture_scope(spoke::command_group& group) noexcept { capturing = &group; }
detail::capture_scope::~capture_scope() { capturing = nullptr; }

void detail::bound_access::rebind() {
  if (capturing && access) address = capturing->address_of(*access);
}

detail::local_reservation::local_reservation(handler& group, const box& extent, std::size_t element_bytes,
                                             std::size_t alignment)
    : offset(backdoor::impl(group).reserve_local(byte_count(extent, element_bytes), alignment)) {
  static std::atomic<std::uint32_t> count{0};
  serial = count.fetch_add(2, std::memory_order_relaxed) | 1;
}

void detail::local_reservation::note_copy() const noexcept {
  if (capturing && serial != 0) capturing->note_local_memory_use();
}

void handler::depends_on(const event& earlier) {
  if (spoke::event* const progress = backdoor::impl_pointer(earlier)) group_.depend_on(*progress);
}

void handler::depends_on(const std::vector<event>& earlier) {
  for (const event& one : earlier) depends_on(one);
}

void* handler::require_access(spoke::buffer_access* access) {
  return access ? group_.require(*access) : nullptr;
}

void handler::copy_between(const detail::copy_region& from_region, const detail::copy_region& to_region) {
  const runs from(from_region);
  const runs to(to_region);
  if (from.total() > to.total()) {
    spoke::fail(errc::invalid, "Cannot copy ", from.total(), " bytes to an accessor of ", to.total(),
                " bytes.");
  }
  const runs& shape = from.is_contiguous() && from.total() == to.total() ? to : from;
  const auto from_pitch = pitches_for(from, shape);
  const auto to_pitch = pitches_for(to, shape);
  if (from.total() == 0 || (from_pitch && to_pitch)) {
    const spoke::copy_command::pitches none;
    return group_.set_copy({to.first, from.first, shape.bytes, shape.rows, shape.slices,
                            to_pitch.value_or(none), from_pitch.value_or(none)});
  }
  // The two sides break into runs at different places.
  std::vector<spoke::copy_command> pieces;
  for (std::size_t done = 0; done < from.total(); done += pieces.back().row_bytes) {
    pieces.push_back(
        {to.at(done), from.at(done), std::min(from.bytes - done % from.bytes, to.bytes - done % to.bytes)});
  }
  group_.set_copy({});
  group_.add_copies(std::move(pieces));
}

void handler::fill_region(const detail::copy_region& region, const void* pattern) {
  const runs to(region);
  // One run is filled, and then copied to the others.
  std::vector<spoke::copy_command> others;
  for (std::size_t done = to.bytes; done < to.total(); done += to.bytes)
    others.push_back({to.at(done), to.first, to.bytes});
  group_.set_fill(
      {to.first, pattern, region.element_bytes, std::min(to.bytes, to.total()) / region.element_bytes});
  group_.add_copies(std::move(others));
}

event handler::submit() {
  spoke::ref<spoke::event> progress = group_.submit();
  if (keep_alive_) {
    spoke::command_group release(queue_);
    release.depend_on(*progress);
    release.set_host_task([held = std::move(keep_alive_)] {});
    release.submit();
  }
  return backdoor::make<event>(std::move(progress));
}

}  // namespace sycl
