#include "runtime/kernels/preload.hpp"

#include "format/archive.hpp"
#include "runtime/devices/device.hpp"
#include "runtime/kernels/compilation.hpp"
#include "runtime/kernels/guesswork.hpp"
#include "runtime/kernels/look_ahead.hpp"
#include "support/background.hpp"
#include "support/immortal.hpp"

#include <sys/stat.h>

#include <map>
#include <mutex>
#include <set>

namespace spoke {
namespace {

struct listed_variant {
  format::digest key;
  format::kernel_description kernel;

  static void fields(auto& self, auto& visit) { visit(self.key, self.kernel); }
};

/// A rebuilt program has another list.
format::digest key_of_list(device& target) {
  struct stat program{};
  stat("/proc/self/exe", &program);
  return format::digest::of(format::encode(codegen_identity(), target.driver().target(), target.selector(),
                                           program.st_ino, program.st_size, program.st_mtime));
}

class preloader {
public:
  explicit preloader(device& target) : target_(target), key_(key_of_list(target)) {
    if (const auto list = kernel_cache::of_process().find_kept(key_))
      last_run_ = format::decode<std::vector<listed_variant>>(*list);
    for (const listed_variant& one : last_run_) entries_[one.key].listed = &one;
    if (last_run_.empty()) {
      look_ahead_from_start(target);
      return;
    }
    background::start(background::purpose::look_ahead, [this] {
      for (const listed_variant& one : last_run_) read(entries_.at(one.key));
    });
  }

  void start_loading() {
    if (!last_run_.empty() && !is_started_.exchange(true))
      background::start(background::purpose::look_ahead, [this] { load_all(); });
  }

  std::optional<preloaded_code> take(const format::digest& key) {
    const auto found = entries_.find(key);
    if (found == entries_.end()) return std::nullopt;
    load(found->second);
    return found->second.is_taken.exchange(true) ? std::nullopt : std::move(found->second.loaded);
  }

  void list(listed_variant wanted) {
    const std::lock_guard lock(listing_);
    if (!listed_keys_.insert(wanted.key).second) return;
    differs_ |= !entries_.contains(wanted.key);
    this_run_.push_back(std::move(wanted));
    if (differs_ && !std::exchange(is_saving_, true))
      background::start(background::purpose::quick_optimisation, [this] { save(); });
  }

  void stop() {
    is_stopped_ = true;
    const std::lock_guard until_idle(loading_);
  }

private:
  struct entry {
    const listed_variant* listed = nullptr;
    std::once_flag is_read;
    std::optional<format::kernel_binary> compiled;
    std::once_flag is_tried;
    std::atomic<bool> is_taken{false};
    std::optional<preloaded_code> loaded;
  };

  void load_all() {
    for (const listed_variant& one : last_run_) {
      const std::lock_guard lock(loading_);
      if (is_stopped_) return;
      background::use_driver([&] { load(entries_.at(one.key)); });
    }
  }

  static void attempt_once(std::once_flag& is_done, const auto& action) {
    std::call_once(is_done, [&] { try_ahead_of_launch(action); });
  }

  void read(entry& one) {
    attempt_once(one.is_read, [&] {
      auto compiled = kernel_cache::of_process().find(one.listed->key);
      if (compiled && target_.driver().fetch_prepared(*compiled)) one.compiled = std::move(compiled);
    });
  }

  void load(entry& one) {
    read(one);
    attempt_once(one.is_tried, [&] {
      if (!one.compiled) return;
      auto code = target_.driver().load(one.listed->kernel, *one.compiled);
      one.loaded = {std::move(*one.compiled), std::move(code)};
    });
  }

  void save() {
    std::unique_lock lock(listing_);
    for (std::size_t saved = 0; saved != this_run_.size(); lock.lock()) {
      saved = this_run_.size();
      const std::string list = format::encode(this_run_);
      lock.unlock();
      kernel_cache::of_process().replace_kept(key_, list);
    }
    is_saving_ = false;
  }

  device& target_;
  const format::digest key_;
  // Only the entries' own members change after construction.
  std::vector<listed_variant> last_run_;
  std::map<format::digest, entry> entries_;

  std::mutex loading_;
  std::atomic<bool> is_started_{false};
  std::atomic<bool> is_stopped_{false};

  std::mutex listing_;
  std::vector<listed_variant> this_run_;
  std::set<format::digest> listed_keys_;
  bool differs_ = false;
  bool is_saving_ = false;
};

/// Null if the device has none.
preloader* preloader_of(device& target) {
  struct all {
    std::mutex mutex;
    std::map<const device*, preloader> by_device;
  };
  if (!target.has(sycl::aspect::gpu) || kernel_cache::of_process().folder().empty()) return nullptr;
  all& known = immortal<all>();
  const std::lock_guard lock(known.mutex);
  return &known.by_device.try_emplace(&target, target).first->second;
}

}  // namespace

void start_reading_ahead(device& target) { preloader_of(target); }

void start_preloading(device& target) {
  if (preloader* const own = preloader_of(target)) own->start_loading();
}

std::optional<preloaded_code> take_preloaded(device& target, const format::digest& key) {
  preloader* const own = preloader_of(target);
  return own ? own->take(key) : std::nullopt;
}

void list_for_next_run(device& target, const format::digest& key, const format::kernel_description& kernel) {
  if (preloader* const own = preloader_of(target)) own->list({key, kernel});
}

void stop_preloading(device& target) {
  if (preloader* const own = preloader_of(target)) own->stop();
}

}  // namespace spoke
