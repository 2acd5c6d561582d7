#include <spoke/tools.hpp>

#include "report/charts.hpp"
#include "report/markup.hpp"
#include "report/units.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace spoke::tools::report {
namespace {

constexpr int columns = 1000;
constexpr int margin = 150;
constexpr int track_height = 20;
constexpr int letter_width = 7;
constexpr std::size_t most_tracks = 32;
constexpr int ticks = 5;

/// Each column shows whatever has the longest stretch of it.
struct column {
  const activity* shown = nullptr;
  double stretch = 0;
  double busy = 0;
};
using track = std::array<column, columns>;

std::string title_of(const process_profile& process, const activity& one, std::size_t depth) {
  if (one.on_queue)
    return process.device_of(one.id) + " queue " + std::to_string(identifier::unpack(one.id).instance);
  if (one.kind == category::region)
    return "regions " + std::to_string(depth + 1) + " of " + std::to_string(one.thread);
  return "thread " + std::to_string(one.thread);
}

std::map<std::string, track> tracks_of(const process_profile& process) {
  std::map<std::string, track> tracks;
  std::vector<std::size_t> depths;
  const double scale = columns / std::max<double>(process.end - process.begin, 1);
  for (const activity& one : process.activities) {
    depths.push_back(one.kind == category::region && one.parent != no_parent ? depths[one.parent] + 1 : 0);
    if (one.kind == category::none || one.kind == category::section || one.delegated) continue;
    const std::string title = title_of(process, one, depths.back());
    if (tracks.size() == most_tracks && !tracks.contains(title)) continue;
    track& own = tracks[title];
    const double first = (std::max(one.begin, process.begin) - process.begin) * scale;
    const double end = std::min<double>(first + one.duration() * scale, columns);
    for (int x = std::min<double>(first, columns); x < end; ++x) {
      const double stretch = std::min<double>(x + 1, end) - std::max<double>(x, first);
      own[x].busy += stretch;
      if (stretch >= own[x].stretch) own[x] = {&one, stretch, own[x].busy};
    }
  }
  return tracks;
}

void draw(const process_profile& process, const track& own, int y, std::ostream& out) {
  // A column that is mostly idle is drawn lower.
  const auto height_of = [](const column& one) {
    return static_cast<int>(std::ceil(std::min(one.busy, 1.0) * 4)) * (track_height - 4) / 4;
  };
  for (int x = 0, end = 0; x < columns; x = end) {
    const activity* const shown = own[x].shown;
    const auto is_alike = [&](const column& next) {
      return next.shown && next.shown->name == shown->name && next.shown->kind == shown->kind &&
             height_of(next) == height_of(own[x]);
    };
    end = x + 1;
    if (!shown) continue;
    while (end < columns && is_alike(own[end])) ++end;
    const std::string label =
        (shown->kind == category::compile ? "compiling " : "") + process.names[shown->name];
    const bool is_waiting = shown->kind == category::fence || shown->kind >= category::compile;
    out << "<rect x='" << margin + x << "' y='" << y + track_height - 2 - height_of(own[x]) << "' width='"
        << end - x << "' height='" << height_of(own[x]) << "' fill='"
        << (is_waiting ? "#ccc" : colour_of(label)) << "'><title>" << escaped(label, 200)
        << "</title></rect>";
    if (const int letters = (end - x) / letter_width - 2; letters > 3)
      out << "<text x='" << margin + x + 3 << "' y='" << y + 14 << "'>" << escaped(label, letters)
          << "</text>";
  }
}

}  // namespace

void draw_timeline(const process_profile& process, std::ostream& out) {
  const std::map<std::string, track> tracks = tracks_of(process);
  out << "<svg class='timeline' viewBox='0 0 " << margin + columns << ' '
      << (tracks.size() + 1) * track_height << "'>";
  int y = 0;
  for (const auto& [title, own] : tracks) {
    out << "\n<text y='" << y + 14 << "'>" << escaped(title, 22) << "</text>";
    draw(process, own, y, out);
    y += track_height;
  }
  for (int tick = 0; tick <= ticks; ++tick) {
    out << "<text text-anchor='end' x='" << margin + columns * tick / ticks << "' y='" << y + 14 << "'>"
        << time_text(static_cast<double>(process.end - process.begin) * tick / ticks) << "</text>";
  }
  out << "</svg>\n";
}

}  // namespace spoke::tools::report
