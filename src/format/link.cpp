#include "format/link.hpp"

#include "format/archive.hpp"

#include <algorithm>
#include <functional>

namespace spoke::format {
namespace {

template <typename T, typename Key = std::identity>
void add_new(std::vector<T>& to, const std::vector<T>& from, Key key = {}) {
  for (const T& value : from) {
    if (std::ranges::find(to, std::invoke(key, value), key) == to.end()) to.push_back(value);
  }
}

void add_import(linked_kernel& kernel, const std::string& symbol, std::span<const image* const> units) {
  requirements& needs = kernel.description.needs;
  for (const image* unit : units) {
    const auto found = std::ranges::find(unit->exports, symbol, &exported_function::symbol);
    if (found == unit->exports.end()) continue;
    add_new(kernel.images, {unit});
    add_new(needs.aspects, found->needs.aspects);
    add_new(needs.local_variables, found->needs.local_variables, &local_variable::symbol);
    add_new(needs.imports, found->needs.imports);
    add_new(needs.constants, found->needs.constants);
    add_new(needs.device_variables, found->needs.device_variables);
    needs.uses_scratch |= found->needs.uses_scratch;
    return;
  }
  throw undefined_import(
      "Kernel '" + kernel.description.name + "' calls " + symbol +
      ", but nothing defines it for devices. Mark its definition SYCL_EXTERNAL and compile "
      "it with spoke++.");
}

}  // namespace

digest linked_kernel::identity() const {
  writer parts;
  parts(description);
  for (const image* unit : images) parts(unit->content);
  return digest::of(parts.take());
}

linked_kernel link(const kernel_description& kernel, const image& home, std::span<const image* const> units) {
  linked_kernel linked{kernel, {&home}};
  const requirements& needs = linked.description.needs;
  // Importing a function can add to the list.
  for (std::size_t i = 0; i < needs.imports.size(); ++i)
    add_import(linked, std::string(needs.imports[i]), units);
  linked.description.extend_closure(needs.device_variables.size() - kernel.needs.device_variables.size());
  return linked;
}

}  // namespace spoke::format
