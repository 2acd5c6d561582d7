#include "runtime/kernels/kernel.hpp"

#include "runtime/kernels/ahead_of_time.hpp"
#include "runtime/kernels/launch_check.hpp"
#include "runtime/kernels/look_ahead.hpp"
#include "runtime/kernels/preload.hpp"
#include "runtime/kernels/specialiser.hpp"
#include "runtime/tools/fence.hpp"
#include "runtime/tools/recorder.hpp"
#include "support/environment.hpp"
#include "support/error.hpp"
#include "support/installation.hpp"

#include <unistd.h>

#include <future>

namespace spoke {
namespace {

/// Beyond this many shapes, a kernel's other work-group sizes share the generic variant.
constexpr unsigned max_shaped_families = 6;

/// Fills `pointer` once. Threads that race each make an object, and all but one discard theirs.
template <typename T, typename Pointer, typename Make>
T& publish_once(Pointer& pointer, Make make) {
  const std::atomic_ref<Pointer> shared(pointer);
  Pointer current = shared.load(std::memory_order_acquire);
  if (!current) [[unlikely]] {
    std::unique_ptr<T> made(make());
    if (shared.compare_exchange_strong(current, made.get(), std::memory_order_acq_rel))
      current = made.release();
  }
  return *static_cast<T*>(current);
}

/// Lasts while a launch is held up by getting its code.
class profiled_delay {
public:
  profiled_delay(const std::string& kernel_name, const device& target)
      : record_(tools::recorder::add({.what = tools::log::event::begin,
                                      .kind = tools::log::category::cache_load,
                                      .id = tool_id(target.number(), 0)},
                                     kernel_name)) {}
  profiled_delay(const profiled_delay&) = delete;
  profiled_delay& operator=(const profiled_delay&) = delete;
  ~profiled_delay() {
    if (record_) tools::recorder::add({.what = tools::log::event::end, .kind = record_->kind});
  }

  /// The code was not in the cache.
  void note_compiling() {
    if (record_) record_->kind = tools::log::category::compile;
  }

private:
  tools::log::record* const record_;
};

/// Tells someone at a terminal what the program is waiting for, if it lasts long enough to make them wonder.
class notice_if_slow {
public:
  explicit notice_if_slow(const std::string& kernel_name) {
    if (!isatty(STDERR_FILENO)) return;
    watch_ = std::async(std::launch::async, [&kernel_name, ended = ended_.get_future()] {
      if (ended.wait_for(std::chrono::seconds(3)) == std::future_status::timeout)
        warn(concat("still compiling kernel '", kernel_name, "'. Later runs will find it in the cache."));
    });
  }

private:
  std::future<void> watch_;
  /// It is destroyed first, which ends the watch.
  std::promise<void> ended_;
};

/// Code that relies on fewer promises serves these too, unless their work-group is too large for it.
std::unique_ptr<loaded_variant> serving(const format::variant& promises,
                                        std::unique_ptr<loaded_variant> code) {
  const auto& group = promises.local_size;
  if (std::size_t{group[0]} * group[1] * group[2] > code->max_group_size) return nullptr;
  code->promises = promises;
  return code;
}

}  // namespace

bool reports_wanted() {
  static const bool wanted = environment::is_on("SPOKE_REPORT");
  return wanted;
}

struct device_kernel::family {
  std::unique_ptr<loaded_variant> base;
  specialiser finer;
  family* next;

  family(device_kernel& owner, std::unique_ptr<loaded_variant> code, family* older)
      : base(std::move(code)), finer(owner, *base), next(older) {}
};

device_kernel::device_kernel(const kernel& source, device& target)
    : source_(source), device_(target), target_(target.driver().target()) {
  check_support(source, target);
}

device_kernel::~device_kernel() = default;

const loaded_variant& device_kernel::select(const launch_shape& shape, std::span<const std::byte> closure,
                                            const constant_values* constants) {
  return family_for(shape, constants).finer.select(shape, closure);
}

const loaded_variant& device_kernel::base(const launch_shape& shape, const constant_values* constants) {
  return *family_for(shape, constants).base;
}

device_kernel::family& device_kernel::family_for(const launch_shape& shape,
                                                 const constant_values* constants) {
  std::array<std::uint32_t, 3> local_size{};
  if (source_.description().kind == kernel_kind::nd_range) std::ranges::copy(shape.local, local_size.begin());
  const bool small_range = shape.global[0] * shape.global[1] * shape.global[2] < std::size_t{1} << 31;
  std::vector<format::known_constant> known;
  if (constants) known = source_.constants_among(*constants);
  return family_for({local_size, small_range, known});
}

const loaded_variant& device_kernel::generic() { return *family_for({{}, false, {}}).base; }

const format::kernel_description& device_kernel::description() const { return source_.description(); }

std::size_t device_kernel::max_group_size() const {
  const auto& required = source_.description().required_group_size;
  if (required[0] != 0)
    return std::size_t{required[0]} * std::max(required[1], 1U) * std::max(required[2], 1U);
  // A size that the generic variant cannot take gets a variant that is compiled to fit it.
  return device_.max_work_group_size();
}

device_kernel::family* device_kernel::find_family(const family_key& key) const {
  for (family* known = families_.load(std::memory_order_acquire); known; known = known->next) {
    const format::variant& promises = known->base->promises;
    if (promises.local_size == key.local_size && promises.small_range == key.small_range &&
        promises.constants == key.constants)
      return known;
  }
  return nullptr;
}

device_kernel::family& device_kernel::family_for(const family_key& key) {
  const auto& [local_size, small_range, constants] = key;
  if (family* known = find_family(key)) [[likely]]
    return *known;
  if (local_size[0] != 0 && family_count_ >= max_shaped_families) {
    family& generic = family_for({{}, small_range, constants});
    if (std::size_t{local_size[0]} * local_size[1] * local_size[2] <= generic.base->max_group_size)
      return generic;
  }

  const std::lock_guard lock(adding_);
  if (family* known = find_family(key)) return *known;
  format::variant promises;
  promises.local_size = local_size;
  promises.small_range = small_range;
  promises.constants = constants;
  promises.stack_kb = stack_kb();
  promises.arithmetic = source_.linked().arithmetic;
  auto* const added = new family(*this, first_variant(promises), families_.load());
  families_.store(added, std::memory_order_release);
  if (constants.empty()) ++family_count_;
  return *added;
}

std::unique_ptr<loaded_variant> device_kernel::load_ahead_of_time(format::variant& promises) const {
  const auto found = find_ahead_of_time(source_.linked(), device_, promises);
  if (!found) return nullptr;
  if (found->compiled.facts.recursion_bytes != 0 && promises.stack_kb != found->promises.stack_kb)
    return nullptr;
  std::unique_ptr<loaded_variant> code = load(found->promises, found->compiled);
  promises.arithmetic = found->promises.arithmetic;
  code = serving(promises, std::move(code));
  if (code) code->is_ahead_of_time = true;
  return code;
}

std::unique_ptr<loaded_variant> device_kernel::first_variant(format::variant promises) const {
  profiled_delay delay(source_.name(), device_);
  try {
    if (auto code = load_ahead_of_time(promises)) return code;
  } catch (const sycl::exception& error) {
    if (!has_codegen()) throw;
    warn(concat("kernel '", source_.name(), "' is compiled again from its image. ", error.what()));
  }
  std::unique_ptr<loaded_variant> code = load_if_quick(promises);
  const bool is_fused = !source_.linked().parts.empty();
  const std::optional<format::variant> stand_in =
      code || is_fused ? std::nullopt : stand_in_for(source_.linked(), device_, promises);
  if (!is_fused) look_ahead(source_.linked(), device_, promises, code || stand_in);
  const auto compile = [&](const format::variant& wanted) {
    delay.note_compiling();
    const notice_if_slow notice(source_.name());
    return load(wanted, compilation_of(wanted).run());
  };
  if (stand_in) {
    try {
      std::unique_ptr<loaded_variant> ready = load_if_quick(*stand_in);
      code = serving(promises, ready ? std::move(ready) : compile(*stand_in));
    } catch (const sycl::exception&) {  // NOLINT(bugprone-empty-catch)
      // The launch's own variant may still compile, or else will give the error.
    }
    if (code) compile_for_next_run(compilation_of(promises), device_);
  }
  if (!code) code = compile(promises);
  preload_next_time(promises);
  return code;
}

void device_kernel::preload_next_time(const format::variant& promises) const {
  list_for_next_run(device_, key_of(source_.linked(), target_, promises), description());
}

std::optional<format::kernel_binary> device_kernel::find_cached(const format::variant& promises) const {
  return find_compiled(source_.linked(), target_, promises);
}

std::unique_ptr<loaded_variant> device_kernel::load_if_quick(const format::variant& promises) const {
  const format::digest key = key_of(source_.linked(), target_, promises);
  if (auto ready = take_preloaded(device_, key))
    return variant_of(promises, ready->compiled, std::move(ready->code));
  auto cached = kernel_cache::of_process().find(key);
  return cached && device_.driver().fetch_prepared(*cached) ? load(promises, *cached) : nullptr;
}

compilation device_kernel::compilation_of(const format::variant& promises) const {
  return {source_.linked(), target_, promises};
}

std::unique_ptr<loaded_variant> device_kernel::load(const format::variant& promises,
                                                    const format::kernel_binary& compiled) const {
  return variant_of(promises, compiled, device_.driver().load(source_.description(), compiled));
}

std::unique_ptr<loaded_variant> device_kernel::variant_of(const format::variant& promises,
                                                          const format::kernel_binary& compiled,
                                                          std::unique_ptr<backend::kernel> code) const {
  if (compiled.facts.may_wait) stop_preloading(device_);
  if (reports_wanted()) {
    std::string report = concat("kernel '", source_.name(), "' on ", device_.selector(), ':');
    std::istringstream findings(compiled.facts.report);
    for (std::string line; std::getline(findings, line);) report += "\n  " + line;
    warn(report);
  }
  const std::size_t max_group_size = code->max_group_size();
  return std::make_unique<loaded_variant>(promises, compiled.facts, std::move(code), max_group_size,
                                          compiled.code.size());
}

kernel::kernel(linked_kernel linked, const void* anchor) : linked_(std::move(linked)), anchor_(anchor) {
  for (const format::local_variable& variable : description().needs.local_variables)
    static_local_bytes_ += variable.bytes;
}

std::vector<format::known_constant> kernel::constants_among(const constant_values& values) const {
  std::vector<format::known_constant> known;
  for (const variable_record& constant : linked_.constants) {
    const std::string_view bytes = values.find(constant.address);
    if (!bytes.empty()) known.emplace_back(constant.symbol, std::string(bytes));
  }
  return known;
}

kernel& kernel::of(kernel_slot& slot) {
  return publish_once<kernel>(slot.state, [&] { return new kernel(link_kernel(slot), slot.anchor); });
}

device_kernel& kernel::on(device& target) {
  return publish_once<device_kernel>(devices_[target.number()],
                                     [&] { return new device_kernel(*this, target); });
}

}  // namespace spoke
