// The tool that upstream Kokkos loads, so that the profiler and the checking device learn its labels.
#include <spoke/tools.hpp>

#include <deque>
#include <string>

using namespace spoke::tools;

namespace {

/// Kokkos's labels last only for the call. These are never destroyed, as static Views fence at exit.
struct open_labels {
  std::deque<std::string> kernels;
  std::deque<std::string> fences;

  static open_labels& of_this_thread() {
    static thread_local auto* const own = new open_labels;
    return *own;
  }
};

void begin(pattern kind, const char* label, std::uint32_t id, std::uint64_t* handle) {
  *handle = begin_kernel(kind, open_labels::of_this_thread().kernels.emplace_back(label).c_str(), id);
}

void end(pattern kind, std::uint64_t handle) {
  end_kernel(kind, handle);
  open_labels::of_this_thread().kernels.pop_back();
}

}  // namespace

extern "C" {

void kokkosp_request_tool_settings(std::uint32_t /*count*/, tool_settings* settings) {
  settings->requires_global_fencing = false;
}

#define SPOKE_PATTERN(name)                                                               \
  void kokkosp_begin_##name(const char* label, std::uint32_t id, std::uint64_t* handle) { \
    begin(pattern::name, label, id, handle);                                              \
  }                                                                                       \
  void kokkosp_end_##name(std::uint64_t handle) { end(pattern::name, handle); }
SPOKE_PATTERN(parallel_for)
SPOKE_PATTERN(parallel_reduce)
SPOKE_PATTERN(parallel_scan)

// Kokkos numbers its instances in its own way. The waits inside a fence tell which queues it is for.
void kokkosp_begin_fence(const char* label, std::uint32_t /*id*/, std::uint64_t* /*handle*/) {
  std::deque<std::string>& open = open_labels::of_this_thread().fences;
  open.emplace_back(label);
  name_waits(open.front().c_str());
}

void kokkosp_end_fence(std::uint64_t /*handle*/) {
  std::deque<std::string>& open = open_labels::of_this_thread().fences;
  open.pop_back();
  if (open.empty()) name_waits(nullptr);
}

void kokkosp_allocate_data(space_handle space, const char* label, const void* address, std::uint64_t bytes) {
  name_memory({space.name, label, address}, bytes);
}

void kokkosp_deallocate_data(space_handle space, const char* label, const void* address,
                             std::uint64_t bytes) {
  forget_memory({space.name, label, address}, bytes);
}

void kokkosp_begin_deep_copy(space_handle to_space, const char* to_label, const void* to,
                             space_handle from_space, const char* from_label, const void* from,
                             std::uint64_t bytes) {
  begin_copy({to_space.name, to_label, to}, {from_space.name, from_label, from}, bytes);
}

void kokkosp_end_deep_copy() { end_copy(); }
void kokkosp_push_profile_region(const char* label) { push_region(label); }
void kokkosp_pop_profile_region() { pop_region(); }
void kokkosp_profile_event(const char* label) { mark(label); }
void kokkosp_create_profile_section(const char* label, std::uint32_t* made) { *made = create_section(label); }
void kokkosp_start_profile_section(std::uint32_t section) { start_section(section); }
void kokkosp_stop_profile_section(std::uint32_t section) { stop_section(section); }
void kokkosp_destroy_profile_section(std::uint32_t section) { destroy_section(section); }
}
