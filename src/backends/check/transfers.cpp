#include "backends/check/transfers.hpp"

#include "backends/check/access_monitor.hpp"
#include "support/arithmetic.hpp"

namespace spoke::backend::check {
namespace {

using format::access_kind;

/// About as much work as it takes to wake a thread.
constexpr std::size_t piece_bytes = 16 << 10;

/// One side of a copy or a fill, or of one row. It is not checked if it is in the host's own memory.
struct side {
  side(const session& state, const std::byte* start, std::size_t bytes, access_kind kind)
      : whole{start, bytes, kind},
        owner(state.memory.near(start)),
        usable(owner != nullptr ? std::min(bytes, owner->room_at(start)) : bytes) {}

  void check(access_monitor& monitor, std::size_t begin, std::size_t end) const {
    if (owner == nullptr) return;
    if (begin == 0 && usable < whole.bytes) monitor.report_outside(*owner, whole);
    end = std::min(end, usable);
    if (begin < end) monitor.touch_for_transfer(*owner, {whole.address + begin, end - begin, whole.kind});
  }

  const access whole;
  block* const owner;
  const std::size_t usable;
};

/// Calls `move(monitor, piece)` for each piece.
template <typename Move>
void share_out(session& state, const activity& running, const work_split& pieces, Move move) {
  crew(state, running, pieces).run([&](crew::worker& worker) {
    access_monitor monitor(state, running, worker, nullptr);
    do {
      for (std::uint64_t piece = worker.begin; piece < worker.end; ++piece) move(monitor, piece);
    } while (worker.advance());
  });
}

}  // namespace

void run_checked(session& state, const activity& running, const copy_command& copy) {
  const std::size_t rows = copy.rows * copy.slices;
  if (rows == 0 || copy.row_bytes == 0) return;
  const auto sides_of = [&](std::size_t row) {
    const auto [to, from] = row_of(copy, row);
    return std::pair(side(state, from, copy.row_bytes, access_kind::move),
                     side(state, to, copy.row_bytes, access_kind::write));
  };
  // Sides that may overlap must move as a whole, and a row that overflows may be of any length.
  const auto [first_source, first_target] = sides_of(0);
  const bool is_divisible = first_source.owner != first_target.owner &&
                            std::min(first_source.usable, first_target.usable) == copy.row_bytes;
  const std::size_t step = is_divisible ? piece_bytes : copy.row_bytes;
  const std::size_t pieces_in_row = divide_up(copy.row_bytes, step);
  const work_split pieces{.units = rows * pieces_in_row,
                          .workers = is_divisible ? page_holder::most : 1,
                          .chunks = rows * copy.row_bytes / piece_bytes};
  share_out(state, running, pieces, [&](access_monitor& monitor, std::uint64_t piece) {
    const auto [source, target] = sides_of(piece / pieces_in_row);
    const std::size_t begin = piece % pieces_in_row * step;
    source.check(monitor, begin, begin + step);
    target.check(monitor, begin, begin + step);
    const std::size_t end = std::min({begin + step, source.usable, target.usable});
    if (begin >= end) return;
    const auto [to, from] = row_of(copy, piece / pieces_in_row);
    std::memmove(to + begin, from + begin, end - begin);
    if (target.owner != nullptr)
      target.owner->copy_written(to + begin, source.owner, from + begin, end - begin);
  });
}

void run_checked(session& state, const activity& running, const fill_command& fill) {
  auto* const to = static_cast<std::byte*>(fill.to);
  const side target(state, to, fill.count * fill.pattern_bytes, access_kind::write);
  // Whole patterns, and whole cells.
  const std::size_t step = round_up(piece_bytes, fill.pattern_bytes * shadow::widest_cell);
  const work_split pieces{.units = std::max<std::size_t>(divide_up(target.usable, step), 1),
                          .workers = page_holder::most};
  share_out(state, running, pieces, [&](access_monitor& monitor, std::uint64_t piece) {
    const std::size_t begin = piece * step;
    const std::size_t end = std::min(begin + step, target.usable);
    target.check(monitor, begin, end);
    for (std::size_t done = begin; done < end; done += fill.pattern_bytes)
      std::memcpy(to + done, fill.pattern, std::min(fill.pattern_bytes, end - done));
    if (target.owner != nullptr && begin < end) target.owner->set_written(to + begin, end - begin);
  });
}

}  // namespace spoke::backend::check
