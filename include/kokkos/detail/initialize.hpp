// Starting and ending Kokkos.
#pragma once

#include <kokkos/Kokkos_Macros.hpp>
#include <kokkos/detail/runtime.hpp>

#include <functional>
#include <optional>
#include <string>
#include <utility>

#ifdef KOKKOS_ENABLE_OPENMP
#include <omp.h>
#endif

namespace Kokkos {

class InitializationSettings {
#define KOKKOS_IMPL_SETTING(type, name)                   \
public:                                                   \
  InitializationSettings& set_##name(type value) {        \
    name##_ = std::move(value);                           \
    return *this;                                         \
  }                                                       \
  bool has_##name() const { return name##_.has_value(); } \
  type get_##name() const { return *name##_; }            \
                                                          \
private:                                                  \
  std::optional<type> name##_;

  KOKKOS_IMPL_SETTING(int, num_threads)
  KOKKOS_IMPL_SETTING(int, device_id)
  KOKKOS_IMPL_SETTING(std::string, map_device_id_by)
  KOKKOS_IMPL_SETTING(bool, disable_warnings)
  KOKKOS_IMPL_SETTING(bool, print_configuration)
  KOKKOS_IMPL_SETTING(bool, tune_internals)
  KOKKOS_IMPL_SETTING(bool, tools_help)
  KOKKOS_IMPL_SETTING(std::string, tools_libs)
  KOKKOS_IMPL_SETTING(std::string, tools_args)
#undef KOKKOS_IMPL_SETTING
};

namespace Impl {

/// Removes the `--kokkos-*` flags that it knows from the command line.
SPOKE_API InitializationSettings take_flags(int& argc, char** argv);

/// `openmp_threads` is OpenMP's own default, or 0 in a program without it.
SPOKE_API void initialize(const InitializationSettings& settings, const char* program, int openmp_threads);

inline void initialize(const InitializationSettings& settings, const char* program) {
#ifdef KOKKOS_ENABLE_OPENMP
  initialize(settings, program, omp_get_max_threads());
  // Programs size their arrays for each thread by omp_get_max_threads.
  omp_set_num_threads(host_concurrency());
#else
  initialize(settings, program, 0);
#endif
}

}  // namespace Impl

inline void initialize(const InitializationSettings& settings = {}) { Impl::initialize(settings, ""); }
inline void initialize(int& argc, char* argv[]) {
  const InitializationSettings settings = Impl::take_flags(argc, argv);
  Impl::initialize(settings, argc > 0 ? argv[0] : "");
}

SPOKE_API void finalize();
/// Hooks run at the start of `finalize`, the last pushed first.
SPOKE_API void push_finalize_hook(std::function<void()> hook);

[[nodiscard]] SPOKE_API bool is_initialized() noexcept;
[[nodiscard]] SPOKE_API bool is_finalized() noexcept;
[[nodiscard]] SPOKE_API int device_id() noexcept;
[[nodiscard]] SPOKE_API int num_devices() noexcept;
[[nodiscard]] inline int num_threads() noexcept { return Impl::host_concurrency(); }
SPOKE_API bool show_warnings() noexcept;
/// Spoke has no tunable internals.
inline bool tune_internals() noexcept { return false; }
SPOKE_API void print_configuration(std::ostream& stream, bool verbose = false);

inline void fence() { Impl::fence_all("Kokkos::fence: Unnamed Global Fence"); }
inline void fence(const char* label) { Impl::fence_all(label); }
inline void fence(const std::string& label) { Impl::fence_all(label.c_str()); }

class [[nodiscard]] ScopeGuard {
public:
  explicit ScopeGuard(const InitializationSettings& settings = {}) { initialize(settings); }
  ScopeGuard(int& argc, char* argv[]) { initialize(argc, argv); }
  ScopeGuard(const ScopeGuard&) = delete;
  ScopeGuard& operator=(const ScopeGuard&) = delete;
  ~ScopeGuard() { finalize(); }
};

}  // namespace Kokkos
