#include <sycl/image.hpp>

#include "runtime/error.hpp"

namespace sycl {

std::size_t detail::pixel_bytes(image_format format) noexcept {
  using enum image_format;
  switch (format) {
    case r16g16b16a16_unorm:
    case r16g16b16a16_sint:
    case r16g16b16a16_uint:
    case r16b16g16a16_sfloat: return 8;
    case r32b32g32a32_sint:
    case r32b32g32a32_uint:
    case r32g32b32a32_sfloat: return 16;
    default: return 4;
  }
}

void detail::refuse_image_access() {
  spoke::fail(errc::feature_not_supported,
              "An image cannot be accessed, because no device of Spoke has aspect::image. Keep the pixels in "
              "a buffer.");
}

}  // namespace sycl
