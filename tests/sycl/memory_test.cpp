// USM, buffers and accessors.
#include "support/device_test.hpp"

#include <array>
#include <cstdint>
#include <numeric>
#include <random>

namespace {

using usm_test = device_test;
using buffer_test = device_test;
using sycl::errc;
using sycl::usm::alloc;
using testing::Each;
using testing::ElementsAre;

TEST_F(usm_test, each_kind_is_aligned_known_to_its_context_and_usable_in_kernels) {
  for (const alloc kind : {alloc::host, alloc::device, alloc::shared}) {
    // The larger size takes another path in the allocators.
    for (const std::size_t count : {3, 1 << 20}) {
      int* const data = sycl::aligned_alloc<int>(128, count, q, kind);
      EXPECT_EQ(reinterpret_cast<std::uintptr_t>(data) % 128, 0U);
      EXPECT_EQ(sycl::get_pointer_type(data + count - 1, q.get_context()), kind);
      EXPECT_EQ(sycl::get_pointer_type(data, sycl::context(q.get_device())), alloc::unknown);
      const sycl::event written = q.parallel_for(count, [=](sycl::id<1> i) { data[i] = i; });
      int last = 0;
      q.copy(data + count - 1, &last, 1, written).wait();
      EXPECT_EQ(last, count - 1);
      sycl::free(data, q);
      EXPECT_EQ(sycl::get_pointer_type(data, q.get_context()), alloc::unknown);
    }
  }
}

TEST_F(usm_test, an_impossible_allocation_gives_null) {
  EXPECT_EQ(sycl::malloc_device(std::size_t{1} << 60, q), nullptr);
  EXPECT_EQ(sycl::malloc_host(SIZE_MAX, q), nullptr);
  EXPECT_EQ(sycl::malloc_shared<double>(SIZE_MAX / 8 + 2, q), nullptr);
  EXPECT_EQ(sycl::aligned_alloc_device(48, 96, q), nullptr);
}

TEST_F(usm_test, a_bad_pointer_is_refused_with_the_reason) {
  char* const data = sycl::malloc_device<char>(64, q);
  EXPECT_TRUE(is_refused([&] { sycl::free(data + 8, q); }, errc::invalid, {"8 bytes into"}));
  EXPECT_TRUE(is_refused([&] { q.memcpy(data, nullptr, 4); }, errc::invalid, {"from a null pointer"}));
  sycl::free(data, q);
  sycl::free(nullptr, q);
  EXPECT_TRUE(is_refused([&] { sycl::free(data, q); }, errc::invalid, {"freed already"}));
}

template <std::size_t Bytes>
void expect_exact_fill(sycl::queue& q, unsigned char* memory, std::size_t count) {
  std::array<unsigned char, Bytes> pattern{};
  std::iota(pattern.begin(), pattern.end(), 1);
  q.fill(memory + 1, pattern, count, q.memset(memory, 0, Bytes * count + 2)).wait();
  std::vector<unsigned char> wanted(Bytes * count + 2);
  for (std::size_t i = 0; i < Bytes * count; ++i) wanted[i + 1] = pattern[i % Bytes];
  EXPECT_TRUE(std::equal(wanted.begin(), wanted.end(), memory)) << count << " of " << Bytes << " bytes";
}

TEST_F(usm_test, a_fill_of_any_pattern_size_and_alignment_writes_just_its_bytes) {
  auto* const memory = shared<unsigned char>(1 << 20);
  for (const std::size_t count : {0, 1, 5001}) {
    expect_exact_fill<1>(q, memory, count);
    expect_exact_fill<3>(q, memory, count);
    expect_exact_fill<4>(q, memory, count);
    expect_exact_fill<8>(q, memory, count);
    expect_exact_fill<200>(q, memory, count);
  }
}

TEST_F(usm_test, a_vector_can_live_in_shared_memory) {
  std::vector<int, sycl::usm_allocator<int, alloc::shared>> values(3, 4, {q});
  q.parallel_for(3, [data = values.data()](sycl::id<1> i) { data[i] += i; }).wait();
  EXPECT_THAT(values, ElementsAre(4, 5, 6));
}

void scale_and_add(sycl::queue& queue, sycl::buffer<unsigned> data, unsigned addend) {
  queue.submit([&](sycl::handler& h) {
    const sycl::accessor values(data, h);
    h.parallel_for(data.size(), [=](sycl::id<1> i) { values[i] = values[i] * 10 + addend; });
  });
}

template <int D>
std::vector<unsigned> contents(sycl::buffer<unsigned, D>& data) {
  const sycl::host_accessor values(data, sycl::read_only);
  return {values.begin(), values.end()};
}

TEST_F(buffer_test, results_go_back_to_where_the_buffer_was_told_to_put_them) {
  std::vector<unsigned> home{1, 2};
  scale_and_add(q, sycl::buffer(home), 3);
  EXPECT_THAT(home, ElementsAre(13, 23));

  scale_and_add(q, sycl::buffer<unsigned>(std::as_const(home).data(), 2), 4);
  scale_and_add(q, sycl::buffer<unsigned>(home.begin(), home.end()), 5);
  std::vector<unsigned> elsewhere(2);
  {
    sycl::buffer silent(home);
    silent.set_write_back(false);
    scale_and_add(q, silent, 6);
  }
  {
    sycl::buffer redirected(home);
    redirected.set_final_data(elsewhere.begin());
    scale_and_add(q, redirected, 7);
  }
  EXPECT_THAT(home, ElementsAre(13, 23));
  EXPECT_THAT(elsewhere, ElementsAre(137, 237));
}

TEST_F(buffer_test, a_host_accessor_holds_back_commands_until_it_ends) {
  sycl::buffer<unsigned> data(1);
  {
    const sycl::host_accessor value(data);
    scale_and_add(q, data, 2);
    value[0] = 1;
  }
  EXPECT_THAT(contents(data), ElementsAre(12));
}

TEST_F(buffer_test, no_init_on_part_of_a_buffer_keeps_the_rest) {
  std::vector<unsigned> home(12, 1);
  sycl::buffer<unsigned, 2> grid(home.data(), {3, 4});
  q.submit([&](sycl::handler& h) {
    const sycl::accessor part(grid, h, sycl::range(2, 2), sycl::id(1, 1), sycl::write_only, sycl::no_init);
    h.parallel_for(part.get_range(), [=](sycl::id<2> i) { part[i] = 10 * i[0] + i[1] + 20; });
  });
  EXPECT_THAT(contents(grid), ElementsAre(1, 1, 1, 1, 1, 20, 21, 1, 1, 30, 31, 1));
}

TEST_F(buffer_test, copies_and_fills_walk_ranged_accessors_of_different_shapes_in_order) {
  std::vector<unsigned> numbers(12);
  std::iota(numbers.begin(), numbers.end(), 0);
  sycl::buffer<unsigned, 2> from(numbers.data(), {3, 4});
  sycl::buffer<unsigned, 3> to({2, 2, 4});
  q.submit([&](sycl::handler& h) { h.fill(sycl::accessor(to, h), 0); });
  q.submit([&](sycl::handler& h) { h.fill(sycl::accessor(to, h, sycl::range(2, 2, 1)), 77); });
  q.submit([&](sycl::handler& h) {
    h.copy(sycl::accessor(from, h, sycl::range(3, 2), sycl::id(0, 1), sycl::read_only),
           sycl::accessor(to, h, sycl::range(2, 1, 3), sycl::id(0, 1, 1), sycl::write_only));
  });
  EXPECT_THAT(contents(to), ElementsAre(77, 0, 0, 0, 77, 1, 2, 5, 77, 0, 0, 0, 77, 6, 9, 10));
}

TEST_F(buffer_test, a_placeholder_must_be_required) {
  sycl::buffer<unsigned> data(2);
  const sycl::accessor placeholder(data, sycl::write_only);
  const auto launch = [&](bool required) {
    q.submit([&](sycl::handler& h) {
      if (required) h.require(placeholder);
      h.parallel_for(2, [=](sycl::id<1> i) { placeholder[i] = 8; });
    });
  };
  EXPECT_TRUE(is_refused([&] { launch(false); }, errc::kernel_argument, {"handler::require"}));
  launch(true);
  EXPECT_THAT(contents(data), Each(8));
}

static_assert(std::is_same_v<decltype(sycl::buffer{std::declval<float*>(), {4}}), sycl::buffer<float, 1>>);

TEST_F(buffer_test, a_local_accessor_takes_no_room_beside_a_kernel_without_work_groups) {
  sycl::buffer<unsigned> data(1);
  q.submit([&](sycl::handler& h) {
    const sycl::local_accessor<int> unused(1 << 24, h);
    const sycl::accessor out(data, h);
    h.single_task([=] { out[0] = 8; });
  });
  EXPECT_THAT(contents(data), Each(8));
}

TEST_F(buffer_test, ranges_that_do_not_fit_are_refused_with_their_sizes) {
  sycl::buffer<unsigned, 2> grid({4, 6});
  using part = sycl::buffer<unsigned, 2>;
  EXPECT_TRUE(is_refused([&] { return sycl::host_accessor(grid, sycl::range(2, 2), sycl::id(3, 0)); },
                         errc::invalid, {"{2, 2}", "{3, 0}", "{4, 6}"}));
  EXPECT_TRUE(is_refused([&] { return part(grid, {0, 0}, {2, 3}); }, errc::invalid, {"not contiguous"}));
  EXPECT_TRUE(
      is_refused([&] { return grid.reinterpret<char>(sycl::range(5, 5)); }, errc::invalid, {"96", "25"}));
  EXPECT_TRUE(is_refused([] { return part({SIZE_MAX, 2}); }, errc::memory_allocation, {"negative"}));
}

TEST_F(buffer_test, random_uses_of_sub_buffers_on_two_devices_match_a_serial_run) {
  constexpr std::size_t block = 256;
  constexpr std::size_t blocks = 8;
  std::vector<unsigned> home(block * blocks, 1);
  std::vector<unsigned> wanted = home;
  std::array queues{q, sycl::queue(sycl::cpu_selector_v),
                    sycl::queue(q.get_device(), sycl::property::queue::in_order())};
  std::mt19937 random(7);
  {
    sycl::buffer whole(home);
    for (unsigned step = 0; step < 300; ++step) {
      const std::size_t first = random() % blocks * block;
      const std::size_t count = (random() % (blocks - first / block) + 1) * block;
      sycl::buffer<unsigned> part(whole, first, count);
      sycl::queue& queue = queues[random() % queues.size()];
      const auto update = [step](unsigned& value) { value = value * 10 + step; };
      const unsigned way = random() % 8;
      if (way == 0) {
        ASSERT_TRUE(std::equal(&wanted[first], &wanted[first] + count, contents(part).begin())) << step;
        continue;
      }
      std::for_each_n(&wanted[first], count, update);
      if (way > 1) {
        scale_and_add(queue, part, step);
        continue;
      }
      queue.submit([&](sycl::handler& h) {
        const sycl::accessor values(part, h, sycl::read_write_host_task);
        h.host_task([=] { std::for_each(values.begin(), values.end(), update); });
      });
    }
  }
  EXPECT_EQ(home, wanted);
}

TEST_F(buffer_test, takes_over_the_object_or_the_array_of_a_unique_ptr) {
  auto array = std::make_unique<int[]>(3);
  array[2] = 7;
  sycl::buffer<int> three(std::move(array), 3);
  sycl::buffer one(std::make_unique<int>(5), sycl::range(1));
  EXPECT_THAT(three.get_host_access(), ElementsAre(0, 0, 7));
  EXPECT_THAT(one.get_host_access(), ElementsAre(5));
}

}  // namespace
