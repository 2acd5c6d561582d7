// What work-items compute, alone and together.
#include "selftest/contracts/contract.hpp"

namespace spoke::selftest {
namespace {

using std::size_t;

constexpr size_t group = 64;
constexpr size_t count = 300 * group;

void barriers_and_scans(sycl::queue& q) {
  auto* const found = shared<size_t>(q, count);
  q.submit([&](sycl::handler& h) {
     const sycl::local_accessor<size_t> tile(group, h);
     h.parallel_for(sycl::nd_range<1>(count, group), [=](sycl::nd_item<1> it) {
       const size_t own = it.get_local_id(0);
       tile[own] = it.get_group(0) + sycl::inclusive_scan_over_group(it.get_group(), own, sycl::plus<>());
       sycl::group_barrier(it.get_group());
       found[it.get_global_id(0)] = tile[group - 1 - own];
     });
   }).wait_and_throw();
  require_each(found, count,
               [](size_t i) { return i / group + (group - 1 - i % group) * (group - i % group) / 2; });
}

template <unsigned Width>
void sub_groups(sycl::queue& q) {
  if (std::ranges::count(q.get_device().get_info<sycl::info::device::sub_group_sizes>(), Width) == 0)
    throw not_offered();
  auto* const found = shared<size_t>(q, count);
  q.parallel_for(sycl::nd_range<1>(count, group), [=](sycl::nd_item<1> it) [[sycl::reqd_sub_group_size(
                                                      Width)]] {
     const size_t i = it.get_global_id(0);
     found[i] = sycl::permute_group_by_xor(it.get_sub_group(), i, Width - 1) +
                (sycl::any_of_group(it.get_sub_group(), i % (2 * Width) == 3) ? count : 0);
   }).wait_and_throw();
  require_each(found, count, [](size_t i) { return (i ^ (Width - 1)) + (i / Width % 2 == 0 ? count : 0); });
}

template <typename T>
void atomics(sycl::queue& q) {
  if (sizeof(T) == 8) need(q, sycl::aspect::atomic64);
  T* const totals = shared<T>(q, 5);
  q.parallel_for(count, [=](size_t i) {
     sycl::atomic_ref<T, sycl::memory_order::relaxed, sycl::memory_scope::device>{totals[i % 5]} += T{2};
   }).wait_and_throw();
  constexpr size_t each = 2 * (count / 5);
  require_each(totals, 5, [](size_t) { return static_cast<T>(each); });
}

/// The last work-group to finish reads what all the others wrote, so this needs ordered atomics too.
void reductions(sycl::queue& q) {
  auto* const results = shared<size_t>(q, 50);
  constexpr size_t many = 1'000'003;
  for (size_t round = 0; round < 50; ++round) {
    q.parallel_for(many, sycl::reduction(results + round, sycl::plus<>()),
                   [=](size_t i, auto& sum) { sum += i + round; });
  }
  q.wait_and_throw();
  require_each(results, 50, [](size_t round) { return many * (many - 1) / 2 + many * round; });
}

/// The errors that SYCL allows, in units in the last place.
template <typename T>
void maths(sycl::queue& q) {
  if (sizeof(T) == 8) need(q, sycl::aspect::fp64);
  const auto functions = [](auto x) {
    return std::array{std::exp(x), std::log(x), std::sin(x), std::pow(x, x), std::sqrt(x), std::erf(x)};
  };
  constexpr std::array names = {"exp", "log", "sin", "pow", "sqrt", "erf"};
  constexpr std::array allowed = {3, 3, 4, 16, 3, 16};
  T* const arguments = shared<T>(q, count);
  for (size_t i = 0; i < count; ++i) arguments[i] = static_cast<T>(i + 1) / 1000;
  auto* const found = shared<std::array<T, names.size()>>(q, count);
  q.parallel_for(count, [=](size_t i) { found[i] = functions(arguments[i]); }).wait_and_throw();
  for (size_t i = 0; i < count; ++i) {
    const auto exact = functions(static_cast<long double>(arguments[i]));
    for (size_t which = 0; which < names.size(); ++which) {
      if (std::abs(found[i][which] - exact[which]) <=
          allowed[which] * std::numeric_limits<T>::epsilon() * std::abs(exact[which]))
        continue;
      require(false, std::string(names[which]) + " of " + std::to_string(arguments[i]) + " is too far off");
    }
  }
}

void matrices(sycl::queue& q) {
  using namespace sycl::ext::oneapi::experimental::matrix;
  using sycl::ext::oneapi::bfloat16;
  const auto element = [](size_t i) { return static_cast<float>(i * i % 7) - 3; };
  auto* const factor = shared<bfloat16>(q, 256);
  for (size_t i = 0; i < 256; ++i) factor[i] = element(i);
  auto* const product = shared<float>(q, 256);
  q.parallel_for(sycl::nd_range<1>(32, 32), [=](sycl::nd_item<1> it) {
     const sycl::sub_group lanes = it.get_sub_group();
     if (lanes.get_group_linear_id() != 0) return;
     joint_matrix<sycl::sub_group, bfloat16, use::a, 16, 16, layout::row_major> a;
     joint_matrix<sycl::sub_group, bfloat16, use::b, 16, 16, layout::row_major> b;
     joint_matrix<sycl::sub_group, float, use::accumulator, 16, 16> c;
     joint_matrix_fill(lanes, c, 0);
     joint_matrix_load(lanes, a, sycl::raw_global_ptr<bfloat16>(factor), 16);
     joint_matrix_load(lanes, b, sycl::raw_global_ptr<bfloat16>(factor), 16);
     joint_matrix_mad(lanes, c, a, b, c);
     joint_matrix_store(lanes, c, sycl::raw_global_ptr<float>(product), 16, layout::row_major);
   }).wait_and_throw();
  require_each(product, 256, [&](size_t i) {
    float sum = 0;
    for (size_t k = 0; k < 16; ++k) sum += element(i / 16 * 16 + k) * element(k * 16 + i % 16);
    return sum;
  });
}

constexpr contract all[] = {
    {"a barrier orders local memory, and a work-group scans", barriers_and_scans},
    {"sub-groups of 8 shuffle and vote", sub_groups<8>},
    {"sub-groups of 16 shuffle and vote", sub_groups<16>},
    {"sub-groups of 32 shuffle and vote", sub_groups<32>},
    {"no atomic addition of floats is lost", atomics<float>},
    {"no atomic addition of 64-bit integers is lost", atomics<std::int64_t>},
    {"a reduction counts every work-item once", reductions},
    {"maths functions of floats are within their bounds", maths<float>},
    {"maths functions of doubles are within their bounds", maths<double>},
    {"a sub-group multiplies matrices", matrices},
};

}  // namespace

std::span<const contract> contracts_of_kernels() { return all; }

}  // namespace spoke::selftest
