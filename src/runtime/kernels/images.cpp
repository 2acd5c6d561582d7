#include "runtime/kernels/images.hpp"

#include "format/archive.hpp"
#include "runtime/devices/platform.hpp"
#include "runtime/kernels/guesswork.hpp"
#include "runtime/kernels/unit_records.hpp"
#include "support/error.hpp"
#include "support/immortal.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>

namespace spoke {
namespace {

struct registry {
  std::mutex mutex;
  std::vector<unit_records> units;
  std::map<const format::image*, std::string> bitcode;
};

/// Makes the unit's bitcode outlast its library. Images are never destroyed, and change only here.
void keep_bitcode(const format::image& unit) {
  const_cast<format::image&>(unit).bitcode =
      immortal<registry>().bitcode.try_emplace(&unit, unit.bitcode).first->second;
}

/// Decodes on first use, so that loading a program costs nothing for kernels that it never runs.
const format::image& image_of(image_record& record) {
  if (!record.state) {
    std::string_view bytes(static_cast<const char*>(record.bytes), record.size);
    try {
      auto* const unit = new format::image(format::decode_image(bytes));
      // Other units' kernels may be compiled again with its functions after its library has been closed.
      if (!unit->exports.empty()) keep_bitcode(*unit);
      record.state = unit;
    } catch (const format::malformed& error) {
      fail(sycl::errc::build, "Device code in this program cannot be read: ", error.what(), '.');
    }
  }
  return *static_cast<const format::image*>(record.state);
}

const unit_records& records_of(const format::image& unit) {
  return *std::ranges::find(immortal<registry>().units, &unit,
                            [](const unit_records& one) { return one.record().state; });
}

std::optional<symbol_record> find_symbol(const unit_records& unit, const std::string& symbol) {
  const std::vector<symbol_record> table = unit.symbols();
  const auto found = std::ranges::find(table, symbol, &symbol_record::symbol);
  return found == table.end() ? std::nullopt : std::optional(*found);
}

/// The unit whose function the importer's host code calls.
const format::image* definer_of(const format::image& importer, const std::string& symbol) {
  const auto wanted = find_symbol(records_of(importer), symbol);
  const format::image* best = nullptr;
  // An address may be that of a stub in the program, which leads to a definition that is not hidden.
  enum { none, visible, same_symbol, same_code } best_match = none;
  for (const unit_records& unit : immortal<registry>().units) {
    if (!format::find_export(image_of(unit.record()), symbol)) continue;
    const auto offered = find_symbol(unit, symbol);
    const auto match = !wanted || !offered                     ? visible
                       : offered->own == wanted->resolved      ? same_code
                       : offered->resolved == wanted->resolved ? same_symbol
                       : offered->resolved                     ? visible
                                                               : none;
    if (match > best_match) std::tie(best, best_match) = std::pair(&image_of(unit.record()), match);
  }
  return best;
}

std::vector<const format::image*> all_images() {
  std::vector<const format::image*> images;
  for (const unit_records& unit : immortal<registry>().units) images.push_back(&image_of(unit.record()));
  return images;
}

std::optional<std::string> kernel_that_needs(sycl::aspect aspect) {
  const std::lock_guard lock(immortal<registry>().mutex);
  for (const format::image* unit : all_images()) {
    for (const format::kernel_description& kernel : unit->kernels) {
      if (std::ranges::count(kernel.needs.aspects, aspect) != 0) return kernel.name;
    }
    for (const format::exported_function& function : unit->exports) {
      if (std::ranges::count(function.needs.aspects, aspect) != 0) return function.symbol;
    }
  }
  return std::nullopt;
}

/// The host's object for each symbol.
std::vector<variable_record> find_variables(const std::vector<std::string>& symbols,
                                            const format::linked_kernel& kernel) {
  std::vector<variable_record> found(symbols.size());
  for (const format::image* unit : kernel.images) {
    for (const variable_record& variable : records_of(*unit).variables()) {
      const auto symbol = std::ranges::find(symbols, variable.symbol);
      if (symbol == symbols.end()) continue;
      variable_record& known = found[symbol - symbols.begin()];
      if (known.address && known.address != variable.address) {
        fail(sycl::errc::build, "Kernel '", kernel.description.name,
             "' is linked from libraries that each have "
             "their own variable ",
             *symbol, ". Rename one, or give them default visibility.");
      }
      known = variable;
    }
  }
  return found;
}

}  // namespace

linked_kernel link_kernel(const kernel_slot& slot) try {
  registry& all = immortal<registry>();
  const std::lock_guard lock(all.mutex);
  const format::image& home = image_of(*slot.image);
  const format::kernel_description& description = home.kernels.at(slot.index);
  const format::linked_kernel kernel = format::link(description, home, definer_of, all_images);
  const format::requirements& needs = kernel.description.needs;
  return {kernel, find_variables(needs.constants, kernel), find_variables(needs.device_variables, kernel)};
} catch (const format::undefined_import& error) {
  fail(sycl::errc::build, error.what());
}

const format::kernel_description& description_of(const kernel_slot& slot) {
  const std::lock_guard lock(immortal<registry>().mutex);
  return image_of(*slot.image).kernels.at(slot.index);
}

std::vector<kernel_slot*> registered_kernels() {
  registry& all = immortal<registry>();
  const std::lock_guard lock(all.mutex);
  std::vector<kernel_slot*> slots;
  for (const unit_records& unit : all.units) std::ranges::copy(unit.slots(), std::back_inserter(slots));
  return slots;
}

void keep_bitcode(const format::linked_kernel& kernel) {
  const std::lock_guard lock(immortal<registry>().mutex);
  keep_bitcode(*kernel.images.front());
}

format::job lasting_job(const format::linked_kernel& kernel, const format::target& target,
                        const format::variant& promises) {
  const std::lock_guard lock(immortal<registry>().mutex);
  keep_bitcode(*kernel.images.front());
  return kernel.job_for(target, promises);
}

std::vector<format::linked_kernel> kernels_after(const format::linked_kernel* first, std::size_t count,
                                                 bool roams, const kernel_filter& wanted) {
  registry& all = immortal<registry>();
  const std::lock_guard lock(all.mutex);
  std::vector<format::linked_kernel> found;
  const auto take_from = [&](const format::image& unit, std::size_t start) {
    for (std::size_t step = 0; step < unit.kernels.size() && found.size() < count; ++step) {
      const format::kernel_description& kernel = unit.kernels[(start + step) % unit.kernels.size()];
      if (!wanted(unit, kernel)) continue;
      keep_bitcode(unit);
      found.push_back(format::link(kernel, unit, definer_of, all_images));
    }
  };
  try_ahead_of_launch([&] {
    if (first) {
      const format::image& home = *first->images.front();
      take_from(home, std::ranges::find(home.kernels, first->description.symbol,
                                        &format::kernel_description::symbol) -
                          home.kernels.begin());
    }
    // A program's own units register after its libraries'.
    for (auto unit = all.units.rbegin(); roams && unit != all.units.rend() && found.size() < count; ++unit)
      take_from(image_of(unit->record()), 0);
  });
  return found;
}

}  // namespace spoke

void __spoke_register_unit(spoke::image_record* image, spoke::record_sizes sizes) noexcept {
  auto& all = spoke::immortal<spoke::registry>();
  const std::lock_guard lock(all.mutex);
  all.units.emplace_back(*image, sizes);
  spoke::set_kernel_search(spoke::kernel_that_needs);
}

void __spoke_register_image(spoke::image_record* image) noexcept {
  __spoke_register_unit(image, spoke::version_1_record_sizes);
}

void __spoke_unregister_image(spoke::image_record* image) noexcept {
  auto& all = spoke::immortal<spoke::registry>();
  const std::lock_guard lock(all.mutex);
  std::erase_if(all.units, [image](const spoke::unit_records& unit) { return &unit.record() == image; });
}

// The plugin replaces every call to these two, so they serve code that was compiled without it.

bool __spoke_is_device() noexcept { return false; }

spoke::kernel_slot* __spoke_kernel_slot(void (*)(const void*), spoke::kernel_kind, std::size_t, std::size_t,
                                        const void*) {
  spoke::fail(sycl::errc::build,
              "This kernel has no device code because its source file was not compiled by spoke++. "
              "Compile every file that submits a kernel with spoke++.");
}
