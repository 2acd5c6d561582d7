#include "backends/check/session.hpp"

#include "backends/check/launch_monitor.hpp"
#include "backends/check/transfers.hpp"
#include "backends/cpu/device.hpp"
#include "support/error.hpp"

#include <unistd.h>

#include <atomic>
#include <cstdio>

namespace spoke::backend::check {
namespace {

thread_local command_id issuing = 0;

constinit std::atomic<session*> only_session{nullptr};

const char* name_of(sycl::usm::alloc kind) {
  return kind == sycl::usm::alloc::device ? "device USM"
         : kind == sycl::usm::alloc::host ? "host USM"
                                          : "shared USM";
}

/// A library's destructors run after the program's, which may still launch kernels.
[[gnu::destructor]] void fail_if_anything_was_found() {
  if (only_session == nullptr || !session::instance().found.summarise()) return;
  std::fflush(nullptr);
  _exit(findings_exit_status);
}

}  // namespace

session::session(const device& cpu)
    : pool(cpu::pool_of(cpu)), threads(std::min(cpu.max_compute_units(), page_holder::most)) {}

void session::open(const device& cpu) {
  static auto* const made = new session(cpu);
  only_session = made;
}

session& session::instance() { return *only_session; }

void* session::allocate(sycl::usm::alloc kind, std::size_t bytes, std::size_t alignment) {
  const std::lock_guard lock(mutex_);
  block* const made = memory.allocate(
      bytes, alignment, name_of(kind),
      kind == sycl::usm::alloc::device ? reachable_by::device : reachable_by::device_and_host);
  if (made == nullptr) return nullptr;
  made->allocated_at = call_stack::here();
  return made->start();
}

void session::deallocate(void* address) {
  const std::lock_guard lock(mutex_);
  block& freed = *memory.near(address);
  freed.freed_at = call_stack::here();
  memory.release(freed);
}

void session::note_label(const void* allocation, const std::string& label, bool is_purpose) {
  const std::lock_guard lock(mutex_);
  block* const named = memory.near(allocation);
  if (named != nullptr && !label.empty()) (is_purpose ? named->title : named->label) = label;
}

void session::note_host_block(const void* address, std::size_t bytes, const char* label) {
  const std::lock_guard lock(mutex_);
  host_blocks_[address] = {bytes, label, call_stack::here()};
}

void session::forget_host_block(const void* address) {
  const std::lock_guard lock(mutex_);
  host_blocks_.erase(address);
}

std::string session::describe_host_memory(const std::byte* address) const {
  const auto found = host_blocks_.lower_bound(address);
  if (found == host_blocks_.end() ||
      address >= static_cast<const std::byte*>(found->first) + found->second.bytes) {
    return concat("address ", address, ", which is not in USM or a buffer");
  }
  const host_block& block = found->second;
  return concat('\'', block.label, "' (host memory, ", block.bytes, " bytes)",
                block.allocated_at->mention("allocated"));
}

bool session::note_freeing(const void* address, call_site site) {
  const std::lock_guard lock(mutex_);
  const block* const freed = memory.near(address);
  if (freed == nullptr || freed->start() != address) return true;
  const call_stack* const stack = call_stack::here();
  const auto report = [&](const char* kind, const activity* user, const char* advice) {
    found.add({kind, stack}, findings::treatment::ordinary, [&] {
      const bool is_users = site.file != nullptr && !format::is_library_file(site.file);
      const std::string location = is_users ? concat(site.file, ':', site.line) : stack->user_location();
      finding text{{location}, {"free" + at(location)}};
      if (user != nullptr) text.lines.push_back("still in use by " + user->name());
      text.lines.insert(text.lines.end(), {"memory: " + freed->description(), advice});
      return text;
    });
  };
  if (freed->is_released()) {
    report("double free", nullptr, "Free each allocation once.");
    return false;
  }
  const auto unfinished = std::ranges::find_if(
      freed->users, [&](const activity* user) { return !commands.is_finished(user->command); });
  if (unfinished != freed->users.end()) {
    report("free of memory in use", *unfinished,
           "Wait for the command first: SYCL does not promise that free waits.");
  }
  return true;
}

command_id session::note_submitted(std::uint32_t stream, command_note&& command) {
  const std::lock_guard lock(mutex_);
  submissions_.emplace_back(call_stack::here(), std::move(command.label), command.is_kokkos,
                            command.dimensions, std::move(command.local_accessor_bytes),
                            command.scratch_bytes);
  return commands.add(streams_[stream], std::move(command.after), command.after_all, command.before_all);
}

void session::note_issuing(command_id command) { issuing = command; }

void session::note_finished(command_id command) {
  const std::lock_guard lock(mutex_);
  commands.note_finished(command);
}

void session::note_drained(std::uint32_t stream) {
  const std::lock_guard lock(mutex_);
  commands.note_finished(streams_[stream]);
}

activity& session::begin(const char* noun) {
  return log_.emplace_back(++clock, log_.size() + 1, issuing, &submissions_[issuing], nullptr, noun);
}

const activity& session::activity_at(moment time) const {
  return *std::prev(std::ranges::upper_bound(log_, time, {}, &activity::start));
}

void session::run(const launch& request) {
  const std::lock_guard lock(mutex_);
  activity& running = begin("kernel");
  running.code = &static_cast<const kernel&>(request.kernel);
  running.shape = request.parameters;
  // A launch that was not announced has its local memory in one piece.
  if (issuing == 0) {
    run_checked(*this, running, request.closure, {{request.parameters.dynamic_local_bytes}, 0});
  } else {
    run_checked(*this, running, request.closure,
                {running.source->local_accessor_bytes, running.source->scratch_bytes});
  }
}

void session::run(const copy_command& copy) {
  const std::lock_guard lock(mutex_);
  run_checked(*this, begin("copy"), copy);
}

void session::run(const fill_command& fill) {
  const std::lock_guard lock(mutex_);
  run_checked(*this, begin("fill"), fill);
}

}  // namespace spoke::backend::check
