#include "backends/check/page_holder.hpp"

#include "support/spinning.hpp"

#include <sched.h>

#include <array>

namespace spoke::backend::check {
namespace {

// A ticket is a count, above the holder's index, above a page's level.
constexpr std::uint64_t index_unit = page::level_mask + 1;
constexpr std::uint64_t count_unit = index_unit * page_holder::most;

/// Long enough for a holder to get through a page, so that a page that all want changes hands seldom.
constexpr std::uint64_t cycles_before_pressing = 6'000;
/// By now the holder has probably lost its core.
constexpr std::uint64_t cycles_before_yield = 30'000;

}  // namespace

page_holder& page_holder::numbered(unsigned index) {
  static auto* const all = [] {
    auto* const made = new std::array<page_holder, most>;
    for (unsigned each = 0; each < most; ++each) (*made)[each].ticket_ = count_unit + each * index_unit;
    return made;
  }();
  return (*all)[index];
}

bool page_holder::take(std::span<page> pages) {
  const auto is_held = [&](std::uint64_t word) { return (word & ~page::level_mask) == ticket(); };
  if (is_asked_.load(std::memory_order_relaxed) &&
      !is_held(pages.front().word.load(std::memory_order_relaxed)))
    let_go();
  for (page& each : pages) {
    for (std::uint64_t word = each.word.load(std::memory_order_acquire); !is_held(word);) {
      const std::uint64_t last = word & ~page::level_mask;
      page_holder& other = numbered(last % count_unit / index_unit);
      if (last != 0 && other.ticket_.load(std::memory_order_acquire) == last) {
        wait_for(other, last);
        return false;
      }
      if (each.word.compare_exchange_weak(word, ticket() | (word & page::level_mask),
                                          std::memory_order_acq_rel))
        break;
    }
  }
  return true;
}

void page_holder::let_go() {
  is_asked_.store(false, std::memory_order_relaxed);
  is_pressed_.store(false, std::memory_order_relaxed);
  ticket_.store(ticket() + count_unit, std::memory_order_release);
}

void page_holder::make_way() {
  let_go();
  // A kernel that spins would otherwise take the page back before the waiter, which may need this very core.
  sched_yield();
}

void page_holder::wait_for(page_holder& other, std::uint64_t ticket) {
  let_go();
  for (const std::uint64_t start = cycles_now(); other.ticket_.load(std::memory_order_relaxed) == ticket;) {
    const std::uint64_t spent = cycles_now() - start;
    std::atomic<bool>& request = spent < cycles_before_pressing ? other.is_asked_ : other.is_pressed_;
    if (!request.load(std::memory_order_relaxed)) request.store(true, std::memory_order_relaxed);
    if (spent < cycles_before_yield) {
      pause_briefly();
    } else {
      sched_yield();
    }
  }
}

}  // namespace spoke::backend::check
