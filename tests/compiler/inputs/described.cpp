#include "launch.hpp"

// The attributes' names stay free for other uses.
constexpr int reqd_work_group_size(int size) { return 2 * size; }
constexpr bool device_has = true;
static_assert(device_has);

template <int Size>
struct functor {
  [[sycl::reqd_work_group_size(Size, 2)]] void operator()() const {}
};

struct declared_apart {
  void operator()() const [[sycl::reqd_sub_group_size(4)]];
};
void declared_apart::operator()() const {}

template <int Size>
void dependent() {
  constexpr int doubled = reqd_work_group_size(Size);
  launch<class dependent_name>(
      []() [[sycl::reqd_work_group_size(doubled), intel::reqd_sub_group_size(Size)]] {});
}

SYCL_EXTERNAL int imported(int);

template <sycl::aspect aspect>
SYCL_EXTERNAL [[sycl::device_has(aspect)]] void only_declared();

SYCL_EXTERNAL void* exported() { return __spoke_scratch(); }

inline int only_for_kernels(int x) { return imported(x); }

#define HINTED [[sycl::work_group_size_hint(32)]] [[sycl::vec_type_hint(float)]]

namespace Kokkos {
struct lodger {
  void operator()() const [[sycl::reqd_sub_group_size(8)]] {}
};
}  // namespace Kokkos

void solve(int* p, double* d) {
  launch([] {});
  launch<class three_sizes>([]() [[sycl::reqd_work_group_size(2, 4, 8)]] {});
  launch<class hinted>([]() noexcept HINTED -> void {});
  launch<class older>([]() [[cl::reqd_work_group_size(4, 4), intel::kernel_args_restrict]] {});
  launch<class gnu>([]() __attribute__((reqd_work_group_size(1, 1, 64), always_inline)) {});
  launch<class prefixed>([]() [[using sycl: reqd_sub_group_size(16), device_has()]] {});
  launch<class aspects>([]() [[sycl::device_has(sycl::aspect::gpu, sycl::aspect::fp16)]] {});
  // The parser reads ahead here, since this might be a declaration.
  void(launch<class read_ahead>(
      []() [[sycl::reqd_sub_group_size(32), intel::max_work_group_size(1, 1, 8)]] {}));
  launch<class enormous>([]() [[sycl::reqd_work_group_size(SIZE_MAX)]] {});
  launch(functor<16>());
  launch(declared_apart());
  dependent<8>();
  launch<class among_kokkos>(Kokkos::lodger());

  launch<class uses_double>([=] { *d += 1; });
  launch<class uses_atomic64>([=] { __spoke_atomic64(spoke::atomic_op::add, p, 1, {}, {}); });
  launch<class uses_scratch>([=] { *p = exported() != nullptr; });
  launch<class uses_import>([=] { *p = only_for_kernels(*p); });
  launch<class uses_local>([=] {
    SPOKE_LOCAL static int tile[10];
    *p = tile[*p];
  });
}
