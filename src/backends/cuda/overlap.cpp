#include "backends/cuda/overlap.hpp"

#include "backends/cuda/kernel.hpp"
#include "backends/cuda/reach.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>

namespace spoke::backend::cuda {
namespace {

/// The driver has eight connections to a GPU, which all streams share.
constexpr std::size_t lane_count = 8;

/// Parting from a lane and meeting it again takes some microseconds.
constexpr std::size_t smallest_overlapped_copy = 1 << 20;

/// After so many commands that could not overlap, only two neighbours in each period are examined.
constexpr unsigned patience = 32;
constexpr unsigned examination_period = 32;

// Whether a command is likely to take a while, and to leave most of the GPU idle meanwhile.

bool leaves_room(const launch& request) {
  return static_cast<const kernel&>(request.kernel).leaves_room(request.parameters);
}
bool leaves_room(const copy_command& copy) {
  return copy.row_bytes * copy.rows * copy.slices >= smallest_overlapped_copy;
}
bool leaves_room(const prefetch_command& prefetch) { return prefetch.bytes >= smallest_overlapped_copy; }
bool leaves_room(const fill_command& /*fill*/) { return false; }

/// One of the driver's streams. Positions count the commands of all lanes, from 1.
struct lane {
  /// Made before `last_position` first changes.
  std::unique_ptr<backend::stream> stream;
  std::atomic<std::uint64_t> last_position{0};
  std::atomic<std::uint64_t> finished{0};

  /// Its unfinished commands: those that `mark` follows, the last one, and the rest.
  reach marked, last, unmarked;
  std::unique_ptr<backend::marker> mark;
  std::uint64_t mark_position = 0;
  bool last_leaves_room = false;
  /// For each lane, how far this one has been told to wait for it.
  std::array<std::uint64_t, lane_count> follows{};

  bool is_busy() const { return finished.load() < last_position.load(); }
};

class overlapping_stream final : public backend::stream {
public:
  explicit overlapping_stream(backend::device& owner) : owner_(owner) {
    lanes_[0].stream = owner.create_stream();
  }

  void run(const launch& request) override { place(request); }
  void run(const copy_command& copy) override { place(copy); }
  void run(const fill_command& fill) override { place(fill); }
  void run(const prefetch_command& prefetch) override { place(prefetch); }

  std::unique_ptr<backend::marker> record(bool timed) override {
    const std::lock_guard lock(adding_);
    const auto is_behind_latest = [&](const lane& one) {
      return !one.is_busy() || has_followed(*latest_, one, one.last_position);
    };
    if (std::ranges::all_of(lanes_, is_behind_latest)) return latest_->stream->record(timed);
    // A stream of its own waits for them all, so that later commands need not.
    if (!meeting_) meeting_ = owner_.create_stream();
    for (lane& one : lanes_) {
      if (one.is_busy()) meeting_->follow(mark_end_of(one));
    }
    return meeting_->record(timed);
  }

  void follow(backend::marker& point) override {
    const std::lock_guard lock(adding_);
    enter(*latest_, reach::everything(), false, [&] { latest_->stream->follow(point); });
  }

  void synchronize() override {
    std::array<std::uint64_t, lane_count> ends{};
    std::ranges::transform(lanes_, ends.begin(), [](const lane& one) { return one.last_position.load(); });
    const bool is_shared = is_shared_.load();
    for (std::size_t index = 0; index < lane_count; ++index) {
      lane& one = lanes_[index];
      if (one.finished.load() >= ends[index] && !(is_shared && index == 0)) continue;
      one.stream->synchronize();
      // Another thread may have stored a later position, and losing that only costs a wait.
      one.finished = ends[index];
    }
  }

  /// Whoever has the handle may add to it at any time, so from now on it is the only lane.
  native_handle native() override {
    if (!is_shared_.load()) {
      const std::lock_guard lock(adding_);
      enter(lanes_[0], reach::everything(), false, [] {});
      is_shared_ = true;
    }
    return lanes_[0].stream->native();
  }

private:
  template <typename Command>
  void place(const Command& command) {
    const std::lock_guard lock(adding_);
    const bool is_examined = !is_shared_ && (in_a_row_ < patience || in_a_row_ % examination_period < 2);
    reach touched = is_examined ? reach(command) : reach::everything();
    const bool has_room = leaves_room(command);
    lane& chosen = is_examined ? choose(touched, has_room) : *latest_;
    in_a_row_ = &chosen == latest_ ? in_a_row_ + 1 : 0;
    enter(chosen, std::move(touched), has_room, [&] { chosen.stream->run(command); });
  }

  lane& choose(const reach& touched, bool has_room) {
    // It must wait for that command anyway.
    const auto is_awaited = [&](const lane& one) {
      return one.is_busy() && touched.conflicts_with(one.last);
    };
    if (is_awaited(*latest_)) return *latest_;
    if (const auto found = std::ranges::find_if(lanes_, is_awaited); found != lanes_.end()) return *found;
    if (!latest_->is_busy() || !(has_room || latest_->last_leaves_room)) return *latest_;
    return *std::ranges::min_element(
        lanes_, {}, [](const lane& one) { return one.is_busy() ? one.last_position.load() : 0; });
  }

  /// Calls `add` once the lane is behind every command that conflicts with `touched`.
  void enter(lane& chosen, reach touched, bool has_room, const auto& add) {
    if (!chosen.stream) chosen.stream = owner_.create_stream();
    for (lane& other : lanes_) {
      if (&other != &chosen && other.is_busy()) keep_behind(chosen, other, touched);
    }
    if (!chosen.is_busy()) chosen.marked = chosen.unmarked = chosen.last = {};
    if (chosen.mark_position != chosen.last_position) chosen.unmarked.take(chosen.last);
    chosen.last = std::move(touched);
    chosen.last_leaves_room = has_room;
    latest_ = &chosen;
    // The position counts only once the driver has the command, or has refused a part of it.
    const struct counted_at_end {
      lane& one;
      std::uint64_t position;
      ~counted_at_end() { one.last_position = position; }
    } counted{chosen, ++positions_};
    add();
  }

  void keep_behind(lane& later, lane& earlier, const reach& touched) {
    if (has_followed(later, earlier, earlier.last_position)) return;
    if (touched.conflicts_with(earlier.last) || touched.conflicts_with(earlier.unmarked)) {
      mark_end_of(earlier);
    } else if (!touched.conflicts_with(earlier.marked) ||
               has_followed(later, earlier, earlier.mark_position)) {
      return;
    }
    later.stream->follow(*earlier.mark);
    later.follows[&earlier - lanes_.data()] = earlier.mark_position;
  }

  bool has_followed(const lane& later, const lane& earlier, std::uint64_t position) const {
    return &later == &earlier || later.follows[&earlier - lanes_.data()] >= position;
  }

  /// The last command stays known as such, for choosing a lane.
  static backend::marker& mark_end_of(lane& one) {
    if (one.mark_position != one.last_position) {
      one.mark = one.stream->record(false);
      one.mark_position = one.last_position;
      reach last = one.last;
      one.marked.take(one.unmarked);
      one.marked.take(last);
    }
    return *one.mark;
  }

  backend::device& owner_;
  std::atomic<bool> is_shared_{false};

  /// `native` may be called while another thread adds. `synchronize` does without it, since adding may block.
  std::mutex adding_;
  std::array<lane, lane_count> lanes_;
  std::unique_ptr<backend::stream> meeting_;
  lane* latest_ = lanes_.data();
  std::uint64_t positions_ = 0;
  unsigned in_a_row_ = 0;
};

}  // namespace

std::unique_ptr<backend::stream> make_overlapping_stream(backend::device& owner) {
  return std::make_unique<overlapping_stream>(owner);
}

}  // namespace spoke::backend::cuda
