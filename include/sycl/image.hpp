// Images: a buffer of bytes with a layout. The host and host tasks can access one. No device has
// aspect::image, so making an accessor for a kernel throws errc::feature_not_supported.
#pragma once

#include <sycl/accessor.hpp>
#include <sycl/detail/element_traits.hpp>
#include <sycl/host_accessor.hpp>

#include <array>
#include <cstddef>
#include <memory>
#include <type_traits>

namespace sycl {

enum class image_format : int {
  r8g8b8a8_unorm,
  r16g16b16a16_unorm,
  r8g8b8a8_sint,
  r16g16b16a16_sint,
  r32b32g32a32_sint,
  r8g8b8a8_uint,
  r16g16b16a16_uint,
  r32b32g32a32_uint,
  r16b16g16a16_sfloat,
  r32g32b32a32_sfloat,
  b8g8r8a8_unorm,
};
enum class image_target : int { device, host_task };
enum class addressing_mode : int { mirrored_repeat, repeat, clamp_to_edge, clamp, none };
enum class filtering_mode : int { nearest, linear };
enum class coordinate_normalization_mode : int { normalized, unnormalized };

struct image_sampler {
  addressing_mode addressing;
  coordinate_normalization_mode coordinate;
  filtering_mode filtering;
};

using image_allocator = buffer_allocator<std::byte>;

namespace property::image {
using buffer::context_bound, buffer::use_host_ptr, buffer::use_mutex;
}

namespace detail {

/// Red, green, blue and alpha, or x, y and z. A double holds a channel of any format exactly.
using quad = std::array<double, 4>;

/// Axes that the image lacks have size 1. The width comes first.
struct SPOKE_API image_layout {
  image_format format;
  image_sampler sampler;
  std::size_t sizes[3];
  /// The bytes of a row and of a slice.
  std::size_t pitches[2];

  /// Fills in the pitches that are 0.
  void pack() noexcept;
  quad read(const std::byte* pixels, const quad& position) const noexcept;
  quad sample(const std::byte* pixels, const quad& position, int dimensions) const noexcept;
  void write(std::byte* pixels, const quad& position, const quad& colour) const noexcept;
};

[[noreturn]] SPOKE_API void refuse_device_image();

template <typename T>
quad quad_of(const T& elements) {
  quad values{};
  for (int i = 0; i < element_layout<T>::size; ++i) values[i] = element_at<double>(elements, i);
  return values;
}

template <typename Image, int D, typename AllocatorT>
class image_base : public property_holder, compared_by_identity<Image> {
  /// An image of one dimension has no pitch.
  using pitch_type = range<D == 1 ? 1 : D - 1>;
  template <typename, typename, access_mode, typename>
  friend class image_view;

public:
  static constexpr auto property_owner = property_owner::buffer;

  range<D> get_range() const {
    return make_index<range<D>>([&](int d) { return layout_.sizes[d]; });
  }
  template <int N = D, when<(N > 1)> = 0>
  pitch_type get_pitch() const {
    return make_index<pitch_type>([&](int d) { return layout_.pitches[d]; });
  }
  std::size_t size() const noexcept { return get_range().size(); }
  std::size_t byte_size() const noexcept { return pixels_.size(); }
  AllocatorT get_allocator() const { return pixels_.get_allocator(); }

protected:
  template <typename Byte>
  struct source {
    std::shared_ptr<Byte> pixels;
    image_format format;
    range<D> extent;
    image_sampler sampler;
  };

  template <typename Byte>
  image_base(const source<Byte>& from, const property_list& properties = {})
      : image_base(from, AllocatorT(), properties) {}
  template <typename Byte>
  image_base(const source<Byte>& from, AllocatorT allocator, const property_list& properties = {})
      : image_base(from, pitch_type(), allocator, properties) {}
  template <typename Byte>
  image_base(const source<Byte>& from, const pitch_type& pitch, const property_list& properties = {})
      : image_base(from, pitch, AllocatorT(), properties) {}
  template <typename Byte>
  image_base(const source<Byte>& from, const pitch_type& pitch, AllocatorT allocator,
             const property_list& properties = {})
      : property_holder(properties),
        layout_{from.format, from.sampler, {1, 1, 1}, {}},
        pixels_(from.pixels, lay_out(from.extent, pitch), allocator, properties) {}

  image_layout layout_;
  buffer<std::byte, 1, AllocatorT> pixels_;

private:
  friend backdoor;
  const void* identity() const { return backdoor::identity(pixels_); }

  /// Returns the size in bytes.
  std::size_t lay_out(const range<D>& extent, const pitch_type& pitch) {
    for (int d = 0; d < D; ++d) layout_.sizes[d] = extent[d];
    for (int d = 0; d < D - 1; ++d) layout_.pitches[d] = pitch[d];
    layout_.pack();
    return layout_.pitches[1] * layout_.sizes[2];
  }
};

/// `Bytes` is an accessor to the image's buffer.
template <typename Accessor, typename DataT, access_mode Mode, typename Bytes>
class image_view : compared_by_identity<Accessor> {
public:
  using value_type = accessed_element<DataT, Mode>;
  using reference = value_type&;
  using const_reference = const DataT&;
  static constexpr auto property_owner = property_owner::accessor;

  std::size_t size() const noexcept { return layout_.sizes[0] * layout_.sizes[1] * layout_.sizes[2]; }

  /// Integer coordinates name a pixel, and others go through the sampler.
  template <typename CoordT>
  std::remove_const_t<DataT> read(const CoordT& position) const noexcept {
    // This keeps a kernel that could not be launched anyway from being a compile error.
    if (__spoke_is_device()) __builtin_trap();
    // Three dimensions take coordinates of four elements.
    const quad colour = std::is_integral_v<element_of<CoordT>>
                            ? layout_.read(bytes_.get_pointer(), quad_of(position))
                            : layout_.sample(bytes_.get_pointer(), quad_of(position),
                                             std::min(element_layout<CoordT>::size, 3));
    return generate<std::remove_const_t<DataT>>([&](int i) { return colour[i]; });
  }
  template <typename CoordT, access_mode M = Mode, when<M != access_mode::read> = 0>
  void write(const CoordT& position, const DataT& colour) const {
    if (__spoke_is_device()) __builtin_trap();
    layout_.write(bytes_.get_pointer(), quad_of(position), quad_of(colour));
  }

  template <typename Property>
  bool has_property() const noexcept {
    return bytes_.template has_property<Property>();
  }
  template <typename Property>
  Property get_property() const {
    return bytes_.template get_property<Property>();
  }

protected:
  template <typename Image, typename... Rest>
  explicit image_view(std::in_place_t, Image& image, Rest&... rest)
      : layout_(image.layout_), bytes_(image.pixels_, rest...) {}

private:
  friend backdoor;
  const void* identity() const { return backdoor::identity(bytes_); }

  image_layout layout_;
  Bytes bytes_;
};

template <typename Accessor, typename DataT, access_mode Mode, image_target Target>
struct command_image_view
    : image_view<Accessor, DataT, Mode, accessor<std::byte, 1, Mode, target::host_task>> {
  template <typename Image>
  command_image_view(Image& image, handler& group, const property_list& properties = {})
      : command_image_view::image_view(std::in_place, image, group, properties) {
    if constexpr (Target == image_target::device) refuse_device_image();
  }
};

template <typename Accessor, typename DataT, access_mode Mode>
struct host_image_view : image_view<Accessor, DataT, Mode, host_accessor<std::byte, 1, Mode>> {
  template <typename Image, typename = decltype(std::declval<Image&>().get_allocator())>
  host_image_view(Image& image, const property_list& properties = {})
      : host_image_view::image_view(std::in_place, image, properties) {}
};

}  // namespace detail

template <typename DataT, int Dimensions, access_mode Mode, image_target Target = image_target::device>
struct unsampled_image_accessor
    : detail::command_image_view<unsampled_image_accessor<DataT, Dimensions, Mode, Target>, DataT, Mode,
                                 Target> {
  using unsampled_image_accessor::command_image_view::command_image_view;
};
template <typename DataT, int Dimensions = 1, access_mode Mode = detail::default_mode<DataT>>
struct host_unsampled_image_accessor
    : detail::host_image_view<host_unsampled_image_accessor<DataT, Dimensions, Mode>, DataT, Mode> {
  using host_unsampled_image_accessor::host_image_view::host_image_view;
};
template <typename DataT, int Dimensions, image_target Target = image_target::device>
struct sampled_image_accessor : detail::command_image_view<sampled_image_accessor<DataT, Dimensions, Target>,
                                                           DataT, access_mode::read, Target> {
  using sampled_image_accessor::command_image_view::command_image_view;
};
template <typename DataT, int Dimensions>
struct host_sampled_image_accessor
    : detail::host_image_view<host_sampled_image_accessor<DataT, Dimensions>, DataT, access_mode::read> {
  using host_sampled_image_accessor::host_image_view::host_image_view;
};

// In the constructors, the range may be followed by a pitch, an allocator and a property list.

template <int Dimensions = 1, typename AllocatorT = image_allocator>
class unsampled_image
    : public detail::image_base<unsampled_image<Dimensions, AllocatorT>, Dimensions, AllocatorT> {
  using base = typename unsampled_image::image_base;
  using source = typename base::template source<std::byte>;

public:
  template <typename... Rest>
  unsampled_image(const std::shared_ptr<void>& pixels, image_format format, const range<Dimensions>& extent,
                  const Rest&... rest)
      : base(source{{pixels, static_cast<std::byte*>(pixels.get())}, format, extent, {}}, rest...) {}
  template <typename... Rest>
  unsampled_image(void* pixels, image_format format, const range<Dimensions>& extent, const Rest&... rest)
      : base(source{{std::shared_ptr<std::byte>(), static_cast<std::byte*>(pixels)}, format, extent, {}},
             rest...) {}
  template <typename... Rest>
  unsampled_image(image_format format, const range<Dimensions>& extent, const Rest&... rest)
      : base(source{{}, format, extent, {}}, rest...) {}

  template <typename DataT, access_mode Mode = detail::default_mode<DataT>,
            image_target Target = image_target::device>
  unsampled_image_accessor<DataT, Dimensions, Mode, Target> get_access(handler& group,
                                                                       const property_list& properties = {}) {
    return {*this, group, properties};
  }
  template <typename DataT, access_mode Mode = detail::default_mode<DataT>>
  host_unsampled_image_accessor<DataT, Dimensions, Mode> get_host_access(
      const property_list& properties = {}) {
    return {*this, properties};
  }

  template <typename Destination = std::nullptr_t>
  void set_final_data(Destination destination = nullptr) {
    if constexpr (std::is_pointer_v<Destination>)
      this->pixels_.set_final_data(static_cast<void*>(destination));
    else
      this->pixels_.set_final_data(destination);
  }
  void set_write_back(bool enabled = true) { this->pixels_.set_write_back(enabled); }
};

template <int Dimensions = 1, typename AllocatorT = image_allocator>
class sampled_image
    : public detail::image_base<sampled_image<Dimensions, AllocatorT>, Dimensions, AllocatorT> {
  using base = typename sampled_image::image_base;
  using source = typename base::template source<const std::byte>;

public:
  template <typename... Rest>
  sampled_image(const std::shared_ptr<const void>& pixels, image_format format, image_sampler sampler,
                const range<Dimensions>& extent, const Rest&... rest)
      : base(source{{pixels, static_cast<const std::byte*>(pixels.get())}, format, extent, sampler},
             rest...) {}
  template <typename... Rest>
  sampled_image(const void* pixels, image_format format, image_sampler sampler,
                const range<Dimensions>& extent, const Rest&... rest)
      : base(source{{std::shared_ptr<std::byte>(), static_cast<const std::byte*>(pixels)},
                    format,
                    extent,
                    sampler},
             rest...) {}

  template <typename DataT, image_target Target = image_target::device>
  sampled_image_accessor<DataT, Dimensions, Target> get_access(handler& group,
                                                               const property_list& properties = {}) {
    return {*this, group, properties};
  }
  template <typename DataT>
  host_sampled_image_accessor<DataT, Dimensions> get_host_access(const property_list& properties = {}) {
    return {*this, properties};
  }
};

}  // namespace sycl

template <int D, typename A>
struct std::hash<sycl::unsampled_image<D, A>> : sycl::detail::identity_hash {};
template <int D, typename A>
struct std::hash<sycl::sampled_image<D, A>> : sycl::detail::identity_hash {};
template <typename T, int D, sycl::access_mode Mode, sycl::image_target Target>
struct std::hash<sycl::unsampled_image_accessor<T, D, Mode, Target>> : sycl::detail::identity_hash {};
template <typename T, int D, sycl::access_mode Mode>
struct std::hash<sycl::host_unsampled_image_accessor<T, D, Mode>> : sycl::detail::identity_hash {};
template <typename T, int D, sycl::image_target Target>
struct std::hash<sycl::sampled_image_accessor<T, D, Target>> : sycl::detail::identity_hash {};
template <typename T, int D>
struct std::hash<sycl::host_sampled_image_accessor<T, D>> : sycl::detail::identity_hash {};
