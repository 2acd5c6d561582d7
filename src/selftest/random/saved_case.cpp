#include "selftest/random/saved_case.hpp"

#include "format/version_1.hpp"

#include <zstd.h>

#include <fstream>
#include <sstream>

namespace spoke::random {
namespace {

/// Version 1's, with the promises of a variant, which that never stored.
struct layout {
  template <typename T>
  static void visit(T& value, auto& archive) {
    if constexpr (requires { value.field; } || requires { value.array; }) {
      T::fields(value, archive);
    } else {
      format::version_1_layout::visit(value, archive);
    }
  }
};

/// The files in `regressions` have these fields, so changing them means converting those.
void visit_fields(auto& saved, auto& visit) {
  auto& planned = saved.planned;
  auto& variant = planned.variant;
  visit(saved.bitcode, planned.kernel, variant.local_size, variant.small_range, variant.global_size,
        variant.values, variant.pointers, planned.launch.scratch_offset, planned.launch.dynamic_local_bytes,
        planned.arguments.item_count);
  for (unsigned axis = 0; axis < 3; ++axis) {
    visit(planned.launch.global_size[axis], planned.launch.group_count[axis],
          planned.launch.local_size[axis]);
  }
  for (auto& number : planned.arguments.numbers) visit(number);
  for (auto& memory : planned.buffers) visit(memory.type, memory.initial, memory.guard_at_end);
}

}  // namespace

void save_case(const test_case& saved, const std::filesystem::path& file) {
  format::basic_writer<layout> out;
  visit_fields(saved, out);
  const std::string bytes = out.take();
  std::string packed(ZSTD_compressBound(bytes.size()), '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), bytes.data(), bytes.size(), ZSTD_maxCLevel()));
  if (!(std::ofstream(file, std::ios::binary) << packed))
    throw std::runtime_error("cannot write " + file.string());
}

test_case load_case(const std::filesystem::path& file) {
  std::ostringstream contents;
  contents << std::ifstream(file, std::ios::binary).rdbuf();
  const std::string_view packed = contents.view();
  const std::size_t size = ZSTD_getFrameContentSize(packed.data(), packed.size());
  if (size >= ZSTD_CONTENTSIZE_ERROR) throw std::runtime_error("cannot read a case from " + file.string());
  std::string bytes(size, '\0');
  bytes.resize(ZSTD_decompress(bytes.data(), bytes.size(), packed.data(), packed.size()));
  format::basic_reader<layout> in(bytes);
  test_case saved;
  visit_fields(saved, in);
  return saved;
}

}  // namespace spoke::random
