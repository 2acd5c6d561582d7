#include "report/trace.hpp"

#include <spoke/tools.hpp>

#include "report/json_string.hpp"

#include <algorithm>
#include <iomanip>
#include <utility>

namespace spoke::tools::report {
namespace {

/// The trace's unit, written exactly.
struct microseconds {
  std::uint64_t nanoseconds;

  friend std::ostream& operator<<(std::ostream& out, microseconds time) {
    return out << time.nanoseconds / 1000 << '.' << std::setfill('0') << std::setw(3)
               << time.nanoseconds % 1000;
  }
};

const char* name_of(const activity& one) {
  if (one.delegated) return "submit";
  switch (one.kind) {
    case category::kernel: return "kernel";
    case category::copy: return "copy";
    case category::host_task: return "host_task";
    case category::fence: return "fence";
    case category::region: return "region";
    case category::section: return "section";
    case category::compile: return "compile";
    case category::cache_load: return "cache_load";
    case category::profiling: return "profiling";
    default: return "mark";
  }
}

/// Events are written as they come, since a trace can be far larger than its logs.
class trace {
public:
  trace(std::ostream& out, std::uint64_t origin) : out_(out), origin_(origin) {}

  void add(const process_profile& process) {
    // Processes on different machines can have the same number, so the trace has numbers of its own.
    ++process_number_;
    tracks_.clear();
    open("M", 0, R"("process_name")") << R"(,"args":{"name":)" << json_string(process.title()) << "}}";

    std::vector<std::string> names(process.names.size());
    std::ranges::transform(process.names, names.begin(), json_string);
    for (const activity& one : process.activities) add(one, names[one.name], track_of(process, one));
    for (const memory_change& change : process.memory) {
      open("C", 0, json_string(change.where)) << R"(,"ts":)" << since_origin(change.time)
                                              << R"(,"args":{"bytes":)" << change.bytes_in_use << "}}";
    }
  }

private:
  microseconds since_origin(std::uint64_t time) const { return {time - origin_}; }

  std::ostream& open(const char* phase, std::size_t track, std::string_view quoted_name) {
    return out_ << std::exchange(separator_, ",\n") << R"({"ph":")" << phase << R"(","pid":)"
                << process_number_ << R"(,"tid":)" << track << R"(,"name":)" << quoted_name;
  }

  /// Names a track when it is first used. Viewers take a track's number to be unique in the whole trace.
  std::size_t track_of(const process_profile& process, const activity& one) {
    const auto [known, is_new] =
        tracks_.try_emplace({one.on_queue, one.on_queue ? one.id : one.thread}, next_track_);
    if (is_new) {
      const std::string title = one.on_queue ? process.device_of(one.id) + " queue " +
                                                   std::to_string(identifier::unpack(one.id).instance)
                                             : "thread " + std::to_string(one.thread);
      open("M", next_track_++, R"("thread_name")") << R"(,"args":{"name":)" << json_string(title) << "}}";
    }
    return known->second;
  }

  void add(const activity& one, const std::string& name, std::size_t track) {
    const auto at = [&](const char* phase, std::uint64_t time) -> std::ostream& {
      return open(phase, track, name) << R"(,"cat":")" << name_of(one) << R"(","ts":)" << since_origin(time);
    };
    if (one.kind == category::section) {
      // Sections need not nest, which only asynchronous events allow.
      at("b", one.begin) << R"(,"id2":{"local":")" << one.id << R"("}})";
      at("e", one.end) << R"(,"id2":{"local":")" << one.id << R"("}})";
      return;
    }
    if (one.kind == category::none || (one.unfinished && one.duration() == 0)) {
      at("i", one.begin);
    } else {
      at("X", one.begin) << R"(,"dur":)" << microseconds{one.duration()};
    }
    if (one.unfinished) {
      out_ << R"(,"args":{"finished":false})";
    } else if (one.needless) {
      out_ << R"(,"args":{"waited_for_nothing":true})";
    } else if (one.kind == category::kernel && !one.on_queue) {
      out_ << R"(,"args":{"kokkos_device_id":)" << one.id << '}';
    } else if (one.bytes > 0) {
      out_ << R"(,"args":{"bytes":)" << one.bytes << '}';
    }
    out_ << '}';
  }

  std::ostream& out_;
  const std::uint64_t origin_;
  const char* separator_ = "\n";
  std::size_t process_number_ = 0;
  /// Clear of the processes' numbers, because a viewer takes a track with its process's number as the main
  /// thread.
  std::size_t next_track_ = 1'000'000;
  std::map<std::pair<bool, std::uint32_t>, std::size_t> tracks_;
};

}  // namespace

void write_trace(std::span<const process_profile> processes, std::ostream& out) {
  std::uint64_t origin = UINT64_MAX;
  for (const process_profile& process : processes) {
    if (process.begin != 0) origin = std::min(origin, process.begin);
  }
  out << R"({"displayTimeUnit":"ns","traceEvents":[)";
  trace events(out, origin);
  for (const process_profile& process : processes) events.add(process);
  out << "\n]}\n";
}

}  // namespace spoke::tools::report
