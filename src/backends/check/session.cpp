#include "backends/check/session.hpp"

#include "backends/check/access_monitor.hpp"
#include "backends/check/launch_monitor.hpp"
#include "runtime/error.hpp"
#include "runtime/listeners.hpp"
#include "runtime/memory.hpp"
#include "runtime/queue.hpp"

#include <unistd.h>

#include <cstdio>

namespace spoke::backend::check {
namespace {

using format::access_kind;

/// Null if a stream is driven without a queue.
thread_local const command* issuing = nullptr;

const char* name_of(sycl::usm::alloc kind) {
  return kind == sycl::usm::alloc::device ? "device USM"
         : kind == sycl::usm::alloc::host ? "host USM"
                                          : "shared USM";
}

/// A library's destructors run after the program's, which may still launch kernels.
[[gnu::destructor]] void fail_if_anything_was_found() {
  if (active_checker == nullptr || !session::instance().found.summarise()) return;
  std::fflush(nullptr);
  _exit(findings_exit_status);
}

}  // namespace

session& session::instance() {
  static auto* const only = new session;
  return *only;
}

void* session::allocate(sycl::usm::alloc kind, std::size_t bytes, std::size_t alignment) {
  const std::lock_guard lock(mutex_);
  region* const made = memory.allocate(bytes, alignment, name_of(kind), kind != sycl::usm::alloc::device);
  if (made == nullptr) return nullptr;
  made->allocated_at = call_stack::here();
  return made->start();
}

void session::deallocate(void* address) {
  const std::lock_guard lock(mutex_);
  region& freed = *memory.near(address);
  freed.freed_at = call_stack::here();
  memory.release(freed);
}

void session::note_allocated(const allocation& made) {
  const std::lock_guard lock(mutex_);
  region* const named = memory.near(made.address);
  // The runtime labels its own memory with what it is for.
  if (named != nullptr && !made.label.empty()) (made.usm_context ? named->label : named->title) = made.label;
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
  const region* const freed = memory.near(address);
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

std::size_t session::place_local_accessor(command& work, std::size_t bytes) {
  work.local_accessor_bytes.push_back(bytes);
  return (work.local_accessor_bytes.size() - 1) * format::checked_local_spacing;
}

command_id session::note_submitted(const timeline& line, const command& work) {
  std::vector<command_id> after;
  after.reserve(work.after.size());
  for (const ref<event>& earlier : work.after) after.push_back(earlier->command());
  const auto* const launch = std::get_if<kernel_command>(&work.action);
  const bool in_order = line.options.in_order;
  const char* const label = work.label != nullptr ? work.label : tools::open_scopes.kernel_label;

  const std::lock_guard lock(mutex_);
  submissions_.emplace_back(call_stack::here(), label != nullptr ? label : "",
                            launch != nullptr ? launch->shape.dimensions : 1);
  return commands.add(queues_[line.id], std::move(after), in_order || work.after_all,
                      in_order || work.before_all);
}

void session::note_issuing(const command& work) { issuing = &work; }

void session::note_finished(command_id command) {
  const std::lock_guard lock(mutex_);
  commands.note_finished(command);
}

void session::note_finished(const timeline& line) {
  const std::lock_guard lock(mutex_);
  commands.note_finished(queues_[line.id]);
}

activity& session::begin(const char* noun) {
  const command_id command = issuing != nullptr ? issuing->id : 0;
  return log_.emplace_back(++clock, command, &submissions_[command], nullptr, noun);
}

const activity& session::activity_at(moment time) const {
  return *std::prev(std::ranges::upper_bound(log_, time, {}, &activity::start));
}

void session::run(const launch& request) {
  const std::lock_guard lock(mutex_);
  activity& running = begin("kernel");
  running.code = &static_cast<const kernel&>(request.kernel);
  running.shape = request.parameters;
  if (issuing == nullptr) {
    run_checked(*this, running, request.closure, {{request.parameters.dynamic_local_bytes}, 0});
  } else {
    run_checked(*this, running, request.closure,
                {issuing->local_accessor_bytes, issuing->local_memory.scratch_bytes.value_or(0)});
  }
}

void session::run(const copy_command& copy) {
  const std::lock_guard lock(mutex_);
  access_monitor monitor(*this, begin("copy"));
  for (std::size_t line = 0; line < copy.rows * copy.slices; ++line) {
    const auto offset = [&](const copy_command::pitches& pitch) {
      return line / copy.rows * pitch.slice + line % copy.rows * pitch.row;
    };
    const std::byte* const from = static_cast<const std::byte*>(copy.from) + offset(copy.from_pitch);
    std::byte* const to = static_cast<std::byte*>(copy.to) + offset(copy.to_pitch);
    const std::size_t bytes = std::min(monitor.touch_block(from, copy.row_bytes, access_kind::move),
                                       monitor.touch_block(to, copy.row_bytes, access_kind::write));
    std::memmove(to, from, bytes);
    if (region* const target = memory.near(to); target != nullptr && bytes != 0) {
      target->copy_written(to, memory.near(from), from, bytes);
    }
  }
}

void session::run(const fill_command& fill) {
  const std::lock_guard lock(mutex_);
  access_monitor monitor(*this, begin("fill"));
  auto* const to = static_cast<std::byte*>(fill.to);
  const std::size_t bytes = monitor.touch_block(to, fill.count * fill.pattern_bytes, access_kind::write);
  for (std::size_t done = 0; done < bytes; done += fill.pattern_bytes) {
    std::memcpy(to + done, fill.pattern, std::min(fill.pattern_bytes, bytes - done));
  }
  if (region* const target = memory.near(to); target != nullptr && bytes != 0) target->set_written(to, bytes);
}

}  // namespace spoke::backend::check
