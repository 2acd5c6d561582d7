// Stacks for kernels' code, apart from those of the threads that run it.
#pragma once

#include <boost/context/stack_context.hpp>

#include <cstddef>
#include <functional>
#include <vector>

namespace spoke::backend {

/// Mapping a stack and its guard page costs far more than most work-items, so stacks are kept for later
/// launches, those of static objects' destructors included.
class borrowed_stacks {
public:
  /// The most that should be in use at once. Each takes two of the 65,530 mappings that Linux allows a
  /// process.
  static constexpr std::size_t most = 16'384;

  /// The allocator that Boost asks for.
  struct lender {
    boost::context::stack_context stack;
    boost::context::stack_context allocate() const { return stack; }
    static void deallocate(const boost::context::stack_context& /*stack*/) {}
  };

  /// Each has room for a kernel's frame of that size, and for what it calls.
  borrowed_stacks(std::size_t count, std::size_t frame_bytes);
  borrowed_stacks(const borrowed_stacks&) = delete;
  borrowed_stacks& operator=(const borrowed_stacks&) = delete;
  ~borrowed_stacks();

  bool have_room_for(std::size_t frame_bytes) const;
  lender operator[](std::size_t index) const { return {stacks_[index]}; }

private:
  std::size_t bytes_;
  std::vector<boost::context::stack_context> stacks_;
};

void run_on_borrowed_stack(std::size_t frame_bytes, const std::function<void()>& work);

/// The thread that waits runs kernels too, and nothing says how much of its stack is left.
template <typename Work>
void run_with_room_for(std::size_t frame_bytes, const Work& work) {
  constexpr std::size_t room_in_any_thread = 64 << 10;
  frame_bytes <= room_in_any_thread ? work() : run_on_borrowed_stack(frame_bytes, std::cref(work));
}

}  // namespace spoke::backend
