// What Spoke makes of OpenCL devices of every version, and how it chooses among devices. The loader is the
// real one, and its only driver is icd.cpp.
#include "support/device_test.hpp"
#include "support/workspace.hpp"

#include <filesystem>
#include <sstream>

namespace {

using order = sycl::memory_order;
using scope = sycl::memory_scope;
using spoke::test::workspace;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

sycl::device device_named(const std::string& name) {
  return sycl::device(
      [&](const sycl::device& d) { return d.get_info<sycl::info::device::name>() == name ? 1 : -1; });
}

/// The strongest order and the widest scope, of atomics and then of fences.
using reach = std::tuple<order, scope, order, scope>;

template <typename Enum>
Enum last_of_run(const std::vector<Enum>& values, Enum first) {
  for (std::size_t i = 0; i < values.size(); ++i)
    EXPECT_EQ(static_cast<int>(values[i]), static_cast<int>(first) + i);
  return values.back();
}

reach reach_of(const sycl::device& d) {
  namespace info = sycl::info::device;
  return {last_of_run(d.get_info<info::atomic_memory_order_capabilities>(), order::relaxed),
          last_of_run(d.get_info<info::atomic_memory_scope_capabilities>(), scope::sub_group),
          last_of_run(d.get_info<info::atomic_fence_order_capabilities>(), order::relaxed),
          last_of_run(d.get_info<info::atomic_fence_scope_capabilities>(), scope::work_item)};
}

constexpr reach minimum{order::relaxed, scope::work_group, order::acq_rel, scope::work_group};

TEST(capabilities, below_opencl_2_are_the_minimum) { EXPECT_EQ(reach_of(device_named("one")), minimum); }

TEST(capabilities, of_opencl_2_are_everything) {
  EXPECT_EQ(reach_of(device_named("two")),
            reach(order::seq_cst, scope::system, order::seq_cst, scope::system));
}

TEST(capabilities, of_opencl_3_are_the_devices_bits_and_the_minimum) {
  EXPECT_EQ(reach_of(device_named("three, least")), minimum);
  EXPECT_EQ(reach_of(device_named("three, ordered")),
            reach(order::seq_cst, scope::device, order::acq_rel, scope::system));
  EXPECT_EQ(reach_of(device_named("three, wide")),
            reach(order::acq_rel, scope::system, order::seq_cst, scope::device));
}

TEST(capabilities, of_a_context_are_those_that_all_its_devices_have) {
  namespace info = sycl::info::context;
  const sycl::context both({device_named("three, ordered"), device_named("three, wide")});
  EXPECT_EQ(both.get_info<info::atomic_memory_order_capabilities>().back(), order::acq_rel);
  EXPECT_EQ(both.get_info<info::atomic_memory_scope_capabilities>().back(), scope::device);
  EXPECT_EQ(both.get_info<info::atomic_fence_order_capabilities>().back(), order::acq_rel);
  EXPECT_EQ(both.get_info<info::atomic_fence_scope_capabilities>().back(), scope::device);
}

TEST(platform, holds_only_the_devices_that_can_be_used) {
  std::vector<std::string> names;
  for (const sycl::device& d : device_named("two").get_platform().get_devices()) {
    names.push_back(d.get_info<sycl::info::device::name>());
  }
  EXPECT_THAT(names, ElementsAre("one", "two", "three, least", "three, ordered", "three, wide"));
}

class needs_doubles;
class counts;

TEST(launch, of_a_kernel_that_needs_a_missing_aspect_names_both) {
  sycl::queue q(device_named("two"));
  double* out = nullptr;
  EXPECT_TRUE(is_refused([&] { q.single_task<needs_doubles>([=] { *out *= 3; }); },
                         sycl::errc::kernel_not_supported, {"needs_doubles", "aspect::fp64", "opencl:1"}));
}

/// The driver leaves the module in the current folder.
class module : public testing::Test {
protected:
  void SetUp() override { std::filesystem::current_path(here.folder()); }
  void TearDown() override { std::filesystem::current_path(before); }

  std::string disassembly_for(const std::string& name) {
    sycl::queue q(device_named(name));
    int* data = nullptr;
    const auto kernel = [=](sycl::nd_item<1> item) {
      const int sum = sycl::reduce_over_group(item.get_group(), data[item.get_global_id()], sycl::plus<>());
      sycl::atomic_ref<int, order::acq_rel, scope::system>(*data).fetch_add(sum);
    };
    EXPECT_TRUE(is_refused([&] { q.parallel_for<counts>(sycl::nd_range<1>(64, 64), kernel); },
                           sycl::errc::build,
                           {"counts", name, "clBuildProgram", "-11", "the test driver builds nothing"}));
    here.run_quietly("spirv-val module.spv");
    return here.run("spirv-dis module.spv").output;
  }

  const std::filesystem::path before = std::filesystem::current_path();
  const workspace here;
};

TEST_F(module, has_a_version_that_the_device_takes_and_a_failed_build_gives_the_log) {
  EXPECT_THAT(disassembly_for("one"), HasSubstr("Version: 1.0"));
  EXPECT_THAT(disassembly_for("two"), HasSubstr("Version: 1.2"));
  EXPECT_THAT(disassembly_for("three, wide"), HasSubstr("Version: 1.4"));
}

TEST_F(module, orders_an_atomic_with_fences_only_where_it_cannot_order_itself) {
  EXPECT_THAT(disassembly_for("three, least"), HasSubstr("OpMemoryBarrier"));
  EXPECT_THAT(disassembly_for("three, ordered"), Not(HasSubstr("OpMemoryBarrier")));
}

TEST(launch, that_needs_generic_pointers_is_refused_where_there_are_none) {
  sycl::queue q(device_named("three, least"));
  int** table = nullptr;
  EXPECT_TRUE(
      is_refused([&] { q.single_task([=] { **table = 1; }); }, sycl::errc::build, {"generic address space"}));
}

/// Hides any real GPU.
std::string run(const std::string& command) {
  return workspace().run("unset SPOKE_DEVICE; export CUDA_VISIBLE_DEVICES=; " + command).output;
}

/// The selectors of the devices that `spoke devices` lists.
std::vector<std::string> seen_with(const std::string& selector) {
  std::istringstream lines(run("ONEAPI_DEVICE_SELECTOR='" + selector + "' spoke devices"));
  std::vector<std::string> seen;
  for (std::string line; std::getline(lines, line);) {
    const std::string word = line.substr(0, line.find(' '));
    if (word.find(':') != std::string::npos && std::isdigit(word.back())) seen.push_back(word);
  }
  return seen;
}

TEST(spoke_devices, gives_an_unusable_devices_reason_and_capabilities_and_never_chooses_it) {
  const std::string listing = run("spoke devices");
  EXPECT_THAT(listing, ContainsRegex("opencl  no SPIR-V\n +unusable[^\n]*does not take SPIR-V[^\n]*(\n "
                                     "[^\n]*)*atomic scopes[^\n]*device\n"));
  EXPECT_THAT(listing, ContainsRegex("opencl  coarse memory\n +unusable[^\n]*fine-grained SVM"));
  EXPECT_THAT(listing, HasSubstr("Programs run on opencl:3 (three, ordered)"));
}

TEST(spoke_devices, says_that_level_zero_has_not_run_on_hardware) {
  EXPECT_THAT(run("spoke devices"), HasSubstr("never run on Intel hardware"));
}

TEST(oneapi_device_selector, shows_only_what_it_accepts_and_does_not_discard) {
  EXPECT_THAT(seen_with("opencl:gpu"), ElementsAre("opencl:1", "opencl:3"));
  EXPECT_THAT(seen_with("OpenCL:0,4;native_cpu:*"), ElementsAre("cpu:0", "opencl:0", "opencl:4"));
  EXPECT_THAT(seen_with("*:cpu"), ElementsAre("cpu:0"));
  EXPECT_THAT(seen_with("!opencl:fpga;!*:1"), ElementsAre("cpu:0", "opencl:3"));
  EXPECT_THAT(seen_with("!opencl:3;opencl:gpu;hip:*"), ElementsAre("opencl:1"));
}

TEST(oneapi_device_selector, narrows_the_choice_of_the_default_device) {
  EXPECT_THAT(run("ONEAPI_DEVICE_SELECTOR=opencl:0,1 spoke devices"), HasSubstr("Programs run on opencl:1"));
  EXPECT_THAT(run("ONEAPI_DEVICE_SELECTOR=opencl:2 spoke devices"), HasSubstr("Programs run on opencl:2"));
  EXPECT_THAT(run("ONEAPI_DEVICE_SELECTOR=opencl:4 SPOKE_DEVICE=opencl spoke devices"),
              HasSubstr("Programs run on opencl:4"));
}

TEST(oneapi_device_selector, is_named_when_it_is_wrong_or_in_the_way) {
  const auto complaint = [](const std::string& variables) {
    return run(variables + " if-device-exists /bin/true");
  };
  EXPECT_THAT(complaint("ONEAPI_DEVICE_SELECTOR=opencl"), HasSubstr("\"opencl\" is not BACKEND:DEVICES"));
  EXPECT_THAT(complaint("ONEAPI_DEVICE_SELECTOR=vulkan:0"), HasSubstr("\"vulkan\" is none of"));
  EXPECT_THAT(complaint("ONEAPI_DEVICE_SELECTOR=opencl:fast"), HasSubstr("\"fast\" is none of"));
  EXPECT_THAT(complaint("ONEAPI_DEVICE_SELECTOR=opencl:0.1"), HasSubstr("sub-devices"));
  EXPECT_THAT(complaint("ONEAPI_DEVICE_SELECTOR=opencl:cpu"), HasSubstr("leaves no device"));
  EXPECT_THAT(complaint("ONEAPI_DEVICE_SELECTOR=opencl:0 SPOKE_DEVICE=opencl:1"),
              HasSubstr("ONEAPI_DEVICE_SELECTOR hides"));
}

TEST(default_device, is_found_without_loading_a_driver_that_cannot_offer_a_better_one) {
  const std::string choose = " if-device-exists /bin/true";
  const std::string as_intels =
      "ln -s \"$OCL_ICD_VENDORS\" libintelocl.so; mkdir vendors; "
      "echo \"$PWD/libintelocl.so\" > vendors/cpu.icd; export OCL_ICD_VENDORS=$PWD/vendors;";
  EXPECT_THAT(run(choose), HasSubstr("loaded"));
  EXPECT_THAT(run(as_intels + "SPOKE_DEVICE=opencl" + choose), HasSubstr("loaded"));
  EXPECT_THAT(run(as_intels + choose), IsEmpty());
  EXPECT_THAT(run("SPOKE_DEVICE=cpu" + choose), IsEmpty());
  EXPECT_THAT(run("ONEAPI_DEVICE_SELECTOR='*:cpu'" + choose), IsEmpty());
}

}  // namespace
