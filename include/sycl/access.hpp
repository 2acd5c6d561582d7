// The enumerations and tags that describe an access, with their SYCL 1.2.1 spellings.
#pragma once

#include <type_traits>

namespace sycl {

enum class access_mode : int { read, write, read_write, discard_write, discard_read_write, atomic };

enum class target : int {
  device,
  host_task,
  constant_buffer,
  local,
  host_buffer,
  // Of SYCL 1.2.1's images. Generic code may name them, but no accessor has them.
  image,
  image_array,
  host_image,
  global_buffer = device
};

namespace access {

using mode = access_mode;
using sycl::target;

enum class placeholder : int { false_t, true_t };
enum class address_space : int { global_space, local_space, constant_space, private_space, generic_space };
enum class decorated : int { no, yes, legacy };
enum class fence_space : int { local_space, global_space, global_and_local };

}  // namespace access

template <access_mode Mode>
struct mode_tag_t {
  explicit mode_tag_t() = default;
};

template <access_mode Mode, target Target>
struct mode_target_tag_t {
  explicit mode_target_tag_t() = default;
};

inline constexpr mode_tag_t<access_mode::read> read_only{};
inline constexpr mode_tag_t<access_mode::write> write_only{};
inline constexpr mode_tag_t<access_mode::read_write> read_write{};
inline constexpr mode_target_tag_t<access_mode::read, target::host_task> read_only_host_task{};
inline constexpr mode_target_tag_t<access_mode::write, target::host_task> write_only_host_task{};
inline constexpr mode_target_tag_t<access_mode::read_write, target::host_task> read_write_host_task{};

namespace detail {
template <typename DataT>
inline constexpr access_mode default_mode =
    std::is_const_v<DataT> ? access_mode::read : access_mode::read_write;
}

template <typename DataT, int Dimensions = 1, access_mode Mode = detail::default_mode<DataT>,
          target Target = target::device, access::placeholder IsPlaceholder = access::placeholder::false_t>
class accessor;

template <typename DataT, int Dimensions = 1, access_mode Mode = detail::default_mode<DataT>>
class host_accessor;

template <typename DataT, int Dimensions = 1>
class local_accessor;

}  // namespace sycl
