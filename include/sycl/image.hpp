// Images. No device has aspect::image, so an image only describes itself, and making an accessor to it throws
// errc::feature_not_supported.
#pragma once

#include <sycl/access.hpp>
#include <sycl/buffer.hpp>
#include <sycl/property_list.hpp>
#include <sycl/range.hpp>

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

SPOKE_API std::size_t pixel_bytes(image_format format) noexcept;
[[noreturn]] SPOKE_API void refuse_image_access();

template <typename Image, int D, typename AllocatorT>
class image_base : public property_holder, compared_by_identity<Image> {
protected:
  /// An image of one dimension has no pitch.
  using pitch_type = range<D == 1 ? 1 : D - 1>;

public:
  static constexpr auto property_owner = property_owner::buffer;

  range<D> get_range() const { return extent_; }
  template <int N = D, when<(N > 1)> = 0>
  pitch_type get_pitch() const {
    return pitch_;
  }
  std::size_t size() const noexcept { return extent_.size(); }
  std::size_t byte_size() const noexcept {
    return D == 1 ? pitch_[0] : pitch_[pitch_type::dimensions - 1] * extent_[D - 1];
  }
  AllocatorT get_allocator() const { return allocator_; }

protected:
  image_base(image_format format, const range<D>& extent, const property_list& properties = {})
      : image_base(format, extent, AllocatorT(), properties) {}
  image_base(image_format format, const range<D>& extent, AllocatorT allocator,
             const property_list& properties = {})
      : image_base(format, extent, make_index<pitch_type>([&](int d) {
                     return pixel_bytes(format) * extent[0] * (d == 0 ? 1 : extent[d]);
                   }),
                   allocator, properties) {}
  image_base(image_format format, const range<D>& extent, const pitch_type& pitch,
             const property_list& properties = {})
      : image_base(format, extent, pitch, AllocatorT(), properties) {}
  image_base(image_format, const range<D>& extent, const pitch_type& pitch, AllocatorT allocator,
             const property_list& properties = {})
      : property_holder(properties),
        extent_(extent),
        pitch_(pitch),
        allocator_(allocator),
        identity_(std::make_shared<pitch_type>()) {}

private:
  friend backdoor;
  const void* identity() const { return identity_.get(); }

  range<D> extent_;
  pitch_type pitch_;
  AllocatorT allocator_;
  std::shared_ptr<const void> identity_;
};

/// No object of this class can come to exist, so its other members are never called.
template <typename Accessor, typename DataT, access_mode Mode>
class image_accessor_base : compared_by_identity<Accessor> {
public:
  using value_type = std::conditional_t<Mode == access_mode::read, const DataT, DataT>;
  using reference = value_type&;
  using const_reference = const DataT&;
  static constexpr auto property_owner = property_owner::accessor;

  template <typename Image, typename = decltype(std::declval<Image&>().get_allocator())>
  image_accessor_base(Image&, const property_list& = {}) {
    refuse_image_access();
  }
  template <typename Image>
  image_accessor_base(Image&, handler&, const property_list& = {}) {
    refuse_image_access();
  }

  std::size_t size() const noexcept { __builtin_unreachable(); }
  template <typename CoordT>
  std::remove_const_t<DataT> read(const CoordT&) const noexcept {
    __builtin_unreachable();
  }
  template <typename CoordT, access_mode M = Mode, when<M != access_mode::read> = 0>
  void write(const CoordT&, const DataT&) const {
    __builtin_unreachable();
  }

private:
  friend backdoor;
  const void* identity() const { __builtin_unreachable(); }
};

}  // namespace detail

template <typename DataT, int Dimensions, access_mode Mode, image_target Target = image_target::device>
struct unsampled_image_accessor
    : detail::image_accessor_base<unsampled_image_accessor<DataT, Dimensions, Mode, Target>, DataT, Mode> {
  using unsampled_image_accessor::image_accessor_base::image_accessor_base;
};
template <typename DataT, int Dimensions = 1, access_mode Mode = detail::default_mode<DataT>>
struct host_unsampled_image_accessor
    : detail::image_accessor_base<host_unsampled_image_accessor<DataT, Dimensions, Mode>, DataT, Mode> {
  using host_unsampled_image_accessor::image_accessor_base::image_accessor_base;
};
template <typename DataT, int Dimensions, image_target Target = image_target::device>
struct sampled_image_accessor : detail::image_accessor_base<sampled_image_accessor<DataT, Dimensions, Target>,
                                                            DataT, access_mode::read> {
  using sampled_image_accessor::image_accessor_base::image_accessor_base;
};
template <typename DataT, int Dimensions>
struct host_sampled_image_accessor
    : detail::image_accessor_base<host_sampled_image_accessor<DataT, Dimensions>, DataT, access_mode::read> {
  using host_sampled_image_accessor::image_accessor_base::image_accessor_base;
};

// In the constructors, the range may be followed by a pitch, an allocator and a property list.

template <int Dimensions = 1, typename AllocatorT = image_allocator>
class unsampled_image
    : public detail::image_base<unsampled_image<Dimensions, AllocatorT>, Dimensions, AllocatorT> {
public:
  template <typename... Rest>
  unsampled_image(image_format format, const range<Dimensions>& extent, const Rest&... rest)
      : unsampled_image::image_base(format, extent, rest...) {}
  template <typename... Rest>
  unsampled_image(void*, image_format format, const range<Dimensions>& extent, const Rest&... rest)
      : unsampled_image(format, extent, rest...) {}
  template <typename... Rest>
  unsampled_image(const std::shared_ptr<void>&, image_format format, const range<Dimensions>& extent,
                  const Rest&... rest)
      : unsampled_image(format, extent, rest...) {}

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

  // Only an image that has been written is written back.
  template <typename Destination = std::nullptr_t>
  void set_final_data(Destination = nullptr) {}
  void set_write_back(bool = true) {}
};

template <int Dimensions = 1, typename AllocatorT = image_allocator>
class sampled_image
    : public detail::image_base<sampled_image<Dimensions, AllocatorT>, Dimensions, AllocatorT> {
public:
  template <typename... Rest>
  sampled_image(const void*, image_format format, image_sampler, const range<Dimensions>& extent,
                const Rest&... rest)
      : sampled_image::image_base(format, extent, rest...) {}
  template <typename... Rest>
  sampled_image(const std::shared_ptr<const void>&, image_format format, image_sampler,
                const range<Dimensions>& extent, const Rest&... rest)
      : sampled_image::image_base(format, extent, rest...) {}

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
