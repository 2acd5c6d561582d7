// Functions that are not inlined, recursion, virtual calls, function pointers and inline PTX.
#include "kernels/far_shapes.hpp"
#include "kernels/kernel_test.hpp"

#include <cstdio>
#include <stdexcept>
#include <typeinfo>

// On Arm, Clang takes the operands of PTX for the host's.
#pragma clang diagnostic ignored "-Wasm-operand-widths"

namespace {

constexpr std::size_t count = 203;

class calls : public kernel_test {
protected:
  bool is_spirv() const {
    return q.get_backend() == sycl::backend::opencl ||
           q.get_backend() == sycl::backend::ext_oneapi_level_zero;
  }

  /// `function(i)` must give the same on the device as on the host.
  template <typename Function>
  void expect_as_on_host(const Function& function) {
    EXPECT_EQ(in_each_item(sycl::range(count), [=](sycl::item<1> it) { return function(it[0]); }),
              tabulate(count, function));
  }

  template <typename Function>
  void expect_as_on_host_or_refused(const Function& function, const std::string& words) {
    if (!is_spirv()) return expect_as_on_host(function);
    EXPECT_TRUE(is_refused([&] { expect_as_on_host(function); }, sycl::errc::build, {words, "SPIR-V"}));
  }
};

template <int Depth>
[[gnu::noinline]] unsigned twice_deeper(unsigned x) {
  if constexpr (Depth == 0) {
    return x % 3 == 0 ? x / 3 + 7 : x * 5 + 1;
  } else {
    return twice_deeper<Depth - 1>(twice_deeper<Depth - 1>(x) + Depth);
  }
}

TEST_F(calls, a_deep_tree_of_noinline_functions_is_right) {
  expect_as_on_host([](std::size_t i) { return twice_deeper<10>(i); });
}

struct row {
  int values[9];
};

[[gnu::noinline]] row scrambled(row copy, int& total, std::size_t i) {
  for (std::size_t step = 0; step < i % 5; ++step) total += ++copy.values[(i + step) % 9];
  return copy;
}

TEST_F(calls, arguments_are_copied_and_references_written_only_where_the_call_runs) {
  expect_as_on_host([](std::size_t i) {
    const row original{{1, 2, 3, 4, 5, 6, 7, 8, static_cast<int>(i)}};
    int total = 0;
    const row changed = i % 3 == 1 ? original : scrambled(original, total, i);
    return total * 1000 + changed.values[i % 9] * 30 + original.values[i % 9];
  });
}

[[gnu::noinline]] std::size_t note_position(sycl::nd_item<2> it,
                                            const sycl::local_accessor<std::size_t>& tile) {
  tile[it.get_local_linear_id()] = it.get_global_linear_id();
  return it.get_group(0);
}

[[gnu::noinline]] std::size_t read_neighbour(sycl::nd_item<2> it,
                                             const sycl::local_accessor<std::size_t>& tile) {
  sycl::group_barrier(it.get_group());
  return tile[it.get_local_linear_id() ^ 1];
}

TEST_F(calls, a_function_sees_positions_local_memory_and_barriers) {
  auto* const out = shared<std::size_t>(128);
  q.submit([&](sycl::handler& h) {
    const sycl::local_accessor<std::size_t> tile(32, h);
    h.parallel_for(sycl::nd_range<2>({4, 32}, {2, 16}), [=](sycl::nd_item<2> it) {
      const std::size_t group = note_position(it, tile);
      out[it.get_global_linear_id()] = read_neighbour(it, tile) + 1000 * group;
    });
  });
  EXPECT_EQ(results(out, 128), tabulate(128, [](std::size_t i) { return (i ^ 1) + i / 64 * 1000; }));
}

int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

/// Each level has an array of its own, which the next one reads.
int nested_sum(const int* outer, int depth) {
  int own[4];
  for (int k = 0; k < 4; ++k) own[k] = outer[(k + depth) % 4] + k;
  return depth == 0 ? own[0] : nested_sum(own, depth - 1) + own[depth % 4];
}

TEST_F(calls, recursion_goes_as_deep_as_each_work_item_needs) {
  expect_as_on_host_or_refused([](std::size_t i) { return fibonacci(static_cast<int>(i % 13)); },
                               "fibonacci");
  expect_as_on_host_or_refused(
      [](std::size_t i) {
        const int start[4] = {static_cast<int>(i), 1, 2, 3};
        return nested_sum(start, static_cast<int>(i % 21));
      },
      "nested_sum");
}

TEST_F(calls, overflowing_the_stack_names_the_kernel) {
  if (is_spirv()) GTEST_SKIP() << "SPIR-V has no recursion";
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  int* const data = shared<int>(4);
  data[3] = 10'000'000;
  const auto run = [&]() noexcept {
    q.parallel_for<class bottomless>(1, [=](sycl::id<1>) { data[0] = nested_sum(data, data[3]); }).wait();
  };
  EXPECT_DEATH(run(), "bottomless.*stack overflow.*SPOKE_STACK_KB");
}

int doubled(int x) { return 2 * x; }
int negated(int x) { return -x; }

struct counter {
  int start;
  int plus(int x) const { return start + x; }
  int times(int x) const { return start * x; }
};

TEST_F(calls, pointers_to_functions_and_members_are_called) {
  expect_as_on_host([](std::size_t i) {
    static constexpr int (*table[])(int) = {doubled, negated, [](int x) { return x * x; }};
    const auto member = i % 2 == 0 ? &counter::plus : &counter::times;
    return (counter{3}.*member)(table[i % 3](static_cast<int>(i)));
  });
}

TEST_F(calls, a_function_pointer_from_one_kernel_serves_another) {
  using function = int (*)(int);
  auto* const chosen = shared<function>(count);
  q.parallel_for(count, [=](sycl::id<1> i) { chosen[i] = i % 3 == 0 ? doubled : negated; }).wait();
  EXPECT_EQ(in_each_item(sycl::range(count), [=](sycl::item<1> it) { return chosen[it](5); }),
            tabulate(count, [](std::size_t i) { return i % 3 == 0 ? 10 : -5; }));
}

struct named {
  virtual int initial() const { return 'n'; }
  int padding = 0;
};

struct square final : named, virtual shape {
  explicit square(int side) : side(side) {}
  int area() const override { return side * side; }
  int describe() const override { throw std::runtime_error("only on the host"); }
  int side;
};

class virtual_calls : public calls {
protected:
  void SetUp() override {
    if (is_spirv()) GTEST_SKIP() << "SPIR-V has no virtual calls";
    struct alignas(16) room {
      std::byte bytes[64];
    };
    room* const rooms = shared<room>(count);
    shapes = shared<shape*>(count);
    q.parallel_for(count, [=, all = shapes](sycl::id<1> at) {
       const int i = static_cast<int>(at);
       all[i] = i % 3 == 0   ? static_cast<shape*>(new (rooms + i) square(i))
                : i % 3 == 1 ? static_cast<shape*>(new (rooms + i) triangle(i))
                             : new (rooms + i) stack_of_shapes(new (rooms[i].bytes + 32) triangle(i));
     }).wait();
  }

  shape** shapes = nullptr;
};

TEST_F(virtual_calls, reach_the_functions_of_objects_that_another_kernel_built) {
  EXPECT_EQ(in_each_item(sycl::range(count), [all = shapes](sycl::item<1> it) { return all[it]->area(); }),
            tabulate(count, [](std::size_t at) {
              const int i = static_cast<int>(at);
              return i % 3 == 0 ? i * i : i % 3 == 1 ? i * i / 2 : i * i / 2 * 10;
            }));
  EXPECT_EQ(in_each_item(sycl::range(count),
                         [all = shapes](sycl::item<1> it) {
                           const shape& one = *all[it[0]];
                           return int{typeid(one) == typeid(square)};
                         }),
            tabulate(count, [](std::size_t i) { return int{i % 3 == 0}; }));
}

TEST_F(virtual_calls, say_why_a_function_cannot_run) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [&]() noexcept { on_device([all = shapes] { return all[0]->describe(); }); };
  EXPECT_DEATH(run(), "square::describe.*a kernel cannot (throw|allocate|call)");
}

TEST_F(calls, a_pointer_that_the_host_took_is_refused_by_name) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [&]() noexcept { on_device([host = &doubled] { return host(1); }); };
  EXPECT_DEATH(run(), "take the address in a kernel");
}

TEST_F(calls, a_kernel_too_long_for_one_function_is_right) {
  expect_as_on_host([](std::size_t i) {
    unsigned state[6] = {static_cast<unsigned>(i), 1, 2, 3, 4, 5};
    const auto stir = [&]<std::size_t... Step>(std::index_sequence<Step...>) {
      const auto step = [&](std::size_t at) {
        state[at % 6] = state[at % 6] * 5 + (state[(at + 1) % 6] >> 3);
        if (state[at % 6] % 7 == at % 7) state[(at + 2) % 6] += state[at % 6] / (state[(at + 3) % 6] | 1);
      };
      for (std::size_t turn = 0; turn < i % 3 + 1; ++turn) (step(Step), ...);
    };
    stir(std::make_index_sequence<250>());
    stir(std::make_index_sequence<200>());
    return state[0] ^ state[3];
  });
}

double in_ptx([[maybe_unused]] float a, double b, long c, short d) {
  // clang-tidy runs without the plugin, and so does not know the constraints.
#ifndef __clang_analyzer__
  asm("fma.rn.f32 %0, %0, %0, %0;" : "+f"(a));
  asm("{\n\t.reg .f64 wide;\n\tcvt.f64.f32 wide, %1;\n\tadd.f64 %0, %0, wide;\n\t}" : "+d"(b) : "f"(a));
  asm volatile("add.s64 %0, %0, %2; neg.s16 %1, %1;" : "+l"(c), "+h"(d) : "n"(100));
#endif
  unsigned warp = 0;
  asm("mov.u32 %0, WARP_SZ;" : "=r"(warp));
  return b + static_cast<double>(c + d + warp);
}

TEST_F(calls, inline_ptx_runs_on_cuda_and_is_refused_elsewhere) {
  const int* const zero = shared<int>(1);
  const auto run = [=] { return in_ptx(3 + static_cast<float>(*zero), 0.5, 1000, 7); };
  if (q.get_backend() == sycl::backend::ext_oneapi_cuda) {
    EXPECT_EQ(on_device(run), 12.5 + 1100 - 7 + 32);
  } else {
    EXPECT_REFUSED(on_device(run), sycl::errc::build, "inline PTX");
  }
}

TEST_F(calls, inline_ptx_for_another_architecture_is_left_out) {
  namespace oneapi = sycl::ext::oneapi::experimental;
  const double result = on_device([] {
    double value = 0;
    oneapi::if_architecture_is<oneapi::arch_category::nvidia_gpu>([&] {
      value = in_ptx(1, 0, -100, 32);
    }).otherwise([&] { value = 2; });
    return value;
  });
  EXPECT_EQ(result, 2);
}

}  // namespace
