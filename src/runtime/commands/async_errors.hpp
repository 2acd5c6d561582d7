#pragma once

#include <sycl/exception.hpp>

#include <exception>
#include <set>
#include <vector>

namespace spoke {

/// The errors of one queue's commands, until someone collects them. Any thread may call.
class async_errors {
public:
  /// `handler` may be empty.
  explicit async_errors(sycl::async_handler handler);
  async_errors(const async_errors&) = delete;
  async_errors& operator=(const async_errors&) = delete;
  /// Prints those that are left.
  ~async_errors();

  void add(std::exception_ptr error);
  /// Notes that a command of this queue depends on one of another.
  void follow(async_errors& other);

  /// Passes the errors so far to the handler. Without one, reports them and ends the program, as SYCL asks.
  void deliver();
  /// The same for this queue and every one that it has followed, directly or not. Each has its own handler.
  void deliver_with_followed();
  /// For the runtime's own queues, which have no handler: throws the oldest error, if any, and forgets it.
  void rethrow_first();

  /// Prints the errors that any queue still has.
  static void report_uncollected();

private:
  const sycl::async_handler handler_;
  std::vector<std::exception_ptr> errors_;
  std::set<async_errors*> followed_;
  std::set<async_errors*> followers_;
};

}  // namespace spoke
