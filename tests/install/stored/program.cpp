// Each release that changes a stored format adds a binary of this program here, and a profile of its run:
//
//   spoke++ -O1 -s --spoke-targets=x86-64 program.cpp -o program-N
//   SPOKE_DEVICE=cpu spoke profile --save profile-N -- ./program-N
//   chrpath -r . program-N && chrpath -d program-N && tar cJf release-N.tar.xz program-N profile-N
//   abidw --no-corpus-path libspoke.so.0 > release-N.abi
//
// Those of earlier releases are never made again.
#include <Kokkos_Core.hpp>
#include <sycl/sycl.hpp>

#include <cstdio>

class reverse;

int main() {
  const Kokkos::ScopeGuard running;
  int sum = 0;
  Kokkos::parallel_reduce("add up", 100, KOKKOS_LAMBDA(int i, int& part) { part += i; }, sum);

  sycl::buffer<int> numbers(64);
  sycl::queue().submit([&](sycl::handler& group) {
    const sycl::accessor out(numbers, group);
    const sycl::local_accessor<int> shared(64, group);
    group.parallel_for<reverse>(sycl::nd_range<1>(64, 64), [=](sycl::nd_item<1> item) {
      const int self = item.get_local_id(0);
      shared[self] = self;
      sycl::group_barrier(item.get_group());
      out[self] = shared[63 - self];
    });
  });
  std::printf("%d %d\n", sum, sycl::host_accessor(numbers)[0]);
}
