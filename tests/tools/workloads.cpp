// Programs whose work, regions and memory are known, for the profiler. `#line` fixes the places that tests
// name.
#include "check/cases.hpp"

#include <spoke/tools.hpp>
#include <sycl/sycl.hpp>

namespace tools = spoke::tools;

namespace {

constexpr int side = 256;
constexpr int count = side * side;

sycl::queue& queue() {
  static sycl::queue only(sycl::property::queue::in_order{});
  return only;
}

template <typename T>
T* zeros() {
  T* const data = sycl::malloc_device<T>(count, queue());
  queue().fill(data, T{}, count);
  return data;
}

template <int Times, typename Body>
struct repeat {
  Body body;
  void operator()(sycl::id<1> i) const {
    for (int time = 0; time < Times; ++time) body(i[0]);
  }
};

// clang-format off
template <typename Body> void for_all(Body body) {
#line 1 "wrapped.cpp"
  queue().submit([&](auto& group) { group.parallel_for(count, [=](sycl::id<1> i) { body(i[0]); }); });
}
template <typename T> void fill(T* data) {
  queue().parallel_for(count, [=](sycl::id<1> i) { data[i] = 1; });
}

}  // namespace

CASE(wrapped) {
  int* const data = zeros<int>();
  for_all([=](int i) { data[i] = i; });
  for_all([=](int i) { data[i] += i; });
  const auto step = [=](int i) { ++data[i]; };
  queue().parallel_for(count, repeat<2, decltype(step)>{step});
  fill(data);
  fill(zeros<char>());
}
// clang-format on

CASE(counted) {
  float* const a = zeros<float>();
  float* const b = zeros<float>();
  float* const c = zeros<float>();
  int* const order = zeros<int>();
  const int n = side;
  const sycl::range<2> square(side, side);
  queue().parallel_for<class triad>(count, [=](sycl::id<1> i) { a[i] = b[i] + 3 * c[i]; });
  queue().parallel_for<class half_of_triad>(count, [=, half = count / 2](sycl::id<1> i) {
    if (static_cast<int>(i) < half) a[i] = b[i] + 3 * c[i];
  });
  queue().parallel_for<class stencil>(sycl::range<2>(side - 2, side - 2), [=, width = n](sycl::id<2> at) {
    const std::size_t i = (at[0] + 1) * width + at[1] + 1;
    a[i] = b[i - 1] + b[i + 1] + b[i - width] + b[i + width];
  });
  queue().parallel_for<class product>(square, [=, width = n](sycl::id<2> at) {
    float sum = 0;
    for (int k = 0; k < width; ++k) sum += b[at[0] * width + k] * c[k * width + at[1]];
    a[at[0] * width + at[1]] = sum;
  });
  queue().parallel_for<class triangle>(square, [=](sycl::item<2> at) {
    float sum = 0;
    for (std::size_t k = 0; k <= at[0]; ++k) sum += b[k];
    a[at.get_linear_id()] = sum;
  });
  queue().parallel_for<class grid_stride>(
      sycl::nd_range<1>(1024, 64), [=, end = std::size_t{count}](sycl::nd_item<1> at) {
        for (std::size_t i = at.get_global_id(0); i < end; i += at.get_global_range(0)) a[i] += 1;
      });
  queue().parallel_for<class dot>(count, sycl::reduction(a, sycl::plus<>()),
                                  [=](sycl::id<1> i, auto& sum) { sum += b[i] * c[i]; });
  queue().parallel_for<class until_small>(count, [=](sycl::id<1> i) {
    while (c[i] > 1) c[i] *= 0.75F;
  });
#line 200 "counted.cpp"
  queue().parallel_for<class turn>(square, [=](sycl::id<2> at) { a[at[1] * n + at[0]] = b[at[0] * n]; });
#line 300
  queue().parallel_for<class gather>(count, [=](sycl::id<1> i) { a[i] = b[order[i]]; });
}

CASE(nested) {
  int* const data = zeros<int>();
  for (int step = 0; step < 2; ++step) {
    tools::push_region("step");
    tools::push_region("solve");
    for (int pass = 0; pass < 2; ++pass) {
      tools::push_region("inner");
      fill(data);
      tools::pop_region();
    }
    tools::pop_region();
    tools::pop_region();
  }
  tools::push_region("solve");
  tools::pop_region();
}

CASE(labelled_memory) {
  const auto allocate = [](const char* label, std::size_t bytes) {
    const tools::allocation_label named(label);
    return sycl::malloc_device(bytes, queue());
  };
  sycl::free(allocate("early", 3000), queue());
  void* const halo = allocate("halo", 2000);
  allocate("halo", 2000);
  void* const later = sycl::malloc_device(1000, queue());
  tools::name_memory({"SYCLDeviceUSM", "named later", later}, 1000);
  sycl::free(later, queue());
  sycl::free(halo, queue());
}

static void edited(bool is_new) {
  if (is_new) {
#line 10 "edited.cpp"
    for (int time = 0; time < 3; ++time) queue().single_task([] {});
    queue().single_task<class added>([] {});
  } else {
#line 7
    queue().single_task([] {});
  }
}

CASE(before_edit) { edited(false); }
CASE(after_edit) { edited(true); }

CASE(hostile) {
  float* const data = zeros<float>();
  const tools::kernel_scope named(tools::pattern::parallel_for, "</title></svg><img src=x>&amp;", 0);
  queue().parallel_for(count, [=](sycl::id<1> i) { data[i] += 1; });
}

int main(int /*argc*/, char** argv) {
  cases().at(argv[1])();
  queue().wait();
}
