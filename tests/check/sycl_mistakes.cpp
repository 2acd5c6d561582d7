// Programs with one mistake each. check_test.cpp says what must be reported.
#include "check/cases.hpp"

#include <sycl/sycl.hpp>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

constexpr std::size_t n = 128;
constexpr std::size_t width = 64;
const sycl::nd_range<1> two_groups(n, width);

template <sycl::memory_scope Scope = sycl::memory_scope::device>
using atomic_int = sycl::atomic_ref<int, sycl::memory_order::relaxed, Scope>;

int* zeros(sycl::queue& q, std::size_t count = n) {
  int* memory = sycl::malloc_device<int>(count, q);
  q.fill(memory, 0, count).wait();
  return memory;
}

/// Runs `body(item, tile, out)` in two groups, each with a local accessor between two others.
template <typename Body>
void with_tile(Body body) {
  sycl::queue q;
  int* out = zeros(q);
  q.submit([&](sycl::handler& h) {
     const sycl::local_accessor<int> before(width, h);
     const sycl::local_accessor<int> tile(width, h);
     const sycl::local_accessor<int> after(width, h);
     h.parallel_for(two_groups, [=](sycl::nd_item<1> it) {
       before[it.get_local_id()] = after[it.get_local_id()] = 0;
       body(it, tile, out[it.get_global_id(0)]);
     });
   }).wait();
}

int pick(const int* table, int index) {
  return table[index];  // BUG constant_index_beyond_private_array
}

}  // namespace

// Bounds and lifetimes.

CASE(nothing_wrong) {
  sycl::queue q(sycl::gpu_selector_v);
  sycl::queue other(sycl::cpu_selector_v);
  std::printf("%s\n%s\n", q.get_device().get_info<sycl::info::device::name>().c_str(),
              other.get_device().get_info<sycl::info::device::name>().c_str());
  std::printf("system allocations: %d\n", q.get_device().has(sycl::aspect::usm_system_allocations));
}

CASE(usm_overflow) {
  sycl::queue q;
  int* data = sycl::malloc_device<int>(100, q);  // BUG usm_overflow
  for (int repeat = 0; repeat < 3; ++repeat) {
    q.parallel_for<class ramp>(two_groups, [=](sycl::nd_item<1> it) {
       data[it.get_global_id(0)] = 1;  // BUG usm_overflow
     }).wait();
  }
  std::puts("went on");
}

CASE(usm_underflow) {
  sycl::queue q;
  const int* in = zeros(q);
  int* out = zeros(q);
  q.parallel_for(sycl::range(2, 64), [=](sycl::item<2> it) {
     const int i = static_cast<int>(it.get_linear_id());
     out[i] = 1 / (in[i - 1] + i);  // BUG usm_underflow
   }).wait();
}

CASE(accessor_row_overflow) {
  sycl::queue q;
  sycl::buffer<int, 2> grid({8, 4});
  q.submit([&](sycl::handler& h) {
    const sycl::accessor cells(grid, h, sycl::write_only);
    h.single_task([=] {
      cells[1][4] = 1;  // BUG accessor_row_overflow
    });
  });
}

CASE(ranged_accessor_overflow) {
  sycl::queue q;
  sycl::buffer<int> data(n);
  q.submit([&](sycl::handler& h) {
    const sycl::accessor part(data, h, sycl::range(10), sycl::id(5));
    h.parallel_for(11, [=](sycl::id<1> i) {
      part[i] = 1;  // BUG ranged_accessor_overflow
    });
  });
}

CASE(local_pointer_overflow) {
  with_tile([](sycl::nd_item<1> it, const auto& tile, int&) {
    int* raw = &tile[0];
    raw[it.get_local_id(0) + 1] = 1;  // BUG local_pointer_overflow
  });
}

CASE(scratch_overflow) {
  namespace ext = sycl::ext::oneapi::experimental;
  sycl::queue q;
  const ext::launch_config config(two_groups, ext::properties{ext::work_group_scratch_size(width)});
  ext::nd_launch(q, config, [=](sycl::nd_item<1> it) {
    static_cast<int*>(ext::get_work_group_scratch_memory())[it.get_local_id(0)] = 1;  // BUG scratch_overflow
  });
  q.wait();
}

CASE(private_array_overflow) {
  with_tile([](sycl::nd_item<1>, const auto&, int& out) {
    int window[4];
    for (int* each = window; each <= window + 4; ++each) *each = 1;  // BUG private_array_overflow
    out = window[3];
  });
}

CASE(captured_array_overflow) {
  const std::array<int, 3> weights{1, 2, 1};
  with_tile([weights, next = 0](sycl::nd_item<1>, const auto&, int& out) {
    for (int i = 0; i <= 3; ++i) out += weights[i] + next;  // BUG captured_array_overflow
  });
}

CASE(constant_index_beyond_private_array) {
  with_tile([](sycl::nd_item<1>, const auto&, int& out) {
    const int window[] = {out, out};
    out = pick(window, 2);
  });
}

CASE(copy_overflow) {
  sycl::queue q;
  const std::vector<int> values(n + 1);
  int* data = zeros(q);
  q.copy(values.data(), data, n + 1).wait();  // BUG copy_overflow
}

CASE(use_after_free) {
  sycl::queue q;
  int* data = zeros(q);
  sycl::free(data, q);  // BUG use_after_free
  int* next = zeros(q);
  q.single_task([=] {
     *next = *data;  // BUG use_after_free
   }).wait();
}

CASE(double_free) {
  sycl::queue q;
  int* data = zeros(q);
  sycl::free(data, q);  // BUG double_free
  sycl::free(data, q);  // BUG double_free
  std::puts("went on");
}

CASE(free_in_use) {
  sycl::queue q;
  int* data = zeros(q);
  q.single_task([=] { *data = 1; });  // BUG free_in_use
  sycl::free(data, q);                // BUG free_in_use
  q.wait();
}

CASE(host_heap_pointer) {
  std::vector<int> values(n);
  sycl::queue()
      .parallel_for(n,
                    [data = values.data()](sycl::id<1> i) {
                      data[i] = 1;  // BUG host_heap_pointer
                    })
      .wait();
}

CASE(host_stack_pointer) {
  int total = 0;
  int* pointer = &total;
  sycl::queue()
      .single_task([where = &pointer] {
        **where = 1;  // BUG host_stack_pointer
      })
      .wait();
}

CASE(null_pointer) {
  sycl::queue q;
  int* none = sycl::malloc_device<int>(0, q);
  q.single_task([=] {
     none[5000] = 1;  // BUG null_pointer
   }).wait();
}

// Memory that was never written.

CASE(unwritten_device_memory) {
  sycl::queue q;
  int* first = sycl::malloc_device<int>(n, q);
  int* copy = zeros(q);
  q.fill(first, 0, n - 1).wait();
  q.copy(first, copy, n).wait();
  q.parallel_for(n, [=](sycl::id<1> i) {
     copy[i] += 1;  // BUG unwritten_device_memory
   }).wait();
}

CASE(unwritten_shared_counter) {
  sycl::queue q;
  int* count = sycl::malloc_shared<int>(1, q);
  q.parallel_for(n, [=](sycl::id<1>) {
     ++atomic_int<>(*count);  // BUG unwritten_shared_counter
   }).wait();
}

CASE(unwritten_buffer) {
  sycl::queue q;
  sycl::buffer<int> data(n);
  q.submit([&](sycl::handler& h) {
    const sycl::accessor values(data, h);
    h.single_task([=] {
      if (values[3] != 7) std::abort();  // BUG unwritten_buffer
    });
  });
}

CASE(local_memory_of_the_last_group) {
  with_tile([](sycl::nd_item<1> it, const auto& tile, int& out) {
    if (it.get_global_id(0) < 100) tile[it.get_local_id()] = 1;
    sycl::group_barrier(it.get_group());
    out = tile[width - 1];  // BUG local_memory_of_the_last_group
  });
}

// Races.

CASE(missing_first_barrier) {
  with_tile([](sycl::nd_item<1> it, const auto& tile, int& out) {
    tile[it.get_local_id()] = 1;                   // BUG missing_first_barrier
    out = tile[(it.get_local_id(0) + 1) % width];  // BUG missing_first_barrier
  });
}

CASE(missing_second_barrier) {
  with_tile([](sycl::nd_item<1> it, const auto& tile, int& out) {
    for (int round = 0; round < 2; ++round) {
      if (it.get_local_id(0) == width - 1) tile[0] = round;  // BUG missing_second_barrier
      sycl::group_barrier(it.get_group());
      out += tile[0];  // BUG missing_second_barrier
    }
  });
}

CASE(barrier_of_the_sub_group_only) {
  with_tile([](sycl::nd_item<1> it, const auto& tile, int& out) {
    tile[it.get_local_id()] = 1;  // BUG barrier_of_the_sub_group_only
    sycl::group_barrier(it.get_sub_group());
    out = tile[0];  // BUG barrier_of_the_sub_group_only
  });
}

CASE(plain_sum) {
  sycl::queue q;
  int* total = zeros(q, 1);
  q.parallel_for(n, [=](sycl::id<1>) {
     *total += 1;  // BUG plain_sum
   }).wait();
}

CASE(one_slot_for_every_group) {
  sycl::queue q;
  int* result = zeros(q, 1);
  q.parallel_for(two_groups, [=](sycl::nd_item<1> it) {
    *result = it.get_group(0);  // BUG one_slot_for_every_group
  });
  q.wait();
}

CASE(barrier_across_groups) {
  sycl::queue q;
  int* data = zeros(q);
  int* out = zeros(q);
  q.parallel_for(two_groups, [=](sycl::nd_item<1> it) {
     const std::size_t i = it.get_global_id(0);
     data[i] = 1;  // BUG barrier_across_groups
     sycl::group_barrier(it.get_group(), sycl::memory_scope::device);
     out[i] = data[(i + 1) % n];  // BUG barrier_across_groups
   }).wait();
}

CASE(narrow_atomic_scope) {
  sycl::queue q;
  int* total = zeros(q, 1);
  q.parallel_for(two_groups, [=](sycl::nd_item<1>) {
     ++atomic_int<sycl::memory_scope::work_group>(*total);  // BUG narrow_atomic_scope
   }).wait();
}

CASE(relaxed_flag) {
  sycl::queue q;
  int* data = zeros(q, 3);
  q.parallel_for(2, [=](sycl::id<1> i) {
     if (i == 0) data[1] = 5;                                        // BUG relaxed_flag
     if (atomic_int<>(data[0]).exchange(1) == 1) data[2] = data[1];  // BUG relaxed_flag
   }).wait();
}

CASE(missing_dependency) {
  sycl::queue q;
  int* data = zeros(q);
  int* out = zeros(q);
  q.parallel_for(n, [=](sycl::id<1> i) {  // BUG missing_dependency
    data[i] = 1;                          // BUG missing_dependency
  });
  const sycl::event unrelated = q.fill(out, 1, n);
  q.parallel_for(n, unrelated, [=](sycl::id<1> i) {  // BUG missing_dependency
    out[i] = data[i];                                // BUG missing_dependency
  });
  q.wait();
}

CASE(copy_on_another_queue) {
  sycl::queue q(sycl::property::queue::in_order{});
  sycl::queue other(sycl::property::queue::in_order{});
  int* data = zeros(q);
  int first = 0;
  other.copy(data, &first, 1);        // BUG copy_on_another_queue
  q.single_task([=] { *data = 1; });  // BUG copy_on_another_queue
  q.wait();
  other.wait();
}

// Races that cannot change a result.

CASE(same_value_from_two_places) {
  sycl::queue q;
  int* flag = zeros(q);
  q.parallel_for(n, [=](sycl::id<1> i) {
     if (i == 3) *flag = 1;
     if (i == 5) *flag = 1;
   }).wait();
}

static void read_the_next_element(std::size_t user) {
  sycl::queue q;
  int* data = zeros(q);
  int* out = zeros(q);
  q.parallel_for(n - 1, [=](sycl::id<1> i) {
     const int next = data[i + 1];  // BUG racing_read_that_is_used
     if (i % 2 == 0) data[i] = 1;   // BUG racing_read_that_is_used
     if (i == user) out[i] = next;
   }).wait();
}

CASE(racing_read_that_is_used) { read_the_next_element(7); }
CASE(racing_read_that_is_not_used) { read_the_next_element(8); }

// Barriers and collectives.

CASE(barrier_in_a_branch) {
  with_tile([](sycl::nd_item<1> it, const auto& tile, int& out) {
    if (it.get_local_id(0) > 5) sycl::group_barrier(it.get_group());  // BUG barrier_in_a_branch
    tile[it.get_local_id()] = 1;
    sycl::group_barrier(it.get_group());  // BUG barrier_in_a_branch
    out = tile[width - 1];
  });
}

CASE(return_before_a_barrier) {
  with_tile([](sycl::nd_item<1> it, const auto&, int& out) {
    if (it.get_global_id(0) >= 100) return;  // BUG return_before_a_barrier
    out = 1;
    sycl::group_barrier(it.get_group());  // BUG return_before_a_barrier
  });
}

CASE(collective_in_a_branch) {
  with_tile([](sycl::nd_item<1> it, const auto&, int& out) {
    if (it.get_local_id(0) % 2 == 0) {
      out = sycl::reduce_over_group(it.get_sub_group(), 1, sycl::plus<>());  // BUG collective_in_a_branch
    }
  });
}

int main(int argc, char** argv) { cases().at(argv[argc - 1])(); }
