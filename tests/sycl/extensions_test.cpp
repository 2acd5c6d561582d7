// The oneAPI extensions and the spellings of DPC++ that the host uses.
#include "support/device_test.hpp"

namespace {

using testing::Each;
using host_extensions = device_test;

TEST_F(host_extensions, a_hardware_query_is_answered_only_if_the_device_has_its_aspect) {
  const sycl::device target = q.get_device();
  const auto ask = [&] { return target.get_info<sycl::ext::intel::info::device::pci_address>(); };
  if (target.has(sycl::aspect::ext_intel_pci_address)) {
    EXPECT_THAT(ask(), testing::MatchesRegex("[0-9a-fA-F]+:..:..\\.."));
  } else {
    EXPECT_TRUE(is_refused(ask, sycl::errc::feature_not_supported, {"ext_intel_pci_address"}));
  }
  EXPECT_FALSE(target.has(sycl::aspect::ext_intel_gpu_eu_count));
}

TEST_F(host_extensions, a_device_is_not_its_own_peer) {
  sycl::device target = q.get_device();
  EXPECT_FALSE(target.ext_oneapi_can_access_peer(target));
  EXPECT_TRUE(is_refused([&] { target.ext_oneapi_enable_peer_access(target); },
                         sycl::errc::feature_not_supported, {"ext_oneapi_can_access_peer"}));
}

TEST_F(host_extensions, a_queue_has_one_priority) {
  namespace property = sycl::ext::oneapi::property::queue;
  sycl::queue urgent(q.get_context(), q.get_device(), property::priority_high());
  int* const values = shared<int>(4);
  urgent.fill(values, 3, 4).wait();
  EXPECT_THAT(results(values, 4), Each(3));
  EXPECT_TRUE(
      is_refused([&] { sycl::queue(q.get_device(), {property::priority_high(), property::priority_low()}); },
                 sycl::errc::invalid, {"priorit"}));
}

TEST_F(host_extensions, a_native_command_has_run_when_its_event_is_complete) {
  std::optional<sycl::backend> seen;
  q.submit([&](sycl::handler& group) {
     group.ext_codeplay_enqueue_native_command(
         [&](sycl::interop_handle native) { seen = native.get_backend(); });
   }).wait();
  EXPECT_EQ(seen, q.get_backend());
}

TEST_F(host_extensions, spellings_that_only_dpcpp_takes_mean_the_same_here) {
  EXPECT_EQ((sycl::buffer<int>{nullptr, sycl::range<1>(5)}.size()), 5U);
  EXPECT_EQ(sycl::nd_range<2>().get_global_range().size(), 0U);
  struct extent {
    operator sycl::range<2>() const { return {2, 3}; }
  };
  EXPECT_EQ(extent() * sycl::range<2>(4, 5), sycl::range<2>(8, 15));
  EXPECT_EQ((std::ostringstream() << sycl::backend::opencl).str(), "opencl");
}

}  // namespace
