// The shared ownership of a View's memory, and the options with which it is allocated.
#pragma once

#include <kokkos/detail/spaces.hpp>

#include <cstdint>
#include <string>
#include <utility>

namespace Kokkos {
namespace Impl {

/// The part of an allocation's record that kernels may read, if it was allocated for checked Views.
struct RecordHead {
  char label[64];
};

struct AllocationRequest {
  MemoryKind kind;
  Instance* instance;
  const char* label;
  std::size_t count;
  std::size_t value_bytes;
  /// Whether kernels may want to print the label.
  bool is_checked;
  /// Called before the memory is freed, unless it is null.
  void (*destroy)(const char* label, void* data, std::size_t count);
};

/// A View's share in an allocation. Only the host counts, and copies of a share that does not count do not
/// count either. A move is a copy, because a View that was moved from keeps its address and extents.
class SPOKE_API Tracker {
public:
  Tracker() = default;
  /// Allocates, and sets `data`.
  Tracker(const AllocationRequest& request, void*& data);

  KOKKOS_FORCEINLINE_FUNCTION Tracker(const Tracker& other) noexcept : bits_(other.bits_) {
    if (!__spoke_is_device() && counts()) bits_ = share(bits_);
  }
  Tracker& operator=(Tracker other) noexcept {
    std::swap(bits_, other.bits_);
    return *this;
  }
  KOKKOS_FORCEINLINE_FUNCTION ~Tracker() {
    if (!__spoke_is_device() && counts()) give_up(bits_);
  }

  /// Knows the label, but does not keep the memory.
  Tracker uncounted() const noexcept {
    Tracker copy;
    copy.bits_ = bits_ & ~counted;
    return copy;
  }

  int use_count() const noexcept { return __spoke_is_device() ? 0 : owners(bits_); }
  /// Empty if there is no allocation, or if a kernel cannot read its record.
  const char* label() const noexcept {
    if (!__spoke_is_device()) return full_label(bits_);
    return (bits_ & readable) != 0 ? reinterpret_cast<const RecordHead*>(bits_ & ~flags)->label : "";
  }

  /// While one exists, the copies that this thread makes do not count.
  struct SPOKE_API Pause {
    Pause() noexcept;
    Pause(const Pause&) = delete;
    ~Pause();
  };

private:
  // The low bits of the record's address.
  static constexpr std::uintptr_t counted = 1;
  static constexpr std::uintptr_t readable = 2;
  static constexpr std::uintptr_t flags = counted | readable;

  bool counts() const noexcept { return (bits_ & counted) != 0; }
  static std::uintptr_t share(std::uintptr_t bits) noexcept;
  static void give_up(std::uintptr_t bits) noexcept;
  static int owners(std::uintptr_t bits) noexcept;
  static const char* full_label(std::uintptr_t bits) noexcept;

  std::uintptr_t bits_ = 0;
};

/// Ends the program, naming the label, unless `given` suits a View with these static extents (0 if dynamic).
SPOKE_API void check_rank(const char* label, const std::size_t (&given)[ARRAY_LAYOUT_MAX_RANK],
                          const std::size_t* static_extents, unsigned rank);

/// Zeroes a new View. `tool_id` is that of the execution space that does it.
SPOKE_API void zero_view(const AllocationRequest&, void* data, bool on_device, std::uint32_t tool_id);

struct WithoutInitializing_t {};
struct SequentialHostInit_t {};
struct AllowPadding_t {};

/// The options that have values. Its members are compiled, as every View's constructor would repeat them.
struct SPOKE_API AllocationOptions {
  AllocationOptions() noexcept;
  AllocationOptions(const AllocationOptions&);
  AllocationOptions& operator=(const AllocationOptions&);
  ~AllocationOptions();

  void set_label(const char* text, const char* suffix = "");
  void set_device(const SYCL&) noexcept;

  std::string label;
  /// The only kind of space whose instances differ.
  SYCL device;
};

/// What view_alloc returns.
template <class... Options>
struct ViewCtorProp : AllocationOptions {
  using execution_space = pick_t<is_execution_space, void, Options...>;
  using memory_space = pick_t<is_memory_space, void, Options...>;
  static constexpr bool has_execution_space = !std::is_void_v<execution_space>;
  static constexpr bool has_memory_space = !std::is_void_v<memory_space>;
  static constexpr bool initialize = !is_one_of<WithoutInitializing_t, Options...>;
  static constexpr bool sequential_host_init = is_one_of<SequentialHostInit_t, Options...>;

  template <class... Given>
  explicit ViewCtorProp(const Given&... given) {
    (take(given), ...);
  }

  /// The instance that was given, or else the default one of `Default`.
  template <class Default>
  decltype(auto) space() const {
    using Space = std::conditional_t<has_execution_space, execution_space, Default>;
    if constexpr (std::is_same_v<Space, SYCL>)
      return (device);
    else
      return Space();
  }

  ViewCtorProp labelled(const char* text, const char* suffix = "") const {
    ViewCtorProp copy = *this;
    copy.set_label(text, suffix);
    return copy;
  }

private:
  template <class Option>
  void take([[maybe_unused]] const Option& option) {
    if constexpr (std::is_convertible_v<Option, const char*>)
      set_label(option);
    else if constexpr (std::is_convertible_v<Option, std::string>)
      set_label(static_cast<const std::string&>(option).c_str());
    else if constexpr (std::is_same_v<Option, SYCL>)
      set_device(option);
    else
      static_assert(
          std::is_empty_v<Option>,
          "view_alloc takes a label, spaces, WithoutInitializing, SequentialHostInit and AllowPadding.");
  }
};

template <class T>
inline constexpr bool is_view_ctor_prop = false;
template <class... Options>
inline constexpr bool is_view_ctor_prop<ViewCtorProp<Options...>> = true;

// Both are defined with parallel_for.
template <class T, class Space>
void construct_elements(const Space& space, const char* label, T* data, std::size_t count);
template <class T, class Space>
void destroy_elements(const char* label, void* data, std::size_t count);

template <class T, class Device, class Options>
Tracker allocate_elements(const Options& options, std::size_t count, bool is_checked, T*& data) {
  using Memory = typename Device::memory_space;
  const auto& given = options.template space<typename Device::execution_space>();
  using Given = remove_cvref_t<decltype(given)>;
  constexpr bool is_usable = !Options::sequential_host_init && reaches<Given, Memory>;
  using Fallback =
      std::conditional_t<Options::sequential_host_init, Serial, typename Memory::execution_space>;
  using Space = std::conditional_t<is_usable, Given, Fallback>;
  static_assert(reaches<Space, Memory>, "SequentialHostInit needs memory that the host can access.");

  AllocationRequest request{
      Memory::impl_kind, given.impl_instance(), options.label.c_str(), count, sizeof(T), is_checked, nullptr};
  if constexpr (Options::initialize && !std::is_trivially_destructible_v<T>)
    request.destroy = destroy_elements<T, Space>;
  void* address = nullptr;
  Tracker tracker(request, address);
  data = static_cast<T*>(address);

  if constexpr (Options::initialize) {
    if (count == 0) return tracker;
    const auto& space = [&]() -> decltype(auto) {
      if constexpr (is_usable)
        return (given);
      else
        return Space();
    }();
    if constexpr (std::is_trivially_default_constructible_v<T>)
      zero_view(request, data, is_on_device<Space>, space.impl_tool_id());
    else
      construct_elements(space, request.label, data, count);
    if (!Options::has_execution_space || !is_usable) space.fence("Kokkos::View::initialization");
  }
  return tracker;
}

}  // namespace Impl

inline constexpr Impl::WithoutInitializing_t WithoutInitializing;
inline constexpr Impl::SequentialHostInit_t SequentialHostInit;
/// Spoke never pads.
inline constexpr Impl::AllowPadding_t AllowPadding;

using ViewAllocateWithoutInitializing = Impl::ViewCtorProp<std::string, Impl::WithoutInitializing_t>;

template <class... Options>
auto view_alloc(const Options&... options) {
  return Impl::ViewCtorProp<
      std::conditional_t<std::is_empty_v<Options> || std::is_same_v<Options, SYCL>, Options, std::string>...>(
      options...);
}

namespace Impl {
template <class T>
struct CommonValue {
  using value_type = T;
  using scalar_array_type = T;
};
}  // namespace Impl

/// It names a type that can hold the elements of all the Views, and view_alloc accepts it.
template <class... Views>
Impl::CommonValue<std::common_type_t<typename Views::value_type...>> common_view_alloc_prop(const Views&...) {
  return {};
}

template <class T>
T* view_wrap(T* data) {
  return data;
}

}  // namespace Kokkos
