// Platforms, devices, selectors and contexts.
#include "support/device_test.hpp"

#include <future>
#include <unordered_set>

namespace {

using sycl::errc;
using testing::Contains;
using testing::IsSupersetOf;
using testing::Not;
namespace info = sycl::info;

TEST_F(device_test, the_default_device_is_listed_by_its_platform_and_compares_by_identity) {
  const sycl::device device = q.get_device();
  EXPECT_EQ(device, sycl::device(sycl::default_selector_v));
  EXPECT_THAT(device.get_platform().get_devices(), Contains(device));
  EXPECT_THAT(sycl::platform::get_platforms(), Contains(device.get_platform()));
  EXPECT_EQ((std::unordered_set{device, sycl::device()}.size()), 1U);
  EXPECT_EQ(q.get_context(), sycl::queue().get_context());
  EXPECT_NE(q.get_context(), sycl::context(device));
}

TEST_F(device_test, has_agrees_with_the_list_of_aspects) {
  const std::vector<sycl::aspect> listed = q.get_device().get_info<info::device::aspects>();
#define CHECK_ASPECT(name)                          \
  EXPECT_EQ(q.get_device().has(sycl::aspect::name), \
            std::count(listed.begin(), listed.end(), sycl::aspect::name) == 1);
  SPOKE_FOR_EACH_ASPECT(CHECK_ASPECT)
#undef CHECK_ASPECT
  EXPECT_NE(q.get_device().is_cpu(), q.get_device().is_gpu());
}

TEST(property_lists, have_one_type_in_any_order_and_keep_their_values) {
  namespace oneapi = sycl::ext::oneapi::experimental;
  const oneapi::properties one{oneapi::work_group_scratch_size(24), oneapi::host_access_write,
                               oneapi::device_image_scope};
  const oneapi::properties other{oneapi::device_image_scope, oneapi::work_group_scratch_size(8),
                                 oneapi::host_access_write};
  static_assert(std::is_same_v<decltype(one), decltype(other)>);
  static_assert(decltype(one)::get_property<oneapi::host_access_key>() != oneapi::host_access_read);
  static_assert(
      oneapi::is_property_value_of_v<decltype(oneapi::host_access_read), oneapi::device_global<int>>);
  static_assert(!oneapi::is_property_value_v<int> && !oneapi::is_property_key_v<int>);
  EXPECT_EQ(one.get_property<oneapi::work_group_scratch_size_key>().value, 24U);
  EXPECT_EQ(other.get_property<oneapi::work_group_scratch_size_key>().value, 8U);
}

TEST_F(device_test, only_an_opencl_device_has_a_profile) {
  const auto ask = [&] { return q.get_device().get_info<info::device::profile>(); };
  if (q.get_backend() == sycl::backend::opencl)
    EXPECT_EQ(ask(), "FULL_PROFILE");
  else
    EXPECT_TRUE(is_refused(ask, sycl::errc::invalid, {"info::device::profile", "backend::opencl"}));
}

TEST_F(device_test, threads_that_race_for_a_first_answer_all_get_it) {
  std::vector<std::future<std::string>> answers(8);
  for (auto& answer : answers) {
    answer =
        std::async(std::launch::async, [this] { return q.get_device().get_info<info::device::vendor>(); });
  }
  for (auto& answer : answers) EXPECT_EQ(answer.get(), q.get_device().get_info<info::device::vendor>());
  EXPECT_NE(q.get_device().get_info<info::device::vendor>(), "");
}

TEST_F(device_test, capabilities_hold_the_minimum_and_a_context_of_one_device_has_the_same) {
  using order = sycl::memory_order;
  using scope = sycl::memory_scope;
  const sycl::device device = q.get_device();
  const sycl::context context(device);
#define CHECK_CAPABILITY(name, ...)                                                \
  EXPECT_THAT(device.get_info<info::device::name>(), IsSupersetOf({__VA_ARGS__})); \
  EXPECT_EQ(context.get_info<info::context::name>(), device.get_info<info::device::name>())
  CHECK_CAPABILITY(atomic_memory_order_capabilities, order::relaxed);
  CHECK_CAPABILITY(atomic_fence_order_capabilities, order::relaxed, order::acquire, order::release,
                   order::acq_rel);
  CHECK_CAPABILITY(atomic_memory_scope_capabilities, scope::sub_group, scope::work_group);
  CHECK_CAPABILITY(atomic_fence_scope_capabilities, scope::work_item, scope::sub_group, scope::work_group);
#undef CHECK_CAPABILITY
  EXPECT_THAT(device.get_info<info::device::atomic_memory_scope_capabilities>(),
              Not(Contains(scope::work_item)));
}

TEST_F(device_test, a_selector_that_prefers_a_device_outside_the_context_is_refused) {
  const sycl::device own = q.get_device();
  const sycl::context owner(own);
  EXPECT_EQ(sycl::queue(owner, [](const sycl::device&) { return 1; }).get_device(), own);
  if (sycl::device::get_devices().size() == 1) GTEST_SKIP() << "there is no other device";
  const auto prefers_others = [&](const sycl::device& candidate) { return candidate == own ? 1 : 2; };
  EXPECT_TRUE(is_refused([&] { const sycl::queue refused(owner, prefers_others); }, sycl::errc::invalid,
                         {"context"}));
}

TEST_F(device_test, a_selector_gets_its_best_device_or_a_list_of_those_that_it_rejected) {
  const sycl::device ours = q.get_device();
  EXPECT_EQ(sycl::device([&](const sycl::device& d) { return d == ours ? 2 : 1; }), ours);
  EXPECT_TRUE(sycl::device(sycl::aspect_selector(sycl::aspect::cpu)).is_cpu());
  EXPECT_TRUE(is_refused([] { return sycl::device([](const sycl::device&) { return -1; }); }, errc::runtime,
                         {ours.get_info<info::device::name>()}));
  EXPECT_TRUE(
      is_refused([] { return sycl::context(std::vector<sycl::device>()); }, errc::invalid, {"at least one"}));
}

TEST_F(device_test, a_selector_may_be_any_function_of_a_device) {
  struct selectors {
    // NOLINTNEXTLINE(performance-unnecessary-value-param)
    static int by_value(sycl::device candidate) { return candidate == sycl::device() ? 1 : -1; }
    static bool as_bool(const sycl::device& candidate) noexcept { return candidate == sycl::device(); }
  };
  EXPECT_EQ(sycl::queue(selectors::by_value).get_device(), sycl::device());
  EXPECT_EQ(sycl::device(&selectors::as_bool), sycl::device());
}

}  // namespace
