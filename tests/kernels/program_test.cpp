// What belongs to a program as a whole: kernel bundles, specialisation constants and device variables.
#include "format/host.hpp"
#include "kernels/kernel_test.hpp"

#include <array>
#include <mutex>
#include <thread>

namespace {

using sycl::bundle_state;
using testing::Contains;
using testing::ElementsAre;
using testing::Not;

struct weights {
  float scale;
  int steps[3];
};

constexpr sycl::specialization_id<int> trips(3);
constexpr sycl::specialization_id<weights> stencil(weights{0.5F, {2, 4, 6}});
constexpr sycl::specialization_id<int> unused(0);

struct weighted_sum {
  float* result;

  void operator()(sycl::id<1>, sycl::kernel_handler constants) const {
    const weights w = constants.get_specialization_constant<stencil>();
    *result = 0;
    for (int i = 0; i < constants.get_specialization_constant<trips>(); ++i)
      *result += w.scale * static_cast<float>(w.steps[i % 3]);
  }
};

class program_test : public kernel_test {
protected:
  /// Runs `weighted_sum` in a command group that `prepare` has seen first.
  template <typename Prepare>
  float sum_after(const Prepare& prepare) {
    auto* const result = shared<float>(1);
    q.submit([&](sycl::handler& group) {
       prepare(group);
       group.parallel_for(1, weighted_sum{result});
     }).wait();
    return *result;
  }

  template <bundle_state State>
  sycl::kernel_bundle<State> bundle() {
    return sycl::get_kernel_bundle<weighted_sum, State>(q.get_context());
  }
};

using constants = program_test;

TEST_F(constants, AValueLastsForOneCommandGroup) {
  EXPECT_EQ(sum_after([](sycl::handler& group) {
              EXPECT_EQ(group.get_specialization_constant<trips>(), 3);
              group.set_specialization_constant<trips>(9);
              group.set_specialization_constant<trips>(4);
              group.set_specialization_constant<unused>(1);
              EXPECT_EQ(group.get_specialization_constant<trips>(), 4);
            }),
            7);
  EXPECT_EQ(sum_after([](sycl::handler&) {}), 6);
  EXPECT_EQ(
      sum_after([](sycl::handler& group) { group.set_specialization_constant<stencil>({2, {1, 1, 3}}); }),
      10);
}

TEST_F(constants, ABuiltBundleKeepsTheValuesThatItsInputHadThen) {
  auto input = bundle<bundle_state::input>();
  EXPECT_TRUE(input.has_specialization_constant<trips>());
  EXPECT_FALSE(input.has_specialization_constant<unused>());
  input.set_specialization_constant<trips>(4);
  const auto built = sycl::link(sycl::compile(input));
  input.set_specialization_constant<trips>(1);
  EXPECT_EQ(built.get_specialization_constant<trips>(), 4);
  EXPECT_EQ(sum_after([&](sycl::handler& group) { group.use_kernel_bundle(built); }), 7);
}

TEST_F(constants, AHandlerTakesABundleOrValuesButNotBoth) {
  const auto built = bundle<bundle_state::executable>();
  EXPECT_REFUSED(sum_after([&](sycl::handler& group) {
                   group.use_kernel_bundle(built);
                   group.set_specialization_constant<trips>(1);
                 }),
                 sycl::errc::invalid, "in the input bundle");
  EXPECT_REFUSED(sum_after([&](sycl::handler& group) {
                   group.set_specialization_constant<trips>(1);
                   group.use_kernel_bundle(built);
                 }),
                 sycl::errc::invalid, "in the input bundle");
}

using bundles = program_test;

class tiled;
class needs_images;

[[gnu::used]] void define_kernels(sycl::queue& q) {
  q.parallel_for<tiled>(sycl::nd_range<2>({8, 8}, {2, 4}),
                        [](sycl::nd_item<2>) [[sycl::reqd_work_group_size(2, 4)]] {});
  q.single_task<needs_images>([]() [[sycl::device_has(sycl::aspect::image)]] {});
}

TEST_F(bundles, AKernelHasOneIdBeforeItHasEverRun) {
  const sycl::kernel_id id = sycl::get_kernel_id<tiled>();
  EXPECT_THAT(id.get_name(), testing::EndsWith("tiled"));
  EXPECT_EQ(std::ranges::count(sycl::get_kernel_ids(), id), 1);
  EXPECT_NE(id, sycl::get_kernel_id<weighted_sum>());
  EXPECT_REFUSED(sycl::get_kernel_id<class never_defined>(), sycl::errc::runtime, "never_defined");
}

TEST_F(bundles, HoldOnlyKernelsThatTheirDevicesCanRun) {
  const sycl::context owner = q.get_context();
  EXPECT_FALSE(sycl::is_compatible<needs_images>(q.get_device()));
  EXPECT_FALSE((sycl::has_kernel_bundle<needs_images, bundle_state::executable>(owner)));
  const auto ids = sycl::get_kernel_bundle<bundle_state::executable>(owner).get_kernel_ids();
  EXPECT_THAT(ids, Contains(sycl::get_kernel_id<tiled>()));
  EXPECT_THAT(ids, Not(Contains(sycl::get_kernel_id<needs_images>())));
  EXPECT_REFUSED((sycl::get_kernel_bundle<needs_images, bundle_state::input>(owner)), sycl::errc::invalid,
                 "needs_images");
  EXPECT_REFUSED(sycl::get_kernel_bundle<bundle_state::input>(owner, std::vector<sycl::device>()),
                 sycl::errc::invalid, "at least one device");
}

TEST_F(bundles, ALaunchNeedsItsKernelInTheBundle) {
  const auto chosen = sycl::get_kernel_bundle<bundle_state::executable>(
      q.get_context(), [](const auto& image) { return image.has_kernel(sycl::get_kernel_id<tiled>()); });
  EXPECT_EQ(chosen.end() - chosen.begin(), 1);
  EXPECT_REFUSED(sum_after([&](sycl::handler& group) { group.use_kernel_bundle(chosen); }),
                 sycl::errc::kernel_not_supported, "weighted_sum");
  const auto joined =
      sycl::join<bundle_state::executable>({chosen, bundle<bundle_state::executable>(), chosen});
  EXPECT_EQ(joined.get_kernel_ids().size(), 2);
  EXPECT_EQ(sum_after([&](sycl::handler& group) { group.use_kernel_bundle(joined); }), 6);
}

TEST_F(bundles, BelongToOneContext) {
  const auto foreign =
      sycl::get_kernel_bundle<weighted_sum, bundle_state::executable>(sycl::context(q.get_device()));
  EXPECT_REFUSED(sum_after([&](sycl::handler& group) { group.use_kernel_bundle(foreign); }),
                 sycl::errc::invalid, "context");
  EXPECT_REFUSED(sycl::join<bundle_state::executable>({foreign, bundle<bundle_state::executable>()}),
                 sycl::errc::invalid, "different");
}

TEST_F(bundles, AKernelReportsItsAttributesAndLimits) {
  namespace on_device = sycl::info::kernel_device_specific;
  const sycl::kernel kernel =
      sycl::get_kernel_bundle<tiled, bundle_state::executable>(q.get_context()).get_kernel<tiled>();
  EXPECT_EQ(kernel.get_info<sycl::info::kernel::attributes>(), "reqd_work_group_size(1,2,4)");
  EXPECT_EQ(kernel.get_info<on_device::work_group_size>(q.get_device()), 8);
  EXPECT_EQ(kernel.get_info<on_device::compile_work_group_size>(q.get_device()), sycl::range(1, 2, 4));
  EXPECT_TRUE(kernel.get_kernel_bundle().has_kernel<tiled>());
  EXPECT_REFUSED(kernel.get_kernel_bundle().get_kernel<weighted_sum>(), sycl::errc::invalid,
                 "does not hold kernel");
}

using sycl::ext::oneapi::experimental::device_global;

device_global<long> launches;
device_global<int[4]> table{1, 2};

using device_variables = kernel_test;

TEST_F(device_variables, KeepTheirValuesBetweenKernelsAndQueues) {
  const auto count = [] { return launches.get() += table[1]; };
  const long first = on_device(count);
  q = sycl::queue(q.get_device());
  EXPECT_EQ(on_device(count), first + 2);
}

TEST_F(device_variables, TheHostCopiesPartsInAndOut) {
  const std::array tail{7, 8};
  const sycl::event written = q.copy(tail.data(), table, 2, 2);
  q.single_task(written, [] { table[3] += table[0]; }).wait();
  std::array<int, 4> all{};
  q.memcpy(all.data(), table).wait();
  EXPECT_THAT(all, ElementsAre(1, 2, 7, 9));
  EXPECT_REFUSED(q.copy(table, all.data(), 2, 3), sycl::errc::invalid, "8 bytes at offset 12");
}

using optional_features = kernel_test;

TEST_F(optional_features, AnImageDescribesItselfButAKernelCannotAccessIt) {
  sycl::unsampled_image<2> picture(sycl::image_format::r32g32b32a32_sfloat, {5, 3});
  static_assert(
      sycl::is_property_of_v<sycl::property::no_init, sycl::host_unsampled_image_accessor<sycl::int4>>);
  EXPECT_EQ(picture.byte_size(), 240);
  EXPECT_EQ(picture.get_pitch()[0], 80);
  EXPECT_REFUSED(q.submit([&](sycl::handler& group) {
    picture.get_access<sycl::float4, sycl::access_mode::read>(group);
  }),
                 sycl::errc::feature_not_supported, "aspect::image");
}

TEST_F(optional_features, TheHostWritesAndSamplesAnImage) {
  std::array<std::uint8_t, 24> bytes{};
  {
    sycl::unsampled_image<2> picture(bytes.data(), sycl::image_format::b8g8r8a8_unorm, {2, 2},
                                     sycl::range(12));
    q.submit([&](sycl::handler& group) {
      const auto pixels =
          picture.get_access<sycl::float4, sycl::access_mode::write, sycl::image_target::host_task>(group);
      group.host_task([=] { pixels.write(sycl::int2(1, 1), sycl::float4(2, 0.2F, -1, 1)); });
    });
  }
  EXPECT_THAT(std::vector(&bytes[15], &bytes[21]), ElementsAre(0, 0, 51, 255, 255, 0));

  const auto red_at = [&](sycl::addressing_mode addressing, sycl::filtering_mode filtering, float x,
                          float y) {
    const sycl::image_sampler sampler{addressing, sycl::coordinate_normalization_mode::normalized, filtering};
    sycl::sampled_image<2> picture(bytes.data(), sycl::image_format::b8g8r8a8_unorm, sampler, {2, 2},
                                   sycl::range(12));
    return picture.get_host_access<sycl::float4>().read(sycl::float2(x, y)).r();
  };
  EXPECT_EQ(red_at(sycl::addressing_mode::repeat, sycl::filtering_mode::nearest, -0.1F, 1.9F), 1);
  EXPECT_EQ(red_at(sycl::addressing_mode::mirrored_repeat, sycl::filtering_mode::nearest, -0.1F, 0.9F), 0);
  EXPECT_EQ(red_at(sycl::addressing_mode::clamp_to_edge, sycl::filtering_mode::linear, 0.5F, 1), 0.5);
  EXPECT_EQ(red_at(sycl::addressing_mode::clamp, sycl::filtering_mode::linear, 0.5F, 1), 0.25);
}

TEST_F(optional_features, TheArchitectureMatchesTheBackend) {
  namespace oneapi = sycl::ext::oneapi::experimental;
  const sycl::device device = q.get_device();
  const oneapi::architecture found = device.get_info<oneapi::info::device::architecture>();
  EXPECT_TRUE(device.ext_oneapi_architecture_is(found));
  EXPECT_EQ(found == oneapi::architecture::x86_64,
            !spoke::format::host_is_arm && (device.get_backend() == sycl::backend::ext_spoke_cpu ||
                                            device.get_backend() == sycl::backend::ext_spoke_check));
  EXPECT_EQ(found >= oneapi::architecture::nvidia_gpu_sm_50,
            device.get_backend() == sycl::backend::ext_oneapi_cuda);
}

TEST_F(optional_features, ABuffersMutexKeepsCommandsAndTheUserApart) {
  std::mutex mutex;
  int value = 1;
  sycl::buffer guarded(&value, sycl::range(1), {sycl::property::buffer::use_mutex(mutex)});
  for (const int expected : {20, 210}) {
    std::unique_lock lock(mutex);
    const sycl::event done = q.submit([&](sycl::handler& group) {
      const sycl::accessor data(guarded, group);
      group.single_task([=] { data[0] *= 10; });
    });
    value += 1;
    lock.unlock();
    done.wait();
    lock.lock();
    EXPECT_EQ(value, expected);
  }
}

TEST_F(optional_features, SeveralThreadsMaySubmitToABufferWithAMutex) {
  constexpr int each = 200;
  std::mutex mutex;
  int value = 0;
  sycl::buffer guarded(&value, sycl::range(1), {sycl::property::buffer::use_mutex(mutex)});
  const auto count = [&] {
    for (int i = 0; i < each; ++i) {
      q.submit([&](sycl::handler& group) {
        const sycl::accessor data(guarded, group);
        group.single_task([=] { ++data[0]; });
      });
    }
  };
  std::array<std::thread, 4> threads;
  for (std::thread& thread : threads) thread = std::thread(count);
  for (std::thread& thread : threads) thread.join();
  q.wait();
  EXPECT_EQ(value, 4 * each);
}

}  // namespace
