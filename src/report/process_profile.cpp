#include "report/process_profile.hpp"

#include <spoke/tools.hpp>

#include "format/archive.hpp"

#include <algorithm>
#include <cstring>
#include <fstream>
#include <sstream>
#include <utility>

namespace spoke::tools::report {
namespace {

bool is_queue(std::uint32_t id) { return identifier::unpack(id).type == identifier::sycl_type; }

bool is_operation(category kind) { return kind == category::kernel || kind == category::copy; }

/// Follows the records in order, keeping what is open at each moment.
class replay {
public:
  replay(process_profile& result, std::uint64_t clock_offset)
      : result_(result), clock_offset_(clock_offset) {}

  void add(const log::record& entry) {
    if (entry.name >= result_.names.size())
      throw format::malformed("a record has a name that was never defined");
    result_.end = std::max(result_.end, entry.time + clock_offset_);
    if (result_.begin == 0) result_.begin = result_.end;
    switch (entry.what) {
      case log::event::device: result_.devices[identifier::unpack(entry.id).device] = name_of(entry); break;
      case log::event::begin: begin_span(entry); break;
      case log::event::end: end_span(entry); break;
      case log::event::command: add_command(entry); break;
      case log::event::allocation:
      case log::event::release: change_memory(entry); break;
      case log::event::mark: append(entry); break;
      case log::event::label:
        if (const auto live = allocations_.find(entry.started); live != allocations_.end())
          result_.memory[live->second].label = entry.name;
        break;
      case log::event::estimate:
        estimates_[entry.thread] = {{static_cast<double>(entry.bytes), static_cast<double>(entry.started),
                                     static_cast<double>(entry.ended), entry.id != 0},
                                    entry.name};
        break;
      default: throw format::malformed("a record is of an unknown kind");
    }
  }

  void finish() {
    for (const activity& done : result_.activities) result_.end = std::max(result_.end, done.end);
    for (const auto& [owner, spans] : open_) {
      for (const std::size_t index : spans) result_.activities[index].end = result_.end;
    }
  }

private:
  struct queue_state {
    bool submitted_since_fence = false;
    std::uint64_t busy_until = 0;
  };

  const std::string& name_of(const log::record& entry) const { return result_.names[entry.name]; }

  activity& append(const log::record& entry) {
    return result_.activities.emplace_back(entry.kind, entry.name, entry.thread, entry.id, result_.end,
                                           result_.end, entry.bytes);
  }

  /// No thread has the number 0, under which the sections are kept.
  std::vector<std::size_t>& open_spans(const log::record& entry) {
    return open_[entry.kind == category::section ? 0 : entry.thread];
  }

  /// The innermost kernel or copy that is open on a thread.
  activity* enclosing_operation(std::uint32_t thread) {
    const std::vector<std::size_t>& spans = open_[thread];
    const auto found = std::find_if(spans.rbegin(), spans.rend(), [this](std::size_t index) {
      return is_operation(result_.activities[index].kind);
    });
    return found == spans.rend() ? nullptr : &result_.activities[*found];
  }

  void begin_span(const log::record& entry) {
    activity& span = append(entry);
    span.unfinished = true;
    if (activity* outer = enclosing_operation(entry.thread)) {
      if (entry.kind == category::compile || entry.kind == category::cache_load) span.name = outer->name;
      // A copy that is done by a kernel is counted once, as the kernel.
      if (is_operation(entry.kind) && outer->kind == category::copy) outer->delegated = true;
    }
    if (entry.kind == category::fence && is_queue(entry.id)) span.needless = !take_work(entry.id, span.begin);
    for (const std::size_t index : open_spans(entry)) {
      if (result_.activities[index].kind == category::region) span.parent = index;
    }
    open_spans(entry).push_back(result_.activities.size() - 1);
  }

  void end_span(const log::record& entry) {
    std::vector<std::size_t>& spans = open_spans(entry);
    const auto found = std::find_if(spans.rbegin(), spans.rend(), [&](std::size_t index) {
      const activity& span = result_.activities[index];
      return span.kind == entry.kind && (entry.kind != category::section || span.id == entry.id);
    });
    if (found == spans.rend()) return;
    activity& span = result_.activities[*found];
    span.end = result_.end;
    span.unfinished = false;
    spans.erase(std::next(found).base());
    if (span.kind >= category::compile)
      add_to_open_spans(entry.thread, &activity::compile_time, span.duration());
    if (span.kind != category::fence) return;
    if (activity* outer = enclosing_operation(entry.thread)) outer->fence_time += span.duration();
  }

  void add_to_open_spans(std::uint32_t thread, std::uint64_t activity::* sum, std::uint64_t time) {
    for (const std::uint32_t owner : {thread, 0U}) {
      for (const std::size_t index : open_[owner]) result_.activities[index].*sum += time;
    }
  }

  /// Returns whether a fence has anything to wait for, and notes that it has then been waited for.
  bool take_work(std::uint32_t fence_id, std::uint64_t time) {
    const bool all_queues = identifier::unpack(fence_id).instance == 0;
    auto [state, last] =
        all_queues ? std::pair{queues_.begin(), queues_.end()} : queues_.equal_range(fence_id);
    bool any = false;
    while (state != last) {
      const bool running = state->second.busy_until > time;
      any |= std::exchange(state->second.submitted_since_fence, false) || running;
      state = running ? std::next(state) : queues_.erase(state);
    }
    return any;
  }

  void add_command(const log::record& entry) {
    activity& command = append(entry);
    command.unfinished = entry.ended == 0 || entry.ended < entry.started;
    if (!command.unfinished) {
      command.begin = entry.started + clock_offset_;
      command.end = entry.ended + clock_offset_;
    }
    queue_state& state = queues_[entry.id];
    state = {true, std::max(state.busy_until, command.end)};
    if (entry.kind == category::host_task) return;

    command.on_queue = true;
    if (auto waiting = estimates_.extract(entry.thread)) command.estimated = waiting.mapped();
    add_to_open_spans(entry.thread, &activity::device_time, command.duration());
    if (activity* call = enclosing_operation(entry.thread)) {
      command.kind = call->kind;
      command.name = call->name;
      command.continues_call = std::exchange(call->delegated, true);
      command.bytes = command.continues_call ? 0 : call->bytes;
      if (!command.continues_call) first_commands_[entry.thread] = result_.activities.size() - 1;
      if (const auto first = first_commands_.find(entry.thread);
          first != first_commands_.end() && command.continues_call)
        command.parent = first->second;
    }
  }

  void change_memory(const log::record& entry) {
    std::string where = name_of(entry);
    if (is_queue(entry.id)) where += " on " + result_.device_of(entry.id);
    std::uint64_t& bytes = in_use_[where];
    // A forked child can release what its parent allocated.
    const std::uint64_t change =
        entry.what == log::event::allocation ? entry.bytes : -std::min(bytes, entry.bytes);
    bytes += change;
    result_.memory.emplace_back(result_.end, std::move(where), bytes, change);
    if (entry.what == log::event::allocation) {
      allocations_[entry.started] = result_.memory.size() - 1;
    } else if (const auto freed = allocations_.extract(entry.started)) {
      result_.memory.back().label = result_.memory[freed.mapped()].label;
    }
  }

  process_profile& result_;
  const std::uint64_t clock_offset_;
  /// For each thread, the positions of its open spans, the outermost first.
  std::map<std::uint32_t, std::vector<std::size_t>> open_;
  /// Only the queues that a fence could have a reason to wait for.
  std::map<std::uint32_t, queue_state> queues_;
  std::map<std::string, std::uint64_t> in_use_;
  /// By address, the position of the change that made each live allocation.
  std::map<std::uint64_t, std::size_t> allocations_;
  // For each thread: what its next command is estimated to do, and the first command of its latest call.
  std::map<std::uint32_t, estimate> estimates_;
  std::map<std::uint32_t, std::size_t> first_commands_;
};

template <typename T>
T take(std::string_view& bytes) {
  T value;
  std::memcpy(&value, bytes.data(), sizeof value);  // NOLINT(*-stringview-data-usage)
  bytes.remove_prefix(sizeof value);
  return value;
}

template <std::size_t Size>
std::string text_of(const std::array<char, Size>& padded) {
  return {padded.begin(), std::ranges::find(padded, '\0')};
}

}  // namespace

std::string process_profile::title() const {
  const std::string ranked = rank < 0 ? "" : "rank " + std::to_string(rank) + ": ";
  return ranked + program + " (process " + std::to_string(process) + " on " + host + ')';
}

std::string process_profile::device_of(std::uint32_t id) const {
  if (!is_queue(id)) return "host";
  const std::uint32_t number = identifier::unpack(id).device;
  const auto found = devices.find(number);
  return found == devices.end() ? "device " + std::to_string(number) : found->second;
}

process_profile read_log(std::string_view bytes) {
  if (bytes.size() < sizeof(log::header)) throw format::malformed("it ends early");
  const auto header = take<log::header>(bytes);
  if (header.magic != log::magic) throw format::malformed("it is not a Spoke profile");
  if (header.version == 0 || header.version > log::version) {
    throw format::malformed("it has format version " + std::to_string(header.version) +
                            ", and this Spoke reads up to version " + std::to_string(log::version) +
                            "; use the Spoke that the program runs on, or a newer one");
  }
  process_profile result;
  result.program = text_of(header.program);
  result.host = text_of(header.host);
  result.process = header.process;
  result.rank = header.rank;

  replay events(result, header.clock_offset);
  result.is_cut = true;
  while (bytes.size() >= sizeof(log::record)) {
    const auto entry = take<log::record>(bytes);
    result.is_cut = entry.what != log::event::none;
    if (!result.is_cut) break;
    if (entry.what != log::event::name) {
      events.add(entry);
      continue;
    }
    const std::size_t length = result.names.emplace_back(bytes.substr(0, entry.bytes)).size();
    const std::size_t padded = (length + sizeof entry - 1) / sizeof entry * sizeof entry;
    bytes.remove_prefix(std::min(padded, bytes.size()));
  }
  events.finish();
  return result;
}

std::vector<process_profile> read_logs(const std::filesystem::path& folder) {
  std::vector<process_profile> processes;
  for (const auto& found : std::filesystem::recursive_directory_iterator(folder)) {
    if (found.path().extension() != log::suffix) continue;
    std::ifstream in(found.path(), std::ios::binary);
    if (!in) throw std::system_error(errno, std::generic_category(), "cannot read " + found.path().string());
    std::ostringstream contents;
    contents << in.rdbuf();
    // A process can be killed, or find the disk full, before it has written anything.
    if (contents.view().find_first_not_of('\0') == std::string_view::npos) continue;
    try {
      processes.push_back(read_log(contents.view()));
      processes.back().file = found.path();
    } catch (const format::malformed& error) {
      throw std::runtime_error("cannot read " + found.path().string() + ": " + error.what());
    }
  }
  std::ranges::sort(processes, {}, [](const process_profile& one) { return std::pair{one.rank, one.begin}; });
  return processes;
}

}  // namespace spoke::tools::report
