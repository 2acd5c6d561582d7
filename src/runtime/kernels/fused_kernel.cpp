#include "runtime/kernels/fused_kernel.hpp"

#include "format/archive.hpp"
#include "support/arithmetic.hpp"
#include "support/background.hpp"
#include "support/error.hpp"
#include "support/immortal.hpp"

#include <map>

namespace spoke {
namespace {

linked_kernel link_parts(const std::vector<fused_kernel::part>& parts, const std::string& arithmetic) {
  linked_kernel whole;
  whole.arithmetic = arithmetic;
  format::kernel_description& description = whole.description;
  description.kind = parts.front().source->description().kind;
  std::map<std::uint32_t, std::uint32_t> first_offsets;
  for (const fused_kernel::part& given : parts) {
    const linked_kernel& own = given.source->linked();
    format::fused_part& added = whole.parts.emplace_back(own.description, own.bindings);
    for (const format::image* unit : own.images) {
      if (std::ranges::count(whole.images, unit) == 0) whole.images.push_back(unit);
      added.units.push_back(std::ranges::find(whole.images, unit) - whole.images.begin());
    }
    added.offset = round_up(description.closure_size, own.description.closure_alignment);
    for (const auto& [offset, number] : given.pointers) {
      const auto [first, is_new] = first_offsets.try_emplace(number, added.offset + offset);
      if (!is_new) added.repeats.push_back({added.offset + offset, first->second});
    }
    description.closure_size = added.offset + own.description.closure_size;
    description.closure_alignment =
        std::max(description.closure_alignment, own.description.closure_alignment);
    description.name += (description.name.empty() ? "" : " + ") + own.description.name;
  }
  description.symbol = "fused." + format::digest::of(format::encode(whole.parts)).hex();
  return whole;
}

struct registry {
  std::mutex mutex;
  std::map<std::tuple<std::vector<fused_kernel::part>, std::string, const device*>, fused_kernel*> kernels;
};

}  // namespace

fused_kernel::fused_kernel(const std::vector<part>& parts, format::variant promises, device& target)
    : source_(link_parts(parts, promises.arithmetic)), promises_(std::move(promises)), target_(target) {}

fused_kernel& fused_kernel::of(const std::vector<part>& parts, const format::variant& promises,
                               device& target) {
  auto& all = immortal<registry>();
  const std::lock_guard lock(all.mutex);
  fused_kernel*& found = all.kernels[{parts, format::encode(promises), &target}];
  if (!found) found = new fused_kernel(parts, promises, target);
  return *found;
}

std::vector<std::byte> fused_kernel::closure_of(std::span<const std::span<const std::byte>> parts) const {
  std::vector<std::byte> closure(source_.description().closure_size);
  for (std::size_t i = 0; i < parts.size(); ++i)
    std::ranges::copy(parts[i], closure.begin() + source_.linked().parts[i].offset);
  return closure;
}

bool fused_kernel::has_code(bool waits) {
  if (waits) return true;
  std::call_once(started_, [this] {
    const device_kernel& variants = source_.on(target_);
    has_code_ = variants.find_cached(promises_).has_value();
    if (has_code_) return;
    background::start(background::purpose::quick_optimisation,
                      [this, job = variants.compilation_of(promises_)] {
                        try {
                          target_.driver().prepare(job.run(/*is_background=*/true));
                          has_code_ = true;
                        } catch (const std::exception& error) {
                          warn(concat("going on without a fused kernel. ", error.what()));
                        }
                      });
  });
  return has_code_;
}

}  // namespace spoke
