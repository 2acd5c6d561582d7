#include "runtime/kernels/work_record.hpp"

#include "format/archive.hpp"
#include "runtime/kernels/work_estimate.hpp"
#include "runtime/tools/recorder.hpp"
#include "support/error.hpp"
#include "support/immortal.hpp"
#include "support/installation.hpp"

#include <cmath>
#include <map>
#include <sstream>

namespace spoke {
namespace {

namespace log = tools::log;

/// An estimate takes about a millisecond. After so many, a launch is taken to be like the last one.
constexpr std::size_t most_estimates = 64;

/// The time that the profiler takes, which its report then leaves out of regions.
struct own_time {
  own_time() {
    tools::recorder::add({.what = log::event::begin, .kind = log::category::profiling}, "spoke: estimating");
  }
  own_time(const own_time&) = delete;
  own_time& operator=(const own_time&) = delete;
  ~own_time() { tools::recorder::add({.what = log::event::end, .kind = log::category::profiling}); }
};

std::string advice_on(const loaded_variant& code, const work_estimate& estimate) {
  constexpr std::string_view scalar = "not vectorised: ";
  std::istringstream report(code.facts.report);
  for (std::string line; std::getline(report, line);) {
    // Where it was a choice, the cause is more likely an access.
    const bool was_prevented = line.ends_with("an atomic") || line.ends_with("too large");
    if (const std::size_t start = line.find(scalar); start != std::string::npos && was_prevented)
      return line.substr(start) + '.';
  }
  if (!estimate.slow_access.empty()) return estimate.slow_access;
  if (const std::size_t bytes = code.code->private_bytes()) {
    return concat(
        "each work-item keeps ", bytes,
        " bytes in memory, as spilled registers or private arrays. Split the kernel, or shorten them.");
  }
  return estimate.busiest_lines.empty() ? "" : estimate.busiest_lines + '.';
}

/// The estimates for one variant.
class estimates {
public:
  estimates(const kernel& source, device& target, const loaded_variant& code) : code_(code) {
    const format::target_kind kind = target.driver().target().kind;
    if (kind == format::target_kind::reference || kind == format::target_kind::check ||
        !source.linked().parts.empty() || !has_codegen())
      return;
    const own_time taken;
    const format::variant wanted{.values = {},
                                 .pointers = {},
                                 .constants = code.promises.constants,
                                 .arithmetic = {},
                                 .is_work_model = true};
    auto compiled = find_compiled(source.linked(), target.driver().target(), wanted);
    try {
      if (!compiled) compiled = compilation(source.linked(), target.driver().target(), wanted).run();
    } catch (const sycl::exception& error) {
      warn(concat("the profile has no estimates for kernel '", source.name(), "'. ", error.what()));
      return;
    }
    model_ = format::decode<format::work_model>(compiled->code);
    for (const format::work_step& step : model_->steps) {
      const format::closure_field field{static_cast<std::uint32_t>(step.number), step.a};
      if (step.operation == format::work_operation::field &&
          std::ranges::count(code.facts.pointers, field) == 0)
        integers_.push_back(field);
    }
  }

  void record(const launch_shape& shape, std::span<const std::byte> closure, bool has_groups) {
    if (!model_) return;
    constexpr std::size_t no_groups[] = {1, 1, 1};
    const format::launch_arguments launch{closure, shape.global, has_groups ? shape.local : no_groups,
                                          code_.facts.sub_group_width};
    const double items = static_cast<double>(shape.global[0]) * shape.global[1] * shape.global[2];
    std::string key = format::encode(std::to_array(shape.global), std::to_array(shape.local));
    for (const auto [offset, bytes] : integers_)
      key.append(reinterpret_cast<const char*>(&closure[offset]), bytes);
    if (const auto known = by_arguments_.find(key); known != by_arguments_.end()) {
      latest_ = &known->second;
    } else if (by_arguments_.size() < most_estimates) {
      const own_time taken;
      work_estimate work = estimate_work(*model_, launch);
      // A group of one walks its own loops.
      if (has_groups && shape.local[0] * shape.local[1] * shape.local[2] == 1) work.slow_access.clear();
      latest_ = &(by_arguments_[key] = {work, items, advice_on(code_, work)});
    }
    const auto scaled = [&](double amount) {
      return static_cast<std::uint64_t>(std::clamp(std::round(amount * items / latest_->items), 0.0, 0x1p63));
    };
    const work_estimate& work = latest_->work;
    tools::recorder::add({.what = log::event::estimate,
                          .id = work.is_partial,
                          .bytes = scaled(work.bytes),
                          .started = scaled(work.singles),
                          .ended = scaled(work.doubles)},
                         latest_->advice);
  }

private:
  struct entry {
    work_estimate work;
    double items = 0;
    std::string advice;
  };

  const loaded_variant& code_;
  std::optional<format::work_model> model_;
  std::vector<format::closure_field> integers_;
  std::map<std::string, entry> by_arguments_;
  const entry* latest_ = nullptr;
};

struct all_estimates {
  std::mutex mutex;
  std::map<const loaded_variant*, estimates> by_variant;
};

}  // namespace

void record_work(const kernel& source, device& target, const loaded_variant& code, const launch_shape& shape,
                 std::span<const std::byte> closure) {
  auto& all = immortal<all_estimates>();
  const std::lock_guard lock(all.mutex);
  all.by_variant.try_emplace(&code, source, target, code)
      .first->second.record(shape, closure, source.description().kind == kernel_kind::nd_range);
}

}  // namespace spoke
