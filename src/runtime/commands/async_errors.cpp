#include "runtime/commands/async_errors.hpp"

#include "support/error.hpp"
#include "support/immortal.hpp"

#include <mutex>
#include <utility>

namespace spoke {
namespace {

struct registry {
  /// Guards every queue's errors and links.
  std::mutex mutex;
  std::set<async_errors*> with_errors;
};

void hand_over(const sycl::async_handler& handler, std::vector<std::exception_ptr> errors) {
  if (errors.empty()) return;
  if (handler) return handler(sycl::exception_list(std::move(errors)));
  for (const std::exception_ptr& error : errors) warn("asynchronous error: " + describe(error));
  warn("ending the program; give the queue or its context an async_handler to handle such errors");
  std::terminate();
}

void report(const char* occasion, const std::vector<std::exception_ptr>& errors) {
  for (const std::exception_ptr& error : errors)
    warn(concat(occasion, " with an error that wait_and_throw would have reported: ", describe(error)));
}

}  // namespace

async_errors::async_errors(sycl::async_handler handler) : handler_(std::move(handler)) {}

async_errors::~async_errors() {
  std::unique_lock lock(immortal<registry>().mutex);
  immortal<registry>().with_errors.erase(this);
  for (async_errors* earlier : followed_) earlier->followers_.erase(this);
  for (async_errors* later : followers_) {
    later->followed_.erase(this);
    for (async_errors* earlier : followed_) {
      if (earlier != later && later->followed_.insert(earlier).second) earlier->followers_.insert(later);
    }
  }
  lock.unlock();
  report("a queue was destroyed", errors_);
}

void async_errors::add(std::exception_ptr error) {
  const std::lock_guard lock(immortal<registry>().mutex);
  errors_.push_back(std::move(error));
  immortal<registry>().with_errors.insert(this);
}

void async_errors::follow(async_errors& other) {
  if (&other == this) return;
  const std::lock_guard lock(immortal<registry>().mutex);
  if (followed_.insert(&other).second) other.followers_.insert(this);
}

void async_errors::deliver() {
  std::unique_lock lock(immortal<registry>().mutex);
  std::vector<std::exception_ptr> errors = std::exchange(errors_, {});
  immortal<registry>().with_errors.erase(this);
  lock.unlock();
  hand_over(handler_, std::move(errors));
}

void async_errors::deliver_with_followed() {
  registry& all = immortal<registry>();
  // One queue at a time, so that a handler that throws loses no other's errors.
  for (std::unique_lock lock(all.mutex); !all.with_errors.empty(); lock.lock()) {
    std::vector<async_errors*> reached{this};
    std::set<async_errors*> seen{this};
    async_errors* earliest = nullptr;
    for (std::size_t next = 0; next < reached.size(); ++next) {
      if (all.with_errors.contains(reached[next])) earliest = reached[next];
      for (async_errors* earlier : reached[next]->followed_) {
        if (seen.insert(earlier).second) reached.push_back(earlier);
      }
    }
    if (!earliest) return;
    all.with_errors.erase(earliest);
    std::vector<std::exception_ptr> errors = std::exchange(earliest->errors_, {});
    const sycl::async_handler handler = earliest->handler_;
    lock.unlock();
    hand_over(handler, std::move(errors));
  }
}

void async_errors::rethrow_first() {
  const std::lock_guard lock(immortal<registry>().mutex);
  if (errors_.empty()) return;
  const std::exception_ptr first = errors_.front();
  errors_.erase(errors_.begin());
  std::rethrow_exception(first);
}

void async_errors::report_uncollected() {
  std::unique_lock lock(immortal<registry>().mutex);
  std::vector<std::exception_ptr> errors;
  for (async_errors* queue : std::exchange(immortal<registry>().with_errors, {})) {
    for (std::exception_ptr& error : std::exchange(queue->errors_, {})) errors.push_back(std::move(error));
  }
  lock.unlock();
  report("the program ended", errors);
}

}  // namespace spoke
