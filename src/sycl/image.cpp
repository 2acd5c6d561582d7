// Pixel formats and sampling, for images on the host.
#include <sycl/half.hpp>
#include <sycl/image.hpp>

#include "support/error.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace sycl::detail {
namespace {

/// How the four channels of a pixel are stored.
template <typename T, bool Normalised = false>
struct channels {
  static constexpr std::size_t bytes = 4 * sizeof(T);
  static constexpr double largest = std::numeric_limits<T>::max();

  static quad load(const std::byte* pixel) {
    T stored[4];
    std::memcpy(stored, pixel, bytes);
    quad colour;
    std::ranges::transform(stored, colour.begin(),
                           [](T x) { return static_cast<double>(x) / (Normalised ? largest : 1); });
    return colour;
  }

  static void store(std::byte* pixel, const quad& colour) {
    T stored[4];
    std::ranges::transform(colour, stored, [](double x) {
      if constexpr (std::is_integral_v<T>)
        x = std::fmin(std::fmax(std::rint(Normalised ? x * largest : x), std::numeric_limits<T>::lowest()),
                      largest);
      return static_cast<T>(x);
    });
    std::memcpy(pixel, stored, bytes);
  }
};

template <typename Visit>
auto with_channels(image_format format, const Visit& visit) {
  using enum image_format;
  switch (format) {
    case r16g16b16a16_unorm: return visit(channels<std::uint16_t, true>());
    case r8g8b8a8_sint: return visit(channels<std::int8_t>());
    case r16g16b16a16_sint: return visit(channels<std::int16_t>());
    case r32b32g32a32_sint: return visit(channels<std::int32_t>());
    case r8g8b8a8_uint: return visit(channels<std::uint8_t>());
    case r16g16b16a16_uint: return visit(channels<std::uint16_t>());
    case r32b32g32a32_uint: return visit(channels<std::uint32_t>());
    case r16b16g16a16_sfloat: return visit(channels<half>());
    case r32g32b32a32_sfloat: return visit(channels<float>());
    default: return visit(channels<std::uint8_t, true>());
  }
}

std::size_t pixel_bytes(image_format format) {
  return with_channels(format, [](auto kind) { return kind.bytes; });
}

/// Between the order in memory and red, green, blue, alpha.
quad reordered(image_format format, quad colour) {
  if (format == image_format::b8g8r8a8_unorm) std::swap(colour[0], colour[2]);
  return colour;
}

/// Negative outside the image.
std::ptrdiff_t offset_of(const image_layout& layout, const quad& position) {
  const std::size_t strides[] = {pixel_bytes(layout.format), layout.pitches[0], layout.pitches[1]};
  std::size_t offset = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (!(position[axis] >= 0 && position[axis] < layout.sizes[axis])) return -1;
    offset += static_cast<std::size_t>(position[axis]) * strides[axis];
  }
  return offset;
}

/// The pixel that stands for `index`, which may be outside the image.
double addressed(addressing_mode mode, double index, double size) {
  const auto wrapped = [&](double period) { return index - period * std::floor(index / period); };
  switch (mode) {
    case addressing_mode::repeat: return wrapped(size);
    case addressing_mode::mirrored_repeat:
      return std::min(wrapped(2 * size), 2 * size - 1 - wrapped(2 * size));
    case addressing_mode::clamp: return index;
    default: return std::fmax(std::fmin(index, size - 1), 0);
  }
}

}  // namespace

void image_layout::pack() noexcept {
  if (pitches[0] == 0) pitches[0] = sizes[0] * pixel_bytes(format);
  if (pitches[1] == 0) pitches[1] = sizes[1] * pitches[0];
}

quad image_layout::read(const std::byte* pixels, const quad& position) const noexcept {
  const std::ptrdiff_t offset = offset_of(*this, position);
  if (offset < 0) return {};
  return reordered(format, with_channels(format, [&](auto kind) { return kind.load(pixels + offset); }));
}

void image_layout::write(std::byte* pixels, const quad& position, const quad& colour) const noexcept {
  const std::ptrdiff_t offset = offset_of(*this, position);
  if (offset >= 0)
    with_channels(format, [&](auto kind) { kind.store(pixels + offset, reordered(format, colour)); });
}

quad image_layout::sample(const std::byte* pixels, const quad& position, int dimensions) const noexcept {
  const bool linear = sampler.filtering == filtering_mode::linear;
  const bool normalised = sampler.coordinate == coordinate_normalization_mode::normalized;
  quad sum{};
  for (int corner = 0; corner < (linear ? 1 << dimensions : 1); ++corner) {
    quad pixel{};
    double weight = 1;
    for (int axis = 0; axis < dimensions; ++axis) {
      const auto size = static_cast<double>(sizes[axis]);
      // A pixel's centre is half a unit from its edge.
      const double at = position[axis] * (normalised ? size : 1) - (linear ? 0.5 : 0);
      const int step = corner >> axis & 1;
      if (linear) weight *= 1 - std::abs(std::floor(at) + step - at);
      pixel[axis] = addressed(sampler.addressing, std::floor(at) + step, size);
    }
    const quad colour = read(pixels, pixel);
    for (int i = 0; i < 4; ++i) sum[i] += weight * colour[i];
  }
  return sum;
}

void refuse_device_image() {
  spoke::fail(errc::feature_not_supported,
              "A kernel cannot access an image, because no device of Spoke has aspect::image. Keep the "
              "pixels in a buffer.");
}

}  // namespace sycl::detail
