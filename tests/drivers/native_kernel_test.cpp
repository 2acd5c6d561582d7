// Kernels that a driver built, launched through SYCL.
#include <sycl/backend/opencl.hpp>
#include <sycl/ext/oneapi/backend/level_zero.hpp>

#include "support/device_test.hpp"

#include <level_zero/ze_api.h>

#include <optional>

namespace {

constexpr auto opencl = sycl::backend::opencl;
constexpr auto level_zero = sycl::backend::ext_oneapi_level_zero;

/// Each element gains `step` and the number of the work-item at the other end of its group.
cl_program build_for(cl_context owner) {
  const char* source = R"(kernel void add(global int* data, global int* width, local int* spare, int step) {
    spare[get_local_id(0)] = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(1) * get_global_size(0) + get_global_id(0)] += step + spare[get_local_size(0) - 1 - get_local_id(0)];
    *width = get_global_size(0);
  })";
  cl_program program = clCreateProgramWithSource(owner, 1, &source, nullptr, nullptr);
  EXPECT_EQ(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr), CL_SUCCESS);
  return program;
}

class native_kernel : public device_test {
protected:
  void SetUp() override {
    if (q.get_backend() == opencl) {
      cl_program program = build_for(sycl::get_native<opencl>(q.get_context()));
      cl_kernel handle = clCreateKernel(program, "add", nullptr);
      add = sycl::make_kernel<opencl>(handle, q.get_context());
      EXPECT_EQ(sycl::get_native<opencl>(*add), handle);
      clReleaseKernel(handle);
      clReleaseKernel(handle);
      clReleaseProgram(program);
    } else if (q.get_backend() == level_zero) {
      add = through_level_zero();
    } else {
      GTEST_SKIP() << "The backend takes no kernels.";
    }
  }

  /// The test driver's native modules are OpenCL's binaries.
  sycl::kernel through_level_zero() {
    cl_program program =
        build_for(clCreateContextFromType(nullptr, CL_DEVICE_TYPE_ALL, nullptr, nullptr, nullptr));
    std::size_t bytes = 0;
    clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof bytes, &bytes, nullptr);
    std::vector<std::uint8_t> binary(bytes);
    std::uint8_t* start = binary.data();
    clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof start, static_cast<void*>(&start), nullptr);
    const ze_module_desc_t code{
        ZE_STRUCTURE_TYPE_MODULE_DESC, nullptr, ZE_MODULE_FORMAT_NATIVE, bytes, start, "", nullptr};
    const ze_kernel_desc_t wanted{ZE_STRUCTURE_TYPE_KERNEL_DESC, nullptr, 0, "add"};
    ze_module_handle_t module = nullptr;
    ze_module_build_log_handle_t log = nullptr;
    ze_kernel_handle_t handle = nullptr;
    const sycl::context owner = q.get_context();
    zeModuleCreate(sycl::get_native<level_zero>(owner), sycl::get_native<level_zero>(q.get_device()), &code,
                   &module, &log);
    zeKernelCreate(module, &wanted, &handle);
    zeKernelSetIndirectAccess(handle, ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST |
                                          ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE |
                                          ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED);
    const auto bundle = sycl::make_kernel_bundle<level_zero, sycl::bundle_state::executable>({module}, owner);
    EXPECT_THAT(sycl::get_native<level_zero>(bundle), testing::ElementsAre(module));
    return sycl::make_kernel<level_zero>({bundle, handle}, owner);
  }

  std::optional<sycl::kernel> add;
};

TEST_F(native_kernel, takes_a_buffer_a_pointer_local_memory_and_a_value) {
  std::vector<int> values(8, 100);
  int* const width = shared<int>();
  {
    sycl::buffer data(values);
    q.submit([&](sycl::handler& group) {
      group.set_args(sycl::accessor(data, group), width, sycl::local_accessor<int>(2, group), 10);
      group.parallel_for(sycl::nd_range<2>({2, 4}, {1, 2}), *add);
    });
    q.submit([&](sycl::handler& group) {
      group.parallel_for(data.size(), [all = sycl::accessor(data, group)](sycl::id<1> i) { all[i] *= 2; });
    });
  }
  EXPECT_THAT(values, testing::ElementsAre(222, 220, 222, 220, 222, 220, 222, 220));
  EXPECT_EQ(*width, 4);
  EXPECT_EQ(add->get_info<sycl::info::kernel::num_args>(), 4U);
}

TEST_F(native_kernel, runs_over_a_range_and_as_a_single_task) {
  int* const values = shared<int>(3);
  int* const width = shared<int>();
  const auto run = [&](const auto& launch) {
    q.submit([&](sycl::handler& group) {
       group.set_args(values, width, sycl::local_accessor<int>(3, group), 10);
       launch(group);
     }).wait();
    return *width;
  };
  EXPECT_EQ(run([&](sycl::handler& group) { group.parallel_for(3, *add); }), 3);
  EXPECT_EQ(run([&](sycl::handler& group) { group.single_task(*add); }), 1);
}

TEST_F(native_kernel, is_refused_without_all_its_arguments) {
  const auto launch = [&](sycl::handler& group) {
    group.set_arg(0, shared<int>());
    group.single_task(*add);
  };
  EXPECT_TRUE(is_refused([&] { q.submit(launch); }, sycl::errc::kernel_argument, {"argument 1", "set_arg"}));
}

}  // namespace
