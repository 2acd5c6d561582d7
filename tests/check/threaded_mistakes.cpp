// Mistakes in launches that are large enough to be shared among threads. check_test.cpp runs each on one
// thread and on several.
#include "check/cases.hpp"

#include <sycl/sycl.hpp>

namespace {

constexpr std::size_t n = 1 << 14;
/// With several threads, these two start on different ones.
constexpr std::size_t early = n / 4;
constexpr std::size_t late = 3 * n / 4;

using atomic_int = sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>;

int* zeros(sycl::queue& q, std::size_t count = n) {
  int* memory = sycl::malloc_device<int>(count, q);
  q.fill(memory, 0, count).wait();
  return memory;
}

/// Runs `body(i, data, own)` for each index, with `own` in a second array.
template <typename Body>
void for_each_item(Body body) {
  sycl::queue q;
  int* data = zeros(q);
  int* out = zeros(q);
  q.parallel_for(n, [=](sycl::id<1> i) { body(i[0], data, out[i]); }).wait();
}

}  // namespace

CASE(distant_writes) {
  for_each_item([](std::size_t i, int* data, int&) {
    data[i == late ? early : i] = static_cast<int>(i);  // BUG distant_writes
  });
}

CASE(write_to_what_all_read) {
  for_each_item([](std::size_t i, int* data, int& own) {
    own = data[i % 8];            // BUG write_to_what_all_read
    if (i == n - 1) data[3] = 1;  // BUG write_to_what_all_read
  });
}

CASE(read_of_what_all_add_to) {
  for_each_item([](std::size_t i, int* data, int& own) {
    ++atomic_int(data[0]);         // BUG read_of_what_all_add_to
    if (i == late) own = data[0];  // BUG read_of_what_all_add_to
  });
}

CASE(one_store_differs) {
  for_each_item([](std::size_t i, int* data, int&) {
    data[0] = i == late ? 2 : 1;  // BUG one_store_differs
  });
}

CASE(read_of_what_all_store) {
  for_each_item([](std::size_t i, int* data, int& own) {
    data[0] = 1;                   // BUG read_of_what_all_store
    if (i == late) own = data[0];  // BUG read_of_what_all_store
  });
}

CASE(byte_of_a_distant_word) {
  for_each_item([](std::size_t i, int* data, int& own) {
    own = data[i];                                                // BUG byte_of_a_distant_word
    if (i == late) reinterpret_cast<char*>(data + early)[1] = 1;  // BUG byte_of_a_distant_word
  });
}

CASE(third_reader_does_not_release) {
  for_each_item([](std::size_t i, int* data, int& own) {
    if (i >= 3 && i != late) return;
    if (i < 3) own = data[1];  // BUG third_reader_does_not_release
    if (i < 2) atomic_int(data[0]).fetch_add(1, sycl::memory_order::release);
    if (i == late && atomic_int(data[0]).load(sycl::memory_order::acquire) == 2)
      data[1] = 1;  // BUG third_reader_does_not_release
  });
}

CASE(copy_beside_a_kernel) {
  sycl::queue q;
  int* data = zeros(q, 4 * n);
  int* out = zeros(q, 4 * n);
  q.single_task([=] { data[3 * n] = 1; });  // BUG copy_beside_a_kernel
  q.copy(data, out, 4 * n);                 // BUG copy_beside_a_kernel
  q.wait();
}

CASE(mistakes_of_single_items) {
  sycl::queue q;
  int* data = zeros(q);
  const int* unset = sycl::malloc_device<int>(n, q);
  q.submit([&](sycl::handler& h) {
     const sycl::local_accessor<int> tile(32, h);
     h.parallel_for(sycl::nd_range<1>(n, 32), [=](sycl::nd_item<1> it) {
       const std::size_t i = it.get_global_id(0);
       const std::size_t own = it.get_local_id(0);
       if (i >= late) data[i + n] = 1;
       if (i >= early + 5) data[i] += unset[i];
       tile[own] = 1;
       if (i < n / 2) sycl::group_barrier(it.get_group());
       data[i] += tile[0];
     });
   }).wait();
}

CASE(mistake_and_then_a_hang) {
  for_each_item([](std::size_t i, int* data, int&) {
    if (i != late) return;
    data[n] = 1;
    while (atomic_int(data[0]).load() == 0) {
    }
  });
}

/// No mistake, but it ends only if two threads run it.
CASE(wait_for_a_later_item) {
  for_each_item([](std::size_t i, int* data, int&) {
    if (i == late) atomic_int(data[0]).store(1);
    while (i == early && atomic_int(data[0]).load() == 0) {
    }
  });
}

int main(int argc, char** argv) { cases().at(argv[argc - 1])(); }
