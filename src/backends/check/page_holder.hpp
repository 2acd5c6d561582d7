// Lets several threads change one shadow without a locked instruction for each access.
//
// A thread changes a page's cells only while it holds the page. It takes a page by writing its ticket there,
// and keeps all that it has taken until it ends a chunk or another thread asks. It then lets go of them all
// at once, by moving on to a new ticket. A thread that waits holds nothing, so there is no deadlock.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>

namespace spoke::backend::check {

/// A run of a block's bytes. Each has its own cache line, since neighbours may have different holders.
struct alignas(64) page {
  /// The low bits of `word`, which belong to the block. The rest are the last holder's ticket.
  static constexpr std::uint64_t level_mask = 7;

  std::atomic<std::uint64_t> word;
};

/// Only its own thread may call one.
class alignas(128) page_holder {
public:
  static constexpr unsigned most = 128;

  /// There is one for each index below `most`. They last for ever, so that no ticket is used twice.
  static page_holder& numbered(unsigned index);

  std::uint64_t ticket() const { return ticket_.load(std::memory_order_relaxed); }

  /// True if it holds all of them. Otherwise it has waited for one and holds nothing, and the caller tries
  /// again. They stay held until the next call that is not const, so the access itself is covered too.
  bool take(std::span<page> pages);
  void let_go();

  /// Whether a thread has waited so long that `serve_waiters` must come before the next access.
  bool is_pressed() const { return is_pressed_.load(std::memory_order_relaxed); }
  void serve_waiters() {
    if (is_pressed()) [[unlikely]]
      make_way();
  }

private:
  void make_way();
  void wait_for(page_holder& other, std::uint64_t ticket);

  std::atomic<std::uint64_t> ticket_{0};
  /// A thread waits. This one lets go when it next needs a page, so that it finishes a sweep over the last.
  std::atomic<bool> is_asked_{false};
  std::atomic<bool> is_pressed_{false};
};

}  // namespace spoke::backend::check
