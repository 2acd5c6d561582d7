// The parts of the runtime that need no device.
#include <spoke/reduce.hpp>

#include "runtime/buffers/buffer_plan.hpp"
#include "runtime/devices/device_choice.hpp"
#include "runtime/devices/platform.hpp"
#include "runtime/kernels/specialiser.hpp"

#include <sycl/exception.hpp>

#include <gmock/gmock.h>

#include <cstring>
#include <random>

namespace spoke {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;
using testing::UnorderedElementsAre;

/// Commands are numbers from 1, and moves are numbers from 101.
class plan_test : public testing::Test {
protected:
  static constexpr memory_id gpu = first_device_memory;
  static constexpr memory_id other_gpu = first_device_memory + 1;

  plan_test() { plan_.set_initial(host_memory); }

  /// Each returns what the command must follow.
  std::vector<int> read(int command, memory_id memory, std::size_t begin = 0, std::size_t end = 100) {
    return add(command, {begin, end, memory, false, true});
  }
  std::vector<int> write(int command, memory_id memory, std::size_t begin = 0, std::size_t end = 100) {
    return add(command, {begin, end, memory, true, true});
  }
  std::vector<int> add(int command, const buffer_use& use) {
    std::vector<int> after;
    plan_.add(use, command, after, [this](const buffer_move& move, std::vector<int> move_after) {
      moves.push_back(move);
      before_last_move = std::move(move_after);
      return 100 + static_cast<int>(moves.size());
    });
    return after;
  }

  static constexpr int held_by_host = 50;
  std::vector<buffer_move> moves;
  std::vector<int> before_last_move;

private:
  struct keep_all {
    void operator()(std::vector<int>&) const {}
    static bool is_under_way(int command) { return command != held_by_host; }
  };
  buffer_plan<int, keep_all> plan_{100};
};

TEST_F(plan_test, readers_follow_the_writer_alone_and_a_writer_follows_them_all) {
  EXPECT_THAT(write(1, host_memory), IsEmpty());
  EXPECT_THAT(read(2, host_memory), ElementsAre(1));
  EXPECT_THAT(read(3, host_memory), ElementsAre(1));
  EXPECT_THAT(write(4, host_memory), UnorderedElementsAre(1, 2, 3));
  EXPECT_THAT(moves, IsEmpty());
}

TEST_F(plan_test, disjoint_parts_are_independent_and_only_stale_bytes_move) {
  write(1, gpu, 0, 30);
  EXPECT_THAT(write(2, host_memory, 30, 100), IsEmpty());
  EXPECT_THAT(read(3, host_memory), UnorderedElementsAre(1, 102, 2));
  EXPECT_THAT(moves, ElementsAre(buffer_move{0, 30, host_memory, gpu}, buffer_move{0, 30, gpu, host_memory}));
}

TEST_F(plan_test, many_parts_share_a_history_except_with_one_that_the_host_holds) {
  for (int part = 0; part < 100; ++part) write(part + 1, host_memory, part, part + 1);
  EXPECT_THAT(read(201, host_memory), testing::SizeIs(100));
  EXPECT_THAT(write(202, host_memory, 3, 4), testing::AllOf(testing::IsSupersetOf({4, 49, 201}),
                                                            testing::Not(testing::Contains(held_by_host))));
  EXPECT_THAT(write(203, host_memory, held_by_host - 1, held_by_host),
              UnorderedElementsAre(held_by_host, 201));
}

TEST_F(plan_test, data_comes_straight_from_a_peer) {
  add(1, {0, 100, gpu, true, false});
  EXPECT_THAT(add(2, {0, 100, other_gpu, false, true, 1 << gpu}), UnorderedElementsAre(1, 101));
  EXPECT_THAT(moves, ElementsAre(buffer_move{0, 100, gpu, other_gpu}));
  EXPECT_THAT(before_last_move, ElementsAre(1));
}

TEST_F(plan_test, a_second_reader_follows_the_first_ones_move) {
  EXPECT_THAT(read(1, gpu), ElementsAre(101));
  EXPECT_THAT(read(2, gpu), ElementsAre(101));
  EXPECT_THAT(read(3, host_memory), IsEmpty());
  EXPECT_EQ(moves.size(), 1U);
}

TEST_F(plan_test, discarded_data_does_not_move_and_other_data_crosses_devices_through_the_host) {
  add(1, {0, 100, gpu, true, false});
  read(2, other_gpu);
  EXPECT_THAT(
      moves, ElementsAre(buffer_move{0, 100, gpu, host_memory}, buffer_move{0, 100, host_memory, other_gpu}));
  EXPECT_THAT(before_last_move, UnorderedElementsAre(1, 101));
}

TEST(device_choice, is_a_backend_with_an_optional_number) {
  EXPECT_EQ(parse_device_choice("cuda")->ordinal, 0U);
  EXPECT_EQ(parse_device_choice("cuda:12")->ordinal, 12U);
  EXPECT_EQ(parse_device_choice("level_zero:1")->backend, "level_zero");
  for (const char* text : {"", ":1", "cuda:", "cuda:-1", "cuda:1x", "cuda:1:2", "cuda:99999999999"}) {
    EXPECT_FALSE(parse_device_choice(text)) << text;
  }
}

TEST(specialiser, common_promises_hold_for_both_launches_and_are_no_weaker_than_need_be) {
  format::variant a;
  a.global_size = {64, 8, 1};
  a.values = {{{0, 4}, 5}, {{4, 4}, 6}};
  a.pointers = {{8, 16, 1}, {16, 16, 2}};
  format::variant b = a;
  b.global_size[1] = 9;
  b.values[1].value = 7;
  b.pointers[1] = {16, 4, 1};

  const format::variant common = common_promises(a, b);
  EXPECT_THAT(common.global_size, ElementsAre(64, 0, 1));
  EXPECT_THAT(common.values, ElementsAre(a.values[0]));
  EXPECT_THAT(common.pointers, ElementsAre(a.pointers[0], format::known_pointer{16, 4, 0}));
  EXPECT_TRUE(keeps(a, common) && keeps(b, common));
  EXPECT_FALSE(keeps(a, b) || keeps(b, a));
}

TEST(reduction_plan, a_range_that_is_negative_or_overflows_is_refused) {
  const auto plan = [](std::size_t columns, std::size_t rows) {
    launch_shape space;
    space.dimensions = 2;
    space.global[0] = columns;
    space.global[1] = rows;
    plan_reduction(host_device(), space, sizeof(int));
  };
  EXPECT_THAT([&] { plan(SIZE_MAX, 1); }, ThrowsMessage<sycl::exception>(HasSubstr("negative number")));
  EXPECT_THAT([&] { plan(std::size_t{1} << 32, std::size_t{1} << 32); },
              ThrowsMessage<sycl::exception>(HasSubstr("{4294967296, 4294967296}")));
}

}  // namespace
}  // namespace spoke
