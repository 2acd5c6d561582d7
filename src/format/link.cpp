#include "format/link.hpp"

#include "format/indirect_calls.hpp"
#include "format/version_1.hpp"

#include <algorithm>
#include <functional>
#include <set>

namespace spoke::format {
namespace {

template <typename T, typename Key = std::identity>
void add_new(std::vector<T>& to, const std::vector<T>& from, Key key = {}) {
  for (const T& value : from) {
    if (std::ranges::find(to, std::invoke(key, value), key) == to.end()) to.push_back(value);
  }
}

void add_needs(requirements& needs, const requirements& more) {
  add_new(needs.aspects, more.aspects);
  add_new(needs.local_variables, more.local_variables, &local_variable::symbol);
  add_new(needs.imports, more.imports);
  add_new(needs.constants, more.constants);
  add_new(needs.device_variables, more.device_variables);
  needs.uses_scratch |= more.uses_scratch;
}

/// Whether `symbol`, and all that it needs in turn, is defined.
bool can_import(const image& importer, const std::string& symbol, const resolver& resolve,
                std::set<const exported_function*>& seen) {
  if (symbol.starts_with(call_prefix) || symbol.starts_with(table_prefix)) return true;
  const image* const unit = resolve(importer, symbol);
  if (!unit) return false;
  const exported_function* const found = find_export(*unit, symbol);
  return !seen.insert(found).second ||
         std::ranges::all_of(found->needs.imports,
                             [&](const std::string& next) { return can_import(*unit, next, resolve, seen); });
}

/// One that cannot be linked is left out, since the kernel may well never call it.
std::set<std::string> callees_of(const std::string& call, const image& home, const resolver& resolve,
                                 const unit_lister& all_units) {
  std::set<std::string> callees;
  for (const image* unit : all_units()) {
    for (const exported_function& offered : unit->exports) {
      std::set<const exported_function*> seen;
      if (may_reach(call, offered.symbol) && can_import(home, offered.symbol, resolve, seen))
        callees.insert(offered.symbol);
    }
  }
  return callees;
}

}  // namespace

digest linked_kernel::identity() const {
  // Ahead-of-time code is found by this, so a field that a description gains must not change it.
  basic_writer<version_1_layout> parts;
  parts(description);
  for (const image* unit : images) parts(unit->content);
  return digest::of(parts.take());
}

job linked_kernel::job_for(target processor, variant promises) const {
  job made{std::move(processor), std::move(promises), description, {}, bindings, {}, parts};
  for (const image* unit : images) {
    made.bitcode.push_back(unit->bitcode);
    made.contents.push_back(unit->content);
  }
  return made;
}

const exported_function* find_export(const image& unit, const std::string& symbol) {
  const auto found = std::ranges::find(unit.exports, symbol, &exported_function::symbol);
  return found == unit.exports.end() ? nullptr : &*found;
}

linked_kernel link(const kernel_description& kernel, const image& home, const resolver& resolve,
                   const unit_lister& all_units) {
  linked_kernel linked{kernel, {&home}};
  std::set<std::pair<std::uint32_t, std::string>> bound;
  const auto bind = [&](std::uint32_t unit, const std::string& symbol) {
    if (bound.emplace(unit, symbol).second) linked.bindings.push_back({unit, symbol});
  };
  const auto want = [&](std::uint32_t unit, const requirements& needs) {
    for (const std::string& symbol : needs.imports) {
      if (symbol.starts_with(call_prefix)) {
        if (!bound.emplace(0, symbol).second) continue;
        for (const std::string& callee : callees_of(symbol, home, resolve, all_units)) bind(0, callee);
      } else if (!symbol.starts_with(table_prefix) || resolve(*linked.images[unit], symbol)) {
        bind(unit, symbol);
      }
    }
  };
  want(0, kernel.needs);
  // Importing a function can add to the list.
  for (std::size_t next = 0; next < linked.bindings.size(); ++next) {
    binding& wanted = linked.bindings[next];
    const image* const unit = resolve(*linked.images[wanted.unit], wanted.symbol);
    if (!unit) {
      throw undefined_import(
          "Kernel '" + kernel.name + "' calls " + wanted.symbol +
          ", but nothing defines it for devices. Mark its definition SYCL_EXTERNAL and compile "
          "it with spoke++.");
    }
    add_new(linked.images, {unit});
    wanted.definer = std::ranges::find(linked.images, unit) - linked.images.begin();
    const requirements& needs = find_export(*unit, wanted.symbol)->needs;
    add_needs(linked.description.needs, needs);
    want(wanted.definer, needs);
  }
  linked.description.extend_closure(linked.description.needs.device_variables.size() -
                                    kernel.needs.device_variables.size());
  return linked;
}

linked_kernel link(const kernel_description& kernel, const image& home, std::span<const image> units) {
  const auto resolve = [&](const image& /*importer*/, const std::string& symbol) {
    const image* weak = nullptr;
    for (const image& unit : units) {
      const exported_function* const found = find_export(unit, symbol);
      if (found && std::ranges::count(found->needs.imports, symbol) == 0) return &unit;
      if (found && !weak) weak = &unit;
    }
    return weak;
  };
  return link(kernel, home, resolve, [&] {
    std::vector<const image*> all;
    for (const image& unit : units) all.push_back(&unit);
    return all;
  });
}

}  // namespace spoke::format
