// Passes each event to the tool and to the profiler. The profile's spans leave out the tool's own time.
#include "runtime/tools/events.hpp"

#include "runtime/tools/library.hpp"
#include "runtime/tools/recorder.hpp"
#include "support/immortal.hpp"

#include <map>
#include <mutex>

namespace spoke::tools {
namespace {

using log::category;

struct kernel_callbacks {
  decltype(&callbacks::begin_parallel_for) begin;
  decltype(&callbacks::end_parallel_for) end;
};

kernel_callbacks callbacks_for(pattern kind) {
  switch (kind) {
    case pattern::parallel_reduce:
      return {&callbacks::begin_parallel_reduce, &callbacks::end_parallel_reduce};
    case pattern::parallel_scan: return {&callbacks::begin_parallel_scan, &callbacks::end_parallel_scan};
    default: return {&callbacks::begin_parallel_for, &callbacks::end_parallel_for};
  }
}

void record_begin(category kind, std::string_view label, std::uint32_t id = 0, std::uint64_t bytes = 0) {
  recorder::add({.what = log::event::begin, .kind = kind, .id = id, .bytes = bytes}, label);
}

void record_end(category kind, std::uint32_t id = 0) {
  recorder::add({.what = log::event::end, .kind = kind, .id = id});
}

void record_memory(log::event what, const place& where, const char* name, std::uint64_t bytes = 0,
                   std::uint32_t id = 0) {
  recorder::add(
      {.what = what, .id = id, .bytes = bytes, .started = reinterpret_cast<std::uintptr_t>(where.address)},
      name);
}

/// Users can end what they never began.
void close_scope(unsigned& depth) {
  if (depth > 0) --depth;
}

/// A tool numbers sections as it likes, and there may be none, so the program gets numbers of ours.
class section_table {
public:
  struct section {
    std::string label;
    std::uint32_t tool_number = 0;
  };

  std::uint32_t add(section made) {
    const std::lock_guard lock(mutex_);
    live_.emplace(next_, std::move(made));
    return next_++;
  }
  /// A number that is not ours goes to the tool as it is.
  section find(std::uint32_t number) {
    const std::lock_guard lock(mutex_);
    const auto found = live_.find(number);
    return found == live_.end() ? section{{}, number} : found->second;
  }
  void remove(std::uint32_t number) {
    const std::lock_guard lock(mutex_);
    live_.erase(number);
  }

private:
  std::mutex mutex_;
  std::map<std::uint32_t, section> live_;
  std::uint32_t next_ = 0;
};

section_table& sections() { return immortal<section_table>(); }

}  // namespace

space_handle make_space_handle(const char* name) noexcept {
  space_handle handle{};
  std::string_view(name).copy(handle.name, sizeof handle.name - 1);
  return handle;
}

std::uint64_t announce_kernel(pattern kind, const char* label, std::uint32_t id) {
  std::uint64_t handle = 0;
  library::call_after_fence(callbacks_for(kind).begin, label, id, &handle);
  return handle;
}

void conclude_kernel(pattern kind, std::uint64_t handle) {
  library::call_after_fence(callbacks_for(kind).end, handle);
}

std::uint64_t begin_kernel(pattern kind, const char* label, std::uint32_t id) {
  const std::uint64_t handle = announce_kernel(kind, label, id);
  ++open_scopes.operations;
  open_scopes.kernel_label = label;
  record_begin(category::kernel, label, id);
  return handle;
}

void end_kernel(pattern kind, std::uint64_t handle) {
  record_end(category::kernel);
  open_scopes.kernel_label = nullptr;
  close_scope(open_scopes.operations);
  conclude_kernel(kind, handle);
}

void announce_copy(const place& to, const place& from, std::uint64_t bytes) {
  library::call(&callbacks::begin_deep_copy, make_space_handle(to.space), to.label, to.address,
                make_space_handle(from.space), from.label, from.address, bytes);
}

void conclude_copy() { library::call(&callbacks::end_deep_copy); }

std::string copy_label(const place& to, const place& from) {
  return std::string(from.label) + " (" + from.space + ") -> " + to.label + " (" + to.space + ')';
}

void begin_copy(const place& to, const place& from, std::uint64_t bytes) {
  announce_copy(to, from, bytes);
  ++open_scopes.operations;
  if (is_listening(profiler)) record_begin(category::copy, copy_label(to, from), 0, bytes);
}

void end_copy() {
  record_end(category::copy);
  close_scope(open_scopes.operations);
  conclude_copy();
}

std::uint64_t begin_fence(const char* label, std::uint32_t id) {
  std::uint64_t handle = 0;
  if (open_scopes.fences++ > 0) return handle;
  library::call(&callbacks::begin_fence, label, id, &handle);
  record_begin(category::fence, label, id);
  return handle;
}

void end_fence(std::uint64_t handle) {
  if (open_scopes.fences == 1) {
    record_end(category::fence);
    recorder::collect();
    library::call(&callbacks::end_fence, handle);
  }
  close_scope(open_scopes.fences);
}

void note_allocation(const place& where, std::uint64_t bytes, std::uint32_t id) {
  library::call(&callbacks::allocate_data, make_space_handle(where.space), where.label, where.address, bytes);
  record_memory(log::event::allocation, where, where.space, bytes, id);
  note_label(where);
}

void note_label(const place& where) { record_memory(log::event::label, where, where.label); }

void note_release(const place& where, std::uint64_t bytes, std::uint32_t id) {
  record_memory(log::event::release, where, where.space, bytes, id);
  library::call(&callbacks::deallocate_data, make_space_handle(where.space), where.label, where.address,
                bytes);
}

void allocated(const place& where, std::uint64_t bytes) { note_allocation(where, bytes, 0); }

void deallocated(const place& where, std::uint64_t bytes) { note_release(where, bytes, 0); }

void name_waits(const char* label) noexcept { open_scopes.wait_label = label; }

void push_region(const char* label) {
  library::call_after_fence(&callbacks::push_region, label);
  record_begin(category::region, label);
}

void pop_region() {
  record_end(category::region);
  library::call_after_fence(&callbacks::pop_region);
}

void mark(const char* label) {
  library::call(&callbacks::profile_event, label);
  recorder::add({.what = log::event::mark}, label);
}

std::uint32_t create_section(const char* label) {
  section_table::section made{label};
  library::call(&callbacks::create_profile_section, label, &made.tool_number);
  return sections().add(std::move(made));
}

void start_section(std::uint32_t section) {
  if (!active()) return;
  const section_table::section found = sections().find(section);
  library::call(&callbacks::start_profile_section, found.tool_number);
  record_begin(category::section, found.label, section);
}

void stop_section(std::uint32_t section) {
  if (!active()) return;
  record_end(category::section, section);
  library::call(&callbacks::stop_profile_section, sections().find(section).tool_number);
}

void destroy_section(std::uint32_t section) {
  library::call(&callbacks::destroy_profile_section, sections().find(section).tool_number);
  sections().remove(section);
}

void dual_view_synced(const char* label, const void* address, bool to_device) {
  library::call(&callbacks::sync_dual_view, label, address, to_device);
}

void dual_view_modified(const char* label, const void* address, bool on_device) {
  library::call(&callbacks::modify_dual_view, label, address, on_device);
}

void declare_metadata(const char* key, const char* value) {
  library::call(&callbacks::declare_metadata, key, value);
}

}  // namespace spoke::tools
