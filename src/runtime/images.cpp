#include "runtime/images.hpp"

#include "format/archive.hpp"
#include "runtime/error.hpp"
#include "runtime/immortal.hpp"

#include <algorithm>
#include <mutex>
#include <span>

namespace spoke {
namespace {

struct registry {
  std::mutex mutex;
  std::vector<image_record*> records;
};

/// Decodes on first use, so that loading a program costs nothing for kernels that it never runs.
const format::image& image_of(image_record& record) {
  if (!record.state) {
    std::string_view bytes(static_cast<const char*>(record.bytes), record.size);
    try {
      auto* const unit = new format::image(format::decode_image(bytes));
      // Other units' kernels may be compiled again with its functions after its library has been closed.
      if (!unit->exports.empty()) unit->bitcode = *new std::string(unit->bitcode);
      record.state = unit;
    } catch (const format::malformed& error) {
      fail(sycl::errc::build, "Device code in this program cannot be read: ", error.what(), '.');
    }
  }
  return *static_cast<const format::image*>(record.state);
}

template <typename T, typename Key = std::identity>
void add_new(std::vector<T>& to, const std::vector<T>& from, Key key = {}) {
  for (const T& value : from) {
    if (std::ranges::find(to, std::invoke(key, value), key) == to.end()) to.push_back(value);
  }
}

/// Adds the variables that `needs` names and that the kernel does not have yet.
void add_variables(linked_kernel& kernel, const format::requirements& needs, const image_record& unit) {
  const std::span records(unit.variables, unit.variable_count);
  const auto add = [&](std::vector<variable_record>& to, const std::vector<std::string>& symbols) {
    for (const std::string& symbol : symbols) {
      const auto has_symbol = [&](const variable_record& record) { return record.symbol == symbol; };
      if (std::ranges::none_of(to, has_symbol)) to.push_back(*std::ranges::find_if(records, has_symbol));
    }
  };
  add(kernel.constants, needs.constants);
  add(kernel.device_variables, needs.device_variables);
}

void import(linked_kernel& kernel, const std::string& symbol, const std::vector<image_record*>& records) {
  format::requirements& needs = kernel.description.needs;
  for (image_record* record : records) {
    const format::image& unit = image_of(*record);
    const auto found = std::ranges::find(unit.exports, symbol, &format::exported_function::symbol);
    if (found == unit.exports.end()) continue;
    add_new(kernel.images, {&unit});
    add_new(needs.aspects, found->needs.aspects);
    add_new(needs.local_variables, found->needs.local_variables, &format::local_variable::symbol);
    add_new(needs.imports, found->needs.imports);
    add_new(needs.constants, found->needs.constants);
    add_new(needs.device_variables, found->needs.device_variables);
    needs.uses_scratch |= found->needs.uses_scratch;
    add_variables(kernel, found->needs, *record);
    return;
  }
  fail(sycl::errc::build, "Kernel '", kernel.description.name, "' calls ", symbol,
       ", but no loaded code defines it for devices. Mark its definition SYCL_EXTERNAL and compile it with "
       "spoke++.");
}

}  // namespace

linked_kernel link_kernel(const kernel_slot& slot) {
  registry& all = immortal<registry>();
  const std::lock_guard lock(all.mutex);
  const format::image& home = image_of(*slot.image);
  linked_kernel kernel{home.kernels.at(slot.index), {&home}};
  const format::requirements& needs = kernel.description.needs;
  add_variables(kernel, needs, *slot.image);
  const std::size_t own_variables = needs.device_variables.size();
  // Importing a function can add to the list.
  for (std::size_t i = 0; i < needs.imports.size(); ++i)
    import(kernel, std::string(needs.imports[i]), all.records);
  kernel.description.extend_closure(needs.device_variables.size() - own_variables);
  return kernel;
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
