#include "runtime/images.hpp"

#include "format/archive.hpp"
#include "runtime/error.hpp"
#include "runtime/immortal.hpp"

#include <algorithm>
#include <mutex>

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

void import(linked_kernel& kernel, const std::string& symbol, const std::vector<image_record*>& records) {
  for (image_record* record : records) {
    const format::image& unit = image_of(*record);
    const auto found = std::ranges::find(unit.exports, symbol, &format::exported_function::symbol);
    if (found == unit.exports.end()) continue;
    add_new(kernel.images, {&unit});
    add_new(kernel.needs.aspects, found->needs.aspects);
    add_new(kernel.needs.local_variables, found->needs.local_variables, &format::local_variable::symbol);
    add_new(kernel.needs.imports, found->needs.imports);
    kernel.needs.uses_scratch |= found->needs.uses_scratch;
    return;
  }
  fail(sycl::errc::build, "Kernel '", kernel.description->name, "' calls ", symbol,
       ", but no loaded code defines it for devices. Mark its definition SYCL_EXTERNAL and compile it with "
       "spoke++.");
}

}  // namespace

linked_kernel link_kernel(const kernel_slot& slot) {
  registry& all = immortal<registry>();
  const std::lock_guard lock(all.mutex);
  const format::image& home = image_of(*slot.image);
  const format::kernel_description& description = home.kernels.at(slot.index);
  linked_kernel kernel{&description, {&home}, description.needs};
  // Importing a function can add to the list.
  for (std::size_t i = 0; i < kernel.needs.imports.size(); ++i) {
    import(kernel, std::string(kernel.needs.imports[i]), all.records);
  }
  return kernel;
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

spoke::kernel_slot* __spoke_kernel_slot(void (*)(const void*), spoke::kernel_kind, std::size_t, std::size_t) {
  spoke::fail(sycl::errc::build,
              "This kernel has no device code because its source file was not compiled by spoke++. "
              "Compile every file that submits a kernel with spoke++.");
}
