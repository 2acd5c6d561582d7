// The checks on buffers' and accessors' ranges.
#include <sycl/detail/buffer_view.hpp>

#include "support/error.hpp"

#include <algorithm>
#include <ostream>

namespace sycl::detail {

static std::ostream& operator<<(std::ostream& out, const box& index) {
  for (int d = 3 - index.dimensions; d < 3; ++d)
    out << (d == 3 - index.dimensions ? "{" : ", ") << index.sizes[d];
  return out << '}';
}

namespace {

void check_inside(const char* what, const box& whole, const box& part, const box& offset) {
  for (int d = 0; d < 3; ++d) {
    if (part.sizes[d] <= whole.sizes[d] && offset.sizes[d] <= whole.sizes[d] - part.sizes[d]) continue;
    spoke::fail(errc::invalid, what, " of range ", part, " at offset ", offset,
                " does not fit in its buffer of range ", whole, '.');
  }
}

}  // namespace

std::size_t byte_count(const box& extent, std::size_t element_bytes) {
  if (std::ranges::count(extent.sizes, 0) > 0) return 0;
  std::size_t bytes = element_bytes;
  for (const std::size_t size : extent.sizes) {
    if (!__builtin_mul_overflow(bytes, size, &bytes)) continue;
    spoke::fail(errc::memory_allocation, "A range of ", extent, " with elements of ", element_bytes,
                " bytes is larger than any memory. Was a negative number converted to size_t?");
  }
  return bytes;
}

void check_sub_buffer(const box& whole, const box& part, const box& offset, bool nested) {
  if (nested)
    spoke::fail(errc::invalid,
                "A sub-buffer cannot have sub-buffers. Make this one from the original buffer.");
  check_inside("A sub-buffer", whole, part, offset);
  bool spans_several = false;
  for (int d = 0; d < 3; ++d) {
    if (spans_several && part.sizes[d] != whole.sizes[d]) {
      spoke::fail(errc::invalid, "A sub-buffer of range ", part, " is not contiguous in its buffer of range ",
                  whole, ". Use whole rows, or a ranged accessor.");
    }
    spans_several |= part.sizes[d] > 1;
  }
}

void check_reinterpretation(std::size_t old_bytes, std::size_t new_bytes) {
  if (old_bytes == new_bytes) return;
  spoke::fail(errc::invalid, "A buffer of ", old_bytes, " bytes cannot be reinterpreted as one of ",
              new_bytes, " bytes. Give a range of the same size in bytes, or reinterpret a sub-buffer.");
}

spoke::access_request describe_access(const box& whole, const box& part, const box& offset,
                                      std::size_t element_bytes, access_mode mode, bool no_init) {
  check_inside("An accessor", whole, part, offset);
  if (no_init && mode == access_mode::read) {
    spoke::fail(errc::invalid,
                "A read-only accessor cannot have no_init, which discards the data that it would read.");
  }
  spoke::access_request request;
  request.offset = ((offset.sizes[0] * whole.sizes[1] + offset.sizes[1]) * whole.sizes[2] + offset.sizes[2]) *
                   element_bytes;
  request.writes = mode != access_mode::read;
  // The elements outside a ranged accessor must survive.
  request.discards =
      (no_init || mode == access_mode::discard_write || mode == access_mode::discard_read_write) &&
      std::ranges::equal(part.sizes, whole.sizes);
  return request;
}

}  // namespace sycl::detail
