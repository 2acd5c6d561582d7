// Spoke beside a driver's own interface, and beside its other backends.
#include <sycl/backend/opencl.hpp>
#include <sycl/ext/oneapi/backend/level_zero.hpp>

#include "support/device_test.hpp"

#include <level_zero/ze_api.h>

#include <optional>

namespace {

using testing::Each;
using testing::ElementsAre;

constexpr std::size_t count = 1000;
constexpr auto opencl = sycl::backend::opencl;
constexpr auto level_zero = sycl::backend::ext_oneapi_level_zero;

sycl::event double_each(sycl::queue& q, sycl::buffer<int>& data) {
  return q.submit([&](sycl::handler& group) {
    const sycl::accessor values(data, group);
    group.parallel_for(data.size(), [=](sycl::id<1> i) { values[i] *= 2; });
  });
}

std::vector<int> contents_of(sycl::buffer<int>& data) {
  const sycl::host_accessor values(data, sycl::read_only);
  return {values.begin(), values.end()};
}

bool is_complete(const sycl::event& progress) {
  return progress.get_info<sycl::info::event::command_execution_status>() ==
         sycl::info::event_command_status::complete;
}

using backends = device_test;

TEST_F(backends, pass_a_buffer_among_all_their_devices) {
  std::vector<int> values(count, 1);
  int expected = 1;
  {
    sycl::buffer data(values);
    for (const sycl::device& other : sycl::device::get_devices()) {
      sycl::queue elsewhere(other);
      double_each(elsewhere, data);
      double_each(q, data);
      expected *= 4;
    }
  }
  EXPECT_THAT(values, Each(expected));
}

TEST_F(backends, wait_for_each_others_events) {
  for (const sycl::device& other : sycl::device::get_devices()) {
    sycl::queue elsewhere(other);
    int* const here = sycl::malloc_device<int>(count, q);
    int* const there = sycl::malloc_device<int>(count, elsewhere);
    std::vector<int> between(count);
    std::vector<int> values(count);
    sycl::event step = q.copy(here, between.data(), count, q.fill(here, 7, count));
    step = elsewhere.copy(there, values.data(), count, elsewhere.copy(between.data(), there, count, step));
    q.memset(here, 0, 1, step).wait();
    EXPECT_THAT(values, Each(7));
    sycl::free(here, q);
    sycl::free(there, elsewhere);
  }
}

TEST_F(backends, refuse_each_others_native_objects) {
  EXPECT_TRUE(is_refused(
      [&] {
        q.get_backend() == opencl ? void(sycl::get_native<level_zero>(q)) : void(sycl::get_native<opencl>(q));
      },
      sycl::errc::backend_mismatch, {q.get_device().get_info<sycl::info::device::name>(), "get_backend"}));
}

TEST_F(backends, tell_a_host_task_which_they_are) {
  std::optional<sycl::backend> seen;
  q.submit([&](sycl::handler& group) {
     group.host_task([&](sycl::interop_handle handle) { seen = handle.get_backend(); });
   }).wait();
  EXPECT_EQ(seen, q.get_backend());
}

template <sycl::backend Backend>
class only_on : public device_test {
protected:
  void SetUp() override {
    if (q.get_backend() != Backend) GTEST_SKIP() << "The device has another backend.";
  }

  template <typename SyclType>
  static auto native(const SyclType& object) {
    return sycl::get_native<Backend>(object);
  }

  void expect_round_trips() {
    EXPECT_EQ(sycl::make_device<Backend>(native(q.get_device())), q.get_device());
    EXPECT_EQ(sycl::make_platform<Backend>(native(q.get_device().get_platform())),
              q.get_device().get_platform());
  }

  /// Runs `fill(handle, memory)` in a host task between two kernels. It is to write sevens.
  template <typename Fill>
  void expect_native_fill_to_be_seen(Fill fill) {
    std::vector<int> values(count, 1);
    sycl::buffer data(values);
    double_each(q, data);
    q.submit([&](sycl::handler& group) {
      const sycl::accessor access(data, group, sycl::range<1>(1), sycl::id<1>(5));
      group.host_task(
          [=](sycl::interop_handle handle) { fill(handle, handle.get_native_mem<Backend>(access)); });
    });
    double_each(q, data);
    std::vector<int> expected(count, 4);
    std::fill_n(expected.begin(), count / 2, 14);
    EXPECT_EQ(contents_of(data), expected);
  }
};

constexpr int seven = 7;
using with_opencl = only_on<opencl>;

TEST_F(with_opencl, native_devices_and_platforms_give_the_same_objects_back) { expect_round_trips(); }

class shared_kernel;

TEST_F(with_opencl, a_kernel_has_one_native_kernel_in_its_context) {
  q.single_task<shared_kernel>([] {});
  const sycl::kernel found =
      sycl::get_kernel_bundle<shared_kernel, sycl::bundle_state::executable>(q.get_context())
          .get_kernel(sycl::get_kernel_id<shared_kernel>());
  cl_kernel first = native(found);
  cl_context owner = nullptr;
  EXPECT_EQ(
      clGetKernelInfo(first, CL_KERNEL_CONTEXT, sizeof(cl_context), static_cast<void*>(&owner), nullptr),
      CL_SUCCESS);
  EXPECT_EQ(owner, native(q.get_context()));
  EXPECT_EQ(clReleaseKernel(first), CL_SUCCESS);
  EXPECT_EQ(native(found), first);
  cl_program program = nullptr;
  clGetKernelInfo(first, CL_KERNEL_PROGRAM, sizeof(cl_program), static_cast<void*>(&program), nullptr);
  EXPECT_THAT(native(found.get_kernel_bundle()), testing::Contains(program));
}

TEST_F(with_opencl, a_host_task_works_on_a_buffers_memory) {
  expect_native_fill_to_be_seen([](const sycl::interop_handle& handle, const std::vector<cl_mem>& memory) {
    EXPECT_EQ(clEnqueueFillBuffer(handle.get_native_queue<opencl>(), memory.at(0), &seven, sizeof seven, 0,
                                  count / 2 * sizeof seven, 0, nullptr, nullptr),
              CL_SUCCESS);
  });
}

TEST_F(with_opencl, a_host_task_gets_no_memory_that_it_has_not_required) {
  sycl::buffer<int> data(count);
  const sycl::accessor placeholder(data);
  q.submit([&](sycl::handler& group) {
     group.host_task([&](sycl::interop_handle handle) {
       EXPECT_TRUE(
           is_refused([&] { handle.get_native_mem<opencl>(placeholder); }, sycl::errc::invalid, {"require"}));
     });
   }).wait();
}

TEST_F(with_opencl, a_native_queue_and_event_outlive_spokes) {
  int* const value = shared<int>();
  std::optional<sycl::queue> brief(q.get_device());
  cl_command_queue queue = native(*brief);
  const std::vector<cl_event> filled = native(brief->fill(value, seven, 1));
  brief.reset();
  const sycl::queue another(q.get_device());
  ASSERT_EQ(clWaitForEvents(filled.size(), filled.data()), CL_SUCCESS);
  EXPECT_EQ(*value, seven);
  EXPECT_EQ(clFinish(queue), CL_SUCCESS);
  EXPECT_EQ(clReleaseCommandQueue(queue), CL_SUCCESS);
  EXPECT_EQ(clReleaseEvent(filled.at(0)), CL_SUCCESS);
}

TEST_F(with_opencl, a_command_waits_for_a_native_event) {
  cl_event gate = clCreateUserEvent(native(q.get_context()), nullptr);
  int* const value = shared<int>();
  const sycl::event filled = q.fill(value, seven, 1, sycl::make_event<opencl>({gate}, q.get_context()));
  EXPECT_FALSE(is_complete(filled));
  clSetUserEventStatus(gate, CL_COMPLETE);
  EXPECT_THAT(results(value, 1), ElementsAre(seven));
}

TEST_F(with_opencl, kernels_run_in_the_users_context_and_queue_on_the_users_memory) {
  cl_device_id id = native(q.get_device());
  cl_context own = clCreateContext(nullptr, 1, &id, nullptr, nullptr, nullptr);
  const cl_queue_properties out_of_order[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
  cl_command_queue queue = clCreateCommandQueueWithProperties(own, id, out_of_order, nullptr);
  std::vector<int> values(count, 3);
  cl_mem memory = clCreateBuffer(own, CL_MEM_COPY_HOST_PTR, count * sizeof(int), values.data(), nullptr);

  const sycl::context context = sycl::make_context<opencl>(own);
  sycl::queue adopted = sycl::make_queue<opencl>(queue, context);
  EXPECT_EQ(adopted.get_device(), q.get_device());
  EXPECT_EQ(context.get_platform(), q.get_context().get_platform());
  EXPECT_EQ(native(context), own);
  EXPECT_EQ(native(adopted), queue);
  {
    sycl::buffer<int> data = sycl::make_buffer<opencl, int>(memory, context);
    double_each(adopted, data);
    double_each(adopted, data);
    double_each(q, data);
  }
  clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, count * sizeof(int), values.data(), 0, nullptr, nullptr);
  EXPECT_THAT(values, Each(24));
  EXPECT_TRUE(is_refused([&] { sycl::make_queue<opencl>(queue, q.get_context()); }, sycl::errc::invalid,
                         {"make_context"}));
  EXPECT_TRUE(is_refused([&] { sycl::make_context<opencl>(nullptr); }, sycl::errc::invalid, {"null"}));
}

using with_level_zero = only_on<level_zero>;

TEST_F(with_level_zero, native_devices_and_platforms_give_the_same_objects_back) { expect_round_trips(); }

TEST_F(with_level_zero, every_order_and_scope_is_listed) {
  EXPECT_EQ(q.get_device().get_info<sycl::info::device::atomic_memory_order_capabilities>().back(),
            sycl::memory_order::seq_cst);
  EXPECT_EQ(q.get_device().get_info<sycl::info::device::atomic_fence_scope_capabilities>().back(),
            sycl::memory_scope::system);
}

TEST_F(with_level_zero, a_host_task_works_on_a_buffers_memory) {
  expect_native_fill_to_be_seen([](const sycl::interop_handle& handle, void* memory) {
    auto* const list = std::get<ze_command_list_handle_t>(handle.get_native_queue<level_zero>());
    EXPECT_EQ(zeCommandListAppendMemoryFill(list, memory, &seven, sizeof seven, count / 2 * sizeof seven,
                                            nullptr, 0, nullptr),
              ZE_RESULT_SUCCESS);
  });
}

TEST_F(with_level_zero, events_cross_in_both_directions) {
  const ze_event_pool_desc_t pool_wanted{ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, nullptr,
                                         ZE_EVENT_POOL_FLAG_HOST_VISIBLE, 1};
  const ze_event_desc_t wanted{ZE_STRUCTURE_TYPE_EVENT_DESC, nullptr, 0, 0, 0};
  ze_event_pool_handle_t pool = nullptr;
  ze_event_handle_t gate = nullptr;
  ASSERT_EQ(zeEventPoolCreate(native(q.get_context()), &pool_wanted, 0, nullptr, &pool), ZE_RESULT_SUCCESS);
  ASSERT_EQ(zeEventCreate(pool, &wanted, &gate), ZE_RESULT_SUCCESS);

  int* const value = shared<int>();
  const sycl::event filled = q.fill(value, seven, 1, sycl::make_event<level_zero>({gate}, q.get_context()));
  EXPECT_EQ(zeEventQueryStatus(native(filled)), ZE_RESULT_NOT_READY);
  zeEventHostSignal(gate);
  EXPECT_EQ(zeEventHostSynchronize(native(filled), UINT64_MAX), ZE_RESULT_SUCCESS);
  EXPECT_EQ(*value, seven);
}

TEST_F(with_level_zero, events_are_used_again_only_when_nothing_needs_them) {
  sycl::queue other(q.get_device());
  int* const values = shared<int>(count);
  sycl::event last;
  for (std::size_t i = 1; i < count; ++i)
    last = (i % 2 ? q : other).copy(values + i - 1, values + i, 1, i == 1 ? q.fill(values, seven, 1) : last);
  EXPECT_THAT(results(values, count), Each(seven));
}

TEST_F(with_level_zero, kernels_run_in_the_users_context_and_list_on_the_users_memory) {
  const sycl::device gpu = q.get_device();
  const ze_context_desc_t context_wanted{ZE_STRUCTURE_TYPE_CONTEXT_DESC, nullptr, 0};
  const ze_host_mem_alloc_desc_t memory_wanted{ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC, nullptr, 0};
  ze_context_handle_t own = nullptr;
  void* memory = nullptr;
  ASSERT_EQ(zeContextCreate(native(gpu.get_platform()), &context_wanted, &own), ZE_RESULT_SUCCESS);
  ASSERT_EQ(zeMemAllocHost(own, &memory_wanted, count * sizeof(int), alignof(int), &memory),
            ZE_RESULT_SUCCESS);
  std::fill_n(static_cast<int*>(memory), count, 3);

  const sycl::context context = sycl::make_context<level_zero>({own, {gpu}});
  // Never destroyed, as a list that Spoke is given must not be.
  const auto* const first = new sycl::queue(context, gpu);
  sycl::queue adopted = sycl::make_queue<level_zero>({native(*first), gpu}, context);
  EXPECT_EQ(native(context), own);
  EXPECT_EQ(native(adopted), native(*first));
  {
    sycl::buffer<int> data = sycl::make_buffer<level_zero, int>({memory}, context);
    double_each(adopted, data);
    double_each(q, data);
  }
  EXPECT_THAT(results(static_cast<int*>(memory), count), Each(12));
  EXPECT_TRUE(is_refused([&] { sycl::make_queue<level_zero>({ze_command_queue_handle_t{}, gpu}, context); },
                         sycl::errc::feature_not_supported, {"immediate command list"}));
}

}  // namespace
