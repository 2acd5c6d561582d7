// Command groups, and how they reach the accessors that a closure captures.
#include <sycl/detail/buffer_view.hpp>
#include <sycl/handler.hpp>
#include <sycl/local_accessor.hpp>

#include "runtime/commands/queue.hpp"
#include "runtime/kernels/kernel.hpp"
#include "runtime/submission/device_variables.hpp"
#include "support/error.hpp"
#include "support/immortal.hpp"
#include "sycl/bundle.hpp"
#include "sycl/handler_extras.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <mutex>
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
    // Rows with no gap between them form one longer row. Each slice is then a row, and those may merge in
    // turn.
    for (int merges = 0; merges < 2 && (rows == 1 || pitch.row == bytes); ++merges) {
      bytes *= rows;
      rows = slices;
      slices = 1;
      pitch.row = pitch.slice;
      pitch.slice = pitch.row * rows;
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

/// A copy has one set of extents for both its sides. These are the pitches that take `side` through the rows
/// and slices of `other`, if there are any.
std::optional<spoke::copy_command::pitches> pitches_for(const runs& side, const runs& other) {
  if (side.is_contiguous()) return spoke::copy_command::pitches{other.bytes, other.bytes * other.rows};
  if (side.bytes == other.bytes && side.rows == other.rows) return side.pitch;
  return std::nullopt;
}

[[noreturn]] void refuse_constants_with_bundle() {
  spoke::fail(errc::invalid,
              "A command group that uses a kernel bundle has no specialization constants of its own. Set "
              "them in the input bundle, and build that.");
}

spoke::constant_values& own_constants(handler& group) {
  detail::handler_extras& extras = detail::extras_of(group);
  if (extras.bundle) refuse_constants_with_bundle();
  return extras.constants;
}

void check_kernel_is_in(const spoke::bundle& bundle, const spoke::command_group& group) {
  const spoke::kernel* const source = group.kernel_to_run();
  if (!source) return;
  const auto is_source = [&](const kernel_id& id) { return backdoor::identity(id) == source->anchor(); };
  const auto target = backdoor::make<device>(group.target_device());
  if (std::ranges::any_of(bundle.kernels, is_source) && std::ranges::count(bundle.devices, target) != 0)
    return;
  spoke::fail(errc::kernel_not_supported, "The command group's kernel bundle does not hold kernel '",
              source->name(), "' for ", group.target_device().title(), ". Pass both to get_kernel_bundle.");
}

/// A program that returns from main without waiting still expects the output of its streams.
void finish_before_exit(const spoke::ref<spoke::event>& progress) {
  struct unfinished {
    std::mutex mutex;
    std::vector<spoke::ref<spoke::event>> events;

    static void wait() {
      auto& all = spoke::immortal<unfinished>();
      std::unique_lock lock(all.mutex);
      const auto events = std::move(all.events);
      lock.unlock();
      for (const auto& event : events) {
        if (!event->is_known_complete()) event->wait({"sycl::stream: print at exit"});
      }
    }
  };
  [[maybe_unused]] static const int registered = std::atexit(unfinished::wait);
  auto& all = spoke::immortal<unfinished>();
  const std::lock_guard lock(all.mutex);
  std::erase_if(all.events, [](const auto& event) { return event->is_known_complete(); });
  all.events.push_back(progress);
}

spoke::ref<spoke::event> submit_with_extras(spoke::command_group& group, detail::handler_extras& extras) {
  if (extras.bundle) check_kernel_is_in(backdoor::impl(*extras.bundle), group);
  group.set_constants(extras.bundle ? backdoor::impl(*extras.bundle).constants : extras.constants);
  if (extras.afterwards.empty()) return group.submit();

  group.set_sequel([tasks = std::move(extras.afterwards)]() mutable {
    for (const auto& task : std::exchange(tasks, {})) task();
  });
  spoke::ref<spoke::event> whole = group.submit();
  if (!whole->node()) finish_before_exit(whole);
  return whole;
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
                " bytes. Give the source accessor a range that fits.");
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

detail::handler_extras& detail::extras_of(handler& group) {
  if (!group.extras_) group.extras_ = new handler_extras;
  return *group.extras_;
}

void handler::discard_extras() noexcept { delete extras_; }

void handler::keep_alive(std::shared_ptr<const void> memory) {
  detail::extras_of(*this).afterwards.emplace_back([held = std::move(memory)] {});
}

void handler::use_kernel_bundle(const detail::executable_bundle& bundle) {
  detail::handler_extras& extras = detail::extras_of(*this);
  if (!extras.constants.empty()) refuse_constants_with_bundle();
  if (&backdoor::impl(bundle.get_context()) != queue_.line().owner.get()) {
    spoke::fail(errc::invalid,
                "The kernel bundle belongs to another context. Get it for queue::get_context().");
  }
  extras.bundle = bundle;
}

void handler::set_constant(const void* id, const void* value, std::size_t bytes) {
  own_constants(*this).set(id, value, bytes);
}

const void* handler::find_constant(const void* id) { return own_constants(*this).find(id).data(); }

void* handler::part_of_variable(const void* variable, std::size_t variable_bytes, std::size_t value_bytes,
                                std::size_t offset, std::size_t bytes) {
  if (bytes > value_bytes || offset > value_bytes - bytes) {
    spoke::fail(errc::invalid, "Cannot copy ", bytes, " bytes at offset ", offset, " of a device_global of ",
                value_bytes, " bytes.");
  }
  return spoke::device_copy_of(variable, variable_bytes, group_.target_device()) + offset;
}

event handler::submit() {
  return backdoor::make<event>(extras_ ? submit_with_extras(group_, *extras_) : group_.submit());
}

}  // namespace sycl
