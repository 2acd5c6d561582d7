// Execution spaces and memory spaces, and which can reach which.
#pragma once

#include <kokkos/Kokkos_Core_fwd.hpp>
#include <kokkos/detail/abort.hpp>
#include <kokkos/detail/initialize.hpp>
#include <kokkos/detail/layouts.hpp>
#include <kokkos/detail/runtime.hpp>
#include <kokkos/detail/utilities.hpp>
#include <kokkos/impl/Kokkos_Profiling.hpp>

#include <array>
#include <ostream>
#include <string>
#include <vector>

namespace Kokkos {

// A type belongs to a concept if it, or a base of it, names itself as that concept's member type. The
// member's name may end in `_type`.
#define KOKKOS_IMPL_NAMES_ITSELF(name)        \
  template <class T, class = void>            \
  struct impl_is_##name : std::false_type {}; \
  template <class T>                          \
  struct impl_is_##name<T, std::void_t<typename T::name>> : std::is_base_of<typename T::name, T> {};
#define KOKKOS_IMPL_CONCEPT(name)                                                      \
  KOKKOS_IMPL_NAMES_ITSELF(name)                                                       \
  KOKKOS_IMPL_NAMES_ITSELF(name##_type)                                                \
  template <class T>                                                                   \
  struct is_##name : std::disjunction<impl_is_##name<T>, impl_is_##name##_type<T>> {}; \
  template <class T>                                                                   \
  inline constexpr bool is_##name##_v = is_##name<T>::value;
KOKKOS_IMPL_CONCEPT(execution_space)
KOKKOS_IMPL_CONCEPT(memory_space)
KOKKOS_IMPL_CONCEPT(memory_traits)
KOKKOS_IMPL_CONCEPT(array_layout)
KOKKOS_IMPL_CONCEPT(execution_policy)
KOKKOS_IMPL_CONCEPT(reducer)
KOKKOS_IMPL_CONCEPT(team_handle)
#undef KOKKOS_IMPL_CONCEPT
#undef KOKKOS_IMPL_NAMES_ITSELF

template <class ExecutionSpace, class MemorySpace>
struct Device {
  using execution_space = ExecutionSpace;
  using memory_space = MemorySpace;
  using device_type = Device;
};

template <class T>
struct is_device : std::false_type {};
template <class ExecutionSpace, class MemorySpace>
struct is_device<Device<ExecutionSpace, MemorySpace>> : std::true_type {};
template <class T>
struct is_device<const T> : is_device<T> {};
template <class T>
inline constexpr bool is_device_v = is_device<T>::value;

template <class T>
struct is_space : std::bool_constant<is_execution_space_v<T> || is_memory_space_v<T> || is_device_v<T>> {};

namespace Impl {

template <class Self, class ExecutionSpace, MemoryKind Kind>
class MemorySpace {
public:
  using memory_space = Self;
  using execution_space = ExecutionSpace;
  using device_type = Device<ExecutionSpace, Self>;
  using size_type = std::size_t;

  static constexpr MemoryKind impl_kind = Kind;
  static constexpr bool impl_host_reaches = Kind != MemoryKind::device;
  static constexpr bool impl_device_reaches = Kind != MemoryKind::host;

  static constexpr const char* name() { return name_of(Kind); }

  void* allocate(const char* label, std::size_t bytes, std::size_t /*logical_bytes*/ = 0) const {
    return Impl::allocate(Kind, nullptr, label, bytes);
  }
  void* allocate(std::size_t bytes) const { return allocate("[unlabeled]", bytes); }
  template <class Space, when<is_execution_space_v<Space>> = 0>
  void* allocate(const Space& space, const char* label, std::size_t bytes,
                 std::size_t /*logical_bytes*/ = 0) const {
    return Impl::allocate(Kind, space.impl_instance(), label, bytes);
  }
  template <class Space, when<is_execution_space_v<Space>> = 0>
  void* allocate(const Space& space, std::size_t bytes) const {
    return allocate(space, "[unlabeled]", bytes);
  }
  void deallocate(void* address, std::size_t /*bytes*/) const { Impl::deallocate(address); }
  void deallocate(const char* /*label*/, void* address, std::size_t /*bytes*/,
                  std::size_t /*logical_bytes*/ = 0) const {
    Impl::deallocate(address);
  }
};

}  // namespace Impl

class HostSpace : public Impl::MemorySpace<HostSpace, DefaultHostExecutionSpace, Impl::MemoryKind::host> {};
class SYCLDeviceUSMSpace : public Impl::MemorySpace<SYCLDeviceUSMSpace, SYCL, Impl::MemoryKind::device> {};
class SYCLSharedUSMSpace : public Impl::MemorySpace<SYCLSharedUSMSpace, SYCL, Impl::MemoryKind::shared> {};
class SYCLHostUSMSpace
    : public Impl::MemorySpace<SYCLHostUSMSpace, DefaultHostExecutionSpace, Impl::MemoryKind::pinned> {};

/// A View in this space can refer to memory of any other.
class AnonymousSpace : public Impl::MemorySpace<AnonymousSpace, SYCL, Impl::MemoryKind::shared> {};

/// The device that was chosen when the program started. An instance is an in-order queue.
class SYCL {
public:
  using execution_space = SYCL;
  using memory_space = SYCLDeviceUSMSpace;
  using device_type = Device<SYCL, memory_space>;
  using array_layout = LayoutLeft;
  using size_type = std::size_t;
  using scratch_memory_space = ScratchMemorySpace<SYCL>;

  SYCL() = default;
  /// The queue must be in order.
  explicit SYCL(const sycl::queue& queue) : instance_(Impl::make_instance(queue)) {}

  static constexpr const char* name() { return "SYCL"; }
  static bool in_parallel() { return __spoke_is_device(); }
  static int concurrency() { return Impl::concurrency_of(nullptr); }
  sycl::queue& sycl_queue() const { return Impl::queue_of(impl_instance()); }
  void fence() const { fence("Kokkos::SYCL::fence: Unnamed Instance Fence"); }
  void fence(const char* label) const { Impl::fence(impl_instance(), label); }
  void fence(const std::string& label) const { fence(label.c_str()); }
  void print_configuration(std::ostream& stream, bool /*verbose*/ = false) const {
    Impl::print_configuration(impl_instance(), stream);
  }

  friend bool operator==(const SYCL& a, const SYCL& b) { return a.instance_ == b.instance_; }
  friend bool operator!=(const SYCL& a, const SYCL& b) { return !(a == b); }

  static constexpr auto impl_device_type = Tools::Experimental::DeviceType::SYCL;
  std::uint32_t impl_tool_id() const { return Impl::tool_id_of(impl_instance()); }
  std::uint32_t impl_instance_id() const { return spoke::tools::identifier::unpack(impl_tool_id()).instance; }
  Impl::Instance* impl_instance() const { return instance_.get(); }
  SYCL impl_sibling() const { return SYCL(Impl::make_sibling(impl_instance())); }

private:
  explicit SYCL(Impl::Instance* instance) : instance_(instance) {}

  spoke::ref<Impl::Instance> instance_;
};

namespace Impl {

/// Host spaces finish their work before a launch returns, so their instances are all alike. Each has
/// `impl_run(threads, body)`, which calls `body(rank, count)` on at most that many threads at once.
template <class Self, Tools::Experimental::DeviceType Type>
class HostExecutionSpace {
public:
  using execution_space = Self;
  using memory_space = HostSpace;
  using device_type = Device<Self, HostSpace>;
  using array_layout = LayoutRight;
  using size_type = std::size_t;
  using scratch_memory_space = ScratchMemorySpace<Self>;

  void fence() const {
    if (spoke::tools::active())
      fence(std::string("Kokkos::") + Self::name() + "::fence: Unnamed Instance Fence");
  }
  void fence(const char* label) const { const spoke::tools::fence_scope reported(label, impl_tool_id()); }
  void fence(const std::string& label) const { fence(label.c_str()); }
  void print_configuration(std::ostream& stream, bool /*verbose*/ = false) const {
    stream << "Kokkos::" << Self::name() << ": " << Self::concurrency() << " threads\n";
  }

  friend bool operator==(const Self&, const Self&) { return true; }
  friend bool operator!=(const Self&, const Self&) { return false; }

  static constexpr auto impl_device_type = Type;
  static constexpr std::uint32_t impl_instance_id() { return 1; }
  static constexpr std::uint32_t impl_tool_id() {
    return spoke::tools::identifier{static_cast<std::uint32_t>(Type), 0, impl_instance_id()}.pack();
  }
  static constexpr Instance* impl_instance() { return nullptr; }
  static Self impl_sibling() { return {}; }
  static int impl_max_hardware_threads() { return Self::concurrency(); }
  static int impl_thread_pool_size() { return Self::concurrency(); }
};

}  // namespace Impl

struct NewInstance {};

class Serial : public Impl::HostExecutionSpace<Serial, Tools::Experimental::DeviceType::Serial> {
public:
  Serial() = default;
  Serial(NewInstance) {}

  static constexpr const char* name() { return "Serial"; }
  static constexpr int concurrency() { return 1; }
  static constexpr bool in_parallel() { return false; }
  static constexpr int impl_hardware_thread_id() { return 0; }

  template <class Body>
  static void impl_run(int /*threads*/, const Body& body) {
    body(0, 1);
  }
};

class Threads : public Impl::HostExecutionSpace<Threads, Tools::Experimental::DeviceType::Threads> {
public:
  static constexpr const char* name() { return "Threads"; }
  static int concurrency() { return Impl::host_concurrency(); }
  static bool in_parallel() { return Impl::in_host_region(); }
  /// Kernels name it too, in a branch for each space.
  static int impl_hardware_thread_id() { return __spoke_is_device() ? 0 : Impl::host_rank(); }

  template <class Body>
  static void impl_run(int threads, const Body& body) {
    const auto call = [](const void* erased, int rank, int count) {
      (*static_cast<const Body*>(erased))(rank, count);
    };
    Impl::run_on_threads(threads, call, &body);
  }
};

#ifdef KOKKOS_ENABLE_OPENMP
class OpenMP : public Impl::HostExecutionSpace<OpenMP, Tools::Experimental::DeviceType::OpenMP> {
public:
  OpenMP() = default;
  /// Every instance has all the threads.
  explicit OpenMP(int /*pool_size*/) {}

  static constexpr const char* name() { return "OpenMP"; }
  static int concurrency() { return Impl::host_concurrency(); }
  static bool in_parallel() { return omp_in_parallel() != 0; }
  static int impl_hardware_thread_id() { return __spoke_is_device() ? 0 : omp_get_thread_num(); }

  template <class Body>
  static void impl_run(int threads, const Body& body) {
#pragma omp parallel num_threads(threads)
    body(omp_get_thread_num(), omp_get_num_threads());
  }
};
#endif

namespace Impl {

/// Kokkos 4.6 gave a vector, and later versions give an array.
template <class Space, std::size_t N>
struct Partitions : std::vector<Space> {
  operator std::array<Space, N>() const {
    std::array<Space, N> all;
    std::copy(this->begin(), this->end(), all.begin());
    return all;
  }
  template <std::size_t I>
  Space get() const {
    return (*this)[I];
  }
};

}  // namespace Impl

namespace Experimental {

/// One instance for each weight. They share the whole device, so the weights' values mean nothing.
template <class Space, class Weight>
std::vector<Space> partition_space(const Space& space, const std::vector<Weight>& weights) {
  std::vector<Space> instances(weights.size());
  for (Space& instance : instances) instance = space.impl_sibling();
  return instances;
}
template <class Space, class... Weights, Impl::when<(std::is_arithmetic_v<Weights> && ...)> = 0>
Impl::Partitions<Space, sizeof...(Weights)> partition_space(const Space& space, Weights... weights) {
  return {partition_space(space, std::vector<double>{static_cast<double>(weights)...})};
}

}  // namespace Experimental

namespace Impl {

template <class Space>
inline constexpr bool is_on_device = std::is_same_v<typename Space::execution_space, SYCL>;

template <class ExecutionSpace, class MemorySpace>
inline constexpr bool reaches =
    is_on_device<ExecutionSpace> ? MemorySpace::impl_device_reaches : MemorySpace::impl_host_reaches;

/// Whether a View in `To` may refer to memory of `From`.
template <class To, class From>
struct MemorySpaceAccess {
  static constexpr bool accessible = reaches<To, From>;
  static constexpr bool deepcopy = true;
  static constexpr bool assignable =
      std::is_same_v<To, From> || is_one_of<AnonymousSpace, To, From> ||
      (is_one_of<To, HostSpace, SYCLDeviceUSMSpace> && accessible && is_on_device<To> == is_on_device<From>);
};

/// The space in which host code sees a mirror of `Space`'s memory.
template <class Space>
struct HostMirror {
  using memory_space =
      std::conditional_t<Space::memory_space::impl_host_reaches, typename Space::memory_space, HostSpace>;
  using type = std::conditional_t<
      !Space::memory_space::impl_host_reaches, HostSpace,
      std::conditional_t<is_on_device<Space>, Device<DefaultHostExecutionSpace, memory_space>, Space>>;
};

}  // namespace Impl

template <class AccessSpace, class MemorySpace>
struct SpaceAccessibility {
  static constexpr bool accessible = Impl::reaches<AccessSpace, typename MemorySpace::memory_space>;
  static constexpr bool assignable = is_memory_space_v<AccessSpace> &&
                                     Impl::MemorySpaceAccess<typename AccessSpace::memory_space,
                                                             typename MemorySpace::memory_space>::assignable;
  static constexpr bool deepcopy = true;
  using space =
      std::conditional_t<std::is_same_v<typename AccessSpace::memory_space, MemorySpace> || !accessible,
                         AccessSpace, Device<typename AccessSpace::execution_space, MemorySpace>>;
};

/// Hands out a team's scratch memory. Requests for the team and for its threads draw on the same bytes, so
/// every thread must make the same requests in the same order.
template <class ExecutionSpace>
class ScratchMemorySpace {
public:
  using memory_space = ScratchMemorySpace;
  using execution_space = ExecutionSpace;
  using device_type = Device<ExecutionSpace, ScratchMemorySpace>;
  using array_layout = typename ExecutionSpace::array_layout;
  using size_type = std::size_t;

  static constexpr int ALIGN = 8;
  static constexpr bool impl_device_reaches = Impl::is_on_device<ExecutionSpace>;
  static constexpr bool impl_host_reaches = !impl_device_reaches;
  static constexpr auto impl_kind = impl_device_reaches ? Impl::MemoryKind::device : Impl::MemoryKind::host;

  ScratchMemorySpace() = default;
  ScratchMemorySpace(void* near, std::size_t near_bytes, void* far = nullptr, std::size_t far_bytes = 0)
      : near_{static_cast<char*>(near), near_bytes}, far_{static_cast<char*>(far), far_bytes} {}

  static constexpr const char* name() { return "ScratchMemorySpace"; }

  /// Null if too little is left.
  void* get_shmem_aligned(std::size_t bytes, std::size_t alignment, int level = -1) const {
    const ScratchMemorySpace before = *this;
    void* const address = impl_take(bytes, alignment, level);
    if (!impl_is_overdrawn()) return address;
    near_ = before.near_;
    far_ = before.far_;
    return nullptr;
  }
  void* get_shmem(std::size_t bytes, int level = -1) const { return get_shmem_aligned(bytes, 1, level); }

  /// Does not check, which lets the compiler see what kind of memory the result is in.
  void* impl_take(std::size_t bytes, std::size_t alignment, int level = -1) const {
    return (level < 0 ? level_ : level) == 0 ? take(near_, bytes, alignment) : take(far_, bytes, alignment);
  }
  bool impl_is_overdrawn() const { return near_.used > near_.capacity || far_.used > far_.capacity; }

  /// Makes each later request take `copies` blocks at `level`, and return the one numbered `own_copy`.
  const ScratchMemorySpace& impl_select(int level, int copies, int own_copy) const {
    level_ = level;
    copies_ = copies;
    own_copy_ = own_copy;
    return *this;
  }

private:
  struct Pool {
    char* start = nullptr;
    std::size_t capacity = 0;
    std::size_t used = 0;
  };
  static constexpr std::size_t pool_alignment = 16;

  void* take(Pool& pool, std::size_t bytes, std::size_t alignment) const {
    const std::size_t skew =
        pool_alignment % alignment == 0 ? 0 : reinterpret_cast<std::uintptr_t>(pool.start);
    const std::size_t offset = (skew + pool.used + alignment - 1) / alignment * alignment - skew;
    pool.used = offset + bytes * copies_;
    return pool.start + offset + bytes * own_copy_;
  }

  mutable Pool near_;
  mutable Pool far_;
  mutable int level_ = 0;
  mutable int copies_ = 1;
  mutable int own_copy_ = 0;
};

template <class Space = DefaultExecutionSpace>
void* kokkos_malloc(const std::string& label, std::size_t bytes) {
  return typename Space::memory_space().allocate(label.c_str(), bytes);
}
template <class Space = DefaultExecutionSpace>
void* kokkos_malloc(std::size_t bytes) {
  return kokkos_malloc<Space>("no-label", bytes);
}
template <class Space = DefaultExecutionSpace>
void* kokkos_realloc(void* address, std::size_t bytes) {
  return Impl::reallocate(Space::memory_space::impl_kind, address, bytes);
}
template <class Space = DefaultExecutionSpace>
void kokkos_free(void* address) {
  Impl::deallocate(address);
}

namespace Impl {

/// Not part of Kokkos's public interface, but many programs use it to copy raw memory.
template <class ToSpace, class FromSpace, class ExecutionSpace = void>
struct DeepCopy {
  DeepCopy(void* to, const void* from, std::size_t bytes) { copy_bytes(to, from, bytes); }
  template <class Space>
  DeepCopy(const Space& /*space*/, void* to, const void* from, std::size_t bytes)
      : DeepCopy(to, from, bytes) {}
};

}  // namespace Impl
}  // namespace Kokkos

template <class Space, std::size_t N>
struct std::tuple_size<Kokkos::Impl::Partitions<Space, N>> : std::integral_constant<std::size_t, N> {};
template <std::size_t I, class Space, std::size_t N>
struct std::tuple_element<I, Kokkos::Impl::Partitions<Space, N>> {
  using type = Space;
};
