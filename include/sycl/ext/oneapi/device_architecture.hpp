// sycl_ext_oneapi_device_architecture.
#pragma once

#include <spoke/api.hpp>
#include <spoke/builtins.hpp>
#include <spoke/device.hpp>

namespace sycl::ext::oneapi::experimental {

/// The value for an NVIDIA GPU is its compute capability times ten, also for one that has no name here.
enum class architecture : int {
  unknown = 0,
  x86_64 = 1,
  nvidia_gpu_sm_50 = 50,
  nvidia_gpu_sm_52 = 52,
  nvidia_gpu_sm_53 = 53,
  nvidia_gpu_sm_60 = 60,
  nvidia_gpu_sm_61 = 61,
  nvidia_gpu_sm_62 = 62,
  nvidia_gpu_sm_70 = 70,
  nvidia_gpu_sm_72 = 72,
  nvidia_gpu_sm_75 = 75,
  nvidia_gpu_sm_80 = 80,
  nvidia_gpu_sm_86 = 86,
  nvidia_gpu_sm_87 = 87,
  nvidia_gpu_sm_89 = 89,
  nvidia_gpu_sm_90 = 90,
  nvidia_gpu_sm_100 = 100,
  nvidia_gpu_sm_120 = 120,
  // No device reports these. Each maker's are in order of age.
  intel_gpu_bdw = 10000,
  intel_gpu_skl = 10001,
  intel_gpu_kbl = 10002,
  intel_gpu_cfl = 10003,
  intel_gpu_apl = 10004,
  intel_gpu_glk = 10005,
  intel_gpu_whl = 10006,
  intel_gpu_aml = 10007,
  intel_gpu_cml = 10008,
  intel_gpu_icllp = 10009,
  intel_gpu_ehl = 10010,
  intel_gpu_tgllp = 10011,
  intel_gpu_rkl = 10012,
  intel_gpu_adl_s = 10013,
  intel_gpu_adl_p = 10014,
  intel_gpu_adl_n = 10015,
  intel_gpu_dg1 = 10016,
  intel_gpu_acm_g10 = 10017,
  intel_gpu_acm_g11 = 10018,
  intel_gpu_acm_g12 = 10019,
  intel_gpu_pvc = 10020,
  intel_gpu_pvc_vg = 10021,
  intel_gpu_mtl_u = 10022,
  intel_gpu_mtl_h = 10023,
  intel_gpu_arl_h = 10024,
  intel_gpu_bmg_g21 = 10025,
  intel_gpu_bmg_g31 = 10026,
  intel_gpu_lnl_m = 10027,
  intel_gpu_ptl_h = 10028,
  intel_gpu_ptl_u = 10029,
  intel_gpu_wcl = 10030,
  intel_gpu_dg2_g10 = intel_gpu_acm_g10,
  intel_gpu_dg2_g11 = intel_gpu_acm_g11,
  intel_gpu_dg2_g12 = intel_gpu_acm_g12,
  amd_gpu_gfx900 = 20000,
  amd_gpu_gfx906 = 20001,
  amd_gpu_gfx908 = 20002,
  amd_gpu_gfx90a = 20003,
  amd_gpu_gfx940 = 20004,
  amd_gpu_gfx941 = 20005,
  amd_gpu_gfx942 = 20006,
  amd_gpu_gfx1030 = 20007,
  amd_gpu_gfx1031 = 20008,
  amd_gpu_gfx1100 = 20009,
  amd_gpu_gfx1101 = 20010,
  amd_gpu_gfx1102 = 20011,
  amd_gpu_gfx1200 = 20012,
  amd_gpu_gfx1201 = 20013,
};

enum class arch_category : int { intel_gpu, nvidia_gpu, amd_gpu };

namespace info::device {
struct architecture {
  using return_type = experimental::architecture;
  SPOKE_API static return_type query(const spoke::device& subject);
};
}  // namespace info::device

}  // namespace sycl::ext::oneapi::experimental

namespace sycl::detail {

using ext::oneapi::experimental::arch_category, ext::oneapi::experimental::architecture;

constexpr bool is_in_category(architecture which, arch_category category) noexcept {
  if (which >= architecture::amd_gpu_gfx900) return category == arch_category::amd_gpu;
  if (which >= architecture::intel_gpu_bdw) return category == arch_category::intel_gpu;
  return which > architecture::x86_64 && category == arch_category::nvidia_gpu;
}

/// Whether the kernel's own architecture is of the same maker as `other`, and so can be compared with it.
inline bool compares_with(architecture other) noexcept {
  const auto both_in = [other](arch_category category) {
    return is_in_category(other, category) &&
           is_in_category(static_cast<architecture>(__spoke_architecture()), category);
  };
  return both_in(arch_category::intel_gpu) || both_in(arch_category::nvidia_gpu) ||
         both_in(arch_category::amd_gpu);
}

/// Each test, with its template parameters and its condition on the architecture `own`.
#define SPOKE_FOR_EACH_ARCHITECTURE_TEST(X)                                                            \
  X(is, ((own == Wanted) || ...), architecture... Wanted)                                              \
  X(is, (sycl::detail::is_in_category(own, First) || ... || sycl::detail::is_in_category(own, Rest)),  \
    arch_category First, arch_category... Rest)                                                        \
  X(is_lt, sycl::detail::compares_with(Other) && own < Other, architecture Other)                      \
  X(is_le, sycl::detail::compares_with(Other) && own <= Other, architecture Other)                     \
  X(is_gt, sycl::detail::compares_with(Other) && own > Other, architecture Other)                      \
  X(is_ge, sycl::detail::compares_with(Other) && own >= Other, architecture Other)                     \
  X(is_between, sycl::detail::compares_with(Least) && own >= Least && own <= Most, architecture Least, \
    architecture Most)

/// A chain of tests. The code generator knows the architecture, and keeps only the branch that is taken.
struct architecture_chain {
  bool is_open;

#define SPOKE_TEST(name, condition, ...)                                    \
  template <__VA_ARGS__, typename Function>                                 \
  architecture_chain else_if_architecture_##name(Function function) const { \
    const auto own = static_cast<architecture>(__spoke_architecture());     \
    return take(condition, function);                                       \
  }
  SPOKE_FOR_EACH_ARCHITECTURE_TEST(SPOKE_TEST)
#undef SPOKE_TEST

  template <typename Function>
  void otherwise(Function function) const {
    take(true, function);
  }

  template <typename Function>
  architecture_chain take(bool holds, Function& function) const {
    if (is_open && holds) function();
    return {is_open && !holds};
  }
};

}  // namespace sycl::detail

namespace sycl::ext::oneapi::experimental {

#define SPOKE_TEST(name, condition, ...)                                       \
  template <__VA_ARGS__, typename Function>                                    \
  sycl::detail::architecture_chain if_architecture_##name(Function function) { \
    const auto own = static_cast<architecture>(__spoke_architecture());        \
    return sycl::detail::architecture_chain{true}.take(condition, function);   \
  }
SPOKE_FOR_EACH_ARCHITECTURE_TEST(SPOKE_TEST)
#undef SPOKE_TEST
#undef SPOKE_FOR_EACH_ARCHITECTURE_TEST

}  // namespace sycl::ext::oneapi::experimental
