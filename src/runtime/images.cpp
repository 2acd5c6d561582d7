#include "runtime/images.hpp"

#include "format/archive.hpp"
#include "runtime/error.hpp"
#include "runtime/immortal.hpp"

#include <algorithm>
#include <forward_list>
#include <mutex>
#include <span>

namespace spoke {
namespace {

struct registry {
  std::mutex mutex;
  std::vector<image_record*> records;
  std::forward_list<std::string> bitcode;
};

/// Decodes on first use, so that loading a program costs nothing for kernels that it never runs.
const format::image& image_of(image_record& record) {
  if (!record.state) {
    std::string_view bytes(static_cast<const char*>(record.bytes), record.size);
    try {
      auto* const unit = new format::image(format::decode_image(bytes));
      // Other units' kernels may be compiled again with its functions after its library has been closed.
      if (!unit->exports.empty()) unit->bitcode = immortal<registry>().bitcode.emplace_front(unit->bitcode);
      record.state = unit;
    } catch (const format::malformed& error) {
      fail(sycl::errc::build, "Device code in this program cannot be read: ", error.what(), '.');
    }
  }
  return *static_cast<const format::image*>(record.state);
}

/// The host's object for each symbol, from the first of the kernel's units that has it.
std::vector<variable_record> find_variables(const std::vector<std::string>& symbols,
                                            const format::linked_kernel& kernel,
                                            const std::vector<image_record*>& records) {
  if (symbols.empty()) return {};
  std::vector<variable_record> known;
  for (const format::image* unit : kernel.images) {
    const image_record& record = **std::ranges::find(records, unit, &image_record::state);
    known.insert(known.end(), record.variables, record.variables + record.variable_count);
  }
  std::vector<variable_record> found;
  found.reserve(symbols.size());
  for (const std::string& symbol : symbols)
    found.push_back(*std::ranges::find(known, symbol, &variable_record::symbol));
  return found;
}

}  // namespace

linked_kernel link_kernel(const kernel_slot& slot) try {
  registry& all = immortal<registry>();
  const std::lock_guard lock(all.mutex);
  const format::image& home = image_of(*slot.image);
  const format::kernel_description& description = home.kernels.at(slot.index);
  std::vector<const format::image*> units;
  if (!description.needs.imports.empty()) {
    for (image_record* record : all.records) units.push_back(&image_of(*record));
  }
  const format::linked_kernel kernel = format::link(description, home, units);
  const format::requirements& needs = kernel.description.needs;
  return {kernel, find_variables(needs.constants, kernel, all.records),
          find_variables(needs.device_variables, kernel, all.records)};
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
  for (const image_record* record : all.records) {
    for (kernel_slot& slot : std::span(record->slots, record->slot_count)) slots.push_back(&slot);
  }
  return slots;
}

}  // namespace spoke

void __spoke_register_image(spoke::image_record* image) noexcept {
  auto& all = spoke::immortal<spoke::registry>();
  const std::lock_guard lock(all.mutex);
  all.records.push_back(image);
}

void __spoke_unregister_image(spoke::image_record* image) noexcept {
  auto& all = spoke::immortal<spoke::registry>();
  const std::lock_guard lock(all.mutex);
  std::erase(all.records, image);
}

// The plugin replaces every call to these two, so they serve code that was compiled without it.

bool __spoke_is_device() noexcept { return false; }

spoke::kernel_slot* __spoke_kernel_slot(void (*)(const void*), spoke::kernel_kind, std::size_t, std::size_t,
                                        const void*) {
  spoke::fail(sycl::errc::build,
              "This kernel has no device code because its source file was not compiled by spoke++. "
              "Compile every file that submits a kernel with spoke++.");
}
