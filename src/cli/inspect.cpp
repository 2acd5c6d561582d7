#include "cli/inspect.hpp"

#include "cli/sections.hpp"
#include "cli/text.hpp"
#include "format/ahead_of_time.hpp"
#include "format/archive.hpp"
#include "runtime/devices/device.hpp"
#include "support/error.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <functional>
#include <memory>

namespace spoke::cli {
namespace {

const char* name_of_kind(kernel_kind kind) {
  return kind == kernel_kind::single_task ? "single_task" : kind == kernel_kind::range ? "range" : "nd_range";
}

std::string demangled(const std::string& symbol) {
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  return name ? name.get() : symbol;
}

void describe(const format::requirements& needs) {
  if (!needs.aspects.empty()) print_field("needs", spell_each(needs.aspects, name_of));
  std::uint64_t local_bytes = 0;
  for (const format::local_variable& variable : needs.local_variables) local_bytes += variable.bytes;
  if (local_bytes > 0) print_field("local variables", spell_bytes(local_bytes));
  if (needs.uses_scratch) print_field("scratch memory", "sized at launch");
  for (const std::string& symbol : needs.imports) print_field("imports", demangled(symbol));
}

void describe(const format::kernel_description& kernel) {
  std::cout << "kernel " << kernel.name << '\n';
  if (!kernel.location.empty()) print_field("source", kernel.location);
  print_field("launch", name_of_kind(kernel.kind), ", with a closure of ", spell_bytes(kernel.closure_size));
  if (const auto& size = kernel.required_group_size; size[0] != 0) {
    std::string sides = concat(size[0]);
    for (int axis = 1; axis < 3 && size[axis] != 0; ++axis) sides = concat(size[axis], " x ", sides);
    print_field("work-group size", sides);
  }
  if (kernel.required_sub_group_size != 0) print_field("sub-group size", kernel.required_sub_group_size);
  describe(kernel.needs);
}

void describe(const format::image& unit) {
  std::cout << "== " << unit.source << ": " << spell_bytes(unit.bitcode.size())
            << " of bitcode, for any device\n";
  for (const format::kernel_description& kernel : unit.kernels) describe(kernel);
  for (const format::exported_function& function : unit.exports) {
    std::cout << "function " << demangled(function.symbol) << '\n';
    describe(function.needs);
  }
}

void describe_targets(std::string_view section) {
  if (section.empty()) {
    std::cout
        << "\nTargets: none ahead of time. Each kernel is compiled for its device when it first runs.\n";
    return;
  }
  std::cout << "\nTargets: "
            << spell_each(format::decode_ahead_of_time_code(section).targets, std::identity{}) << " ("
            << spell_bytes(section.size())
            << " ahead of time). Kernels are compiled for other devices when they first run.\n";
}

}  // namespace

void inspect(const std::filesystem::path& binary) {
  const std::string images = read_sections(binary, format::image_section);
  if (images.empty()) {
    throw std::runtime_error(
        binary.string() +
        " has no kernels. Was it built by spoke++, or are they in a library that it loads?");
  }
  try {
    for (const format::image& unit : format::decode_images(images)) describe(unit);
    describe_targets(read_sections(binary, format::ahead_of_time_code_section));
  } catch (const format::malformed& error) {
    throw std::runtime_error(concat("cannot read the kernels in ", binary.string(), ": ", error.what()));
  }
}

}  // namespace spoke::cli
