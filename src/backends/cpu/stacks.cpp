#include "backends/cpu/stacks.hpp"

#include "support/error.hpp"
#include "support/immortal.hpp"
#include "support/spin_lock.hpp"

#include <boost/context/fiber.hpp>

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <bit>
#include <map>
#include <mutex>
#include <thread>
#include <utility>

namespace spoke::backend {
namespace {

namespace context = boost::context;

/// What printf, the maths library and an observer may add to a kernel's own frame.
constexpr std::size_t callee_stack_bytes = std::size_t{96} * 1024;

struct pool {
  spin_lock lock;
  /// By size, and then by the thread that used them last, whose cache has them.
  std::map<std::size_t, std::map<std::thread::id, std::vector<context::stack_context>>> idle;
  /// Idle or not.
  std::size_t mapped = 0;
};

/// Boost's guarded allocator is not position-independent in its static library, so it cannot be used here.
context::stack_context map_stack(std::size_t bytes, std::size_t serial) {
  const std::size_t guard_bytes = sysconf(_SC_PAGESIZE);
  void* bottom = mmap(nullptr, guard_bytes + bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
  if (bottom == MAP_FAILED || mprotect(bottom, guard_bytes, PROT_NONE) != 0) {
    warn(concat("out of memory: a kernel needs a stack of ", bytes, " bytes for its private variables"));
    std::abort();
  }
  // Stacks that all started at the top of a page would compete for the same few cache sets.
  const std::size_t size = bytes - serial * 768 % 4096;
  return {.size = size, .sp = static_cast<char*>(bottom) + guard_bytes + size};
}

/// The caller holds the pool's lock.
void unmap_idle_stacks(pool& all) {
  const std::size_t guard_bytes = sysconf(_SC_PAGESIZE);
  for (const auto& [bytes, by_thread] : std::exchange(all.idle, {})) {
    for (const auto& [thread, stacks] : by_thread) {
      for (const context::stack_context& each : stacks)
        munmap(static_cast<char*>(each.sp) - each.size - guard_bytes, guard_bytes + bytes);
      all.mapped -= stacks.size();
    }
  }
}

}  // namespace

borrowed_stacks::borrowed_stacks(std::size_t count, std::size_t frame_bytes)
    : bytes_(std::bit_ceil(frame_bytes + callee_stack_bytes)) {
  if (count == 0) return;
  stacks_.reserve(count);
  const auto take_from = [&](std::vector<context::stack_context>& idle) {
    const std::size_t taken = std::min(count - stacks_.size(), idle.size());
    stacks_.insert(stacks_.end(), idle.end() - taken, idle.end());
    idle.resize(idle.size() - taken);
  };
  {
    pool& all = immortal<pool>();
    const std::lock_guard lock(all.lock);
    auto& by_thread = all.idle[bytes_];
    take_from(by_thread[std::this_thread::get_id()]);
    for (auto other = by_thread.begin(); stacks_.size() < count && other != by_thread.end();) {
      take_from(other->second);
      if (other->second.empty()) other = by_thread.erase(other);
    }
    all.mapped += count - stacks_.size();
    if (stacks_.size() < count && all.mapped > most) unmap_idle_stacks(all);
  }
  while (stacks_.size() < count) stacks_.push_back(map_stack(bytes_, stacks_.size()));
}

borrowed_stacks::~borrowed_stacks() {
  if (stacks_.empty()) return;
  const std::lock_guard lock(immortal<pool>().lock);
  std::vector<context::stack_context>& idle = immortal<pool>().idle[bytes_][std::this_thread::get_id()];
  idle.insert(idle.end(), stacks_.begin(), stacks_.end());
}

bool borrowed_stacks::have_room_for(std::size_t frame_bytes) const {
  return frame_bytes + callee_stack_bytes <= bytes_;
}

void run_on_borrowed_stack(std::size_t frame_bytes, const std::function<void()>& work) {
  // A thread keeps its stack, or all would meet at the pool's lock for every part of a launch. A thread_local
  // object would be destroyed before the static objects whose destructors may still launch kernels.
  static const pthread_key_t owner = [] {
    pthread_key_t key;
    pthread_key_create(&key, [](void* stacks) { delete static_cast<borrowed_stacks*>(stacks); });
    return key;
  }();
  auto* own = static_cast<borrowed_stacks*>(pthread_getspecific(owner));
  if (!own || !own->have_room_for(frame_bytes)) {
    delete std::exchange(own, new borrowed_stacks(1, frame_bytes));
    pthread_setspecific(owner, own);
  }
  context::fiber(std::allocator_arg, (*own)[0], [&](context::fiber&& caller) {
    work();
    return std::move(caller);
  }).resume();
}

}  // namespace spoke::backend
