// OpenCL's ICD loader, and the contexts and memory of its platforms.
#pragma once

#include <sycl/info/enums.hpp>

#include "backends/spirv/driver_call.hpp"

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <CL/cl_ext.h>

#include <memory>
#include <mutex>
#include <span>
#include <vector>

namespace spoke::backend::opencl {

void check(const char* call, cl_int status);

template <typename Signature>
using driver_call = spirv::driver_call<Signature, check>;

// clang-format off
#define SPOKE_FOR_EACH_OPENCL_CALL(X)                                                                        \
  X(clGetPlatformIDs) X(clGetPlatformInfo) X(clGetExtensionFunctionAddressForPlatform) X(clGetDeviceIDs)     \
  X(clGetDeviceInfo) X(clCreateContext) X(clGetContextInfo) X(clRetainContext)                               \
  X(clCreateCommandQueue) X(clGetCommandQueueInfo) X(clRetainCommandQueue) X(clReleaseCommandQueue)          \
  X(clFlush) X(clFinish) X(clEnqueueMarkerWithWaitList) X(clEnqueueBarrierWithWaitList)                      \
  X(clGetEventInfo) X(clGetEventProfilingInfo) X(clWaitForEvents) X(clRetainEvent) X(clReleaseEvent)         \
  X(clCreateProgramWithIL) X(clCreateProgramWithBinary) X(clBuildProgram) X(clGetProgramBuildInfo)           \
  X(clGetProgramInfo) X(clReleaseProgram) X(clCreateKernel) X(clGetKernelWorkGroupInfo) X(clReleaseKernel)   \
  X(clRetainKernel) X(clSetKernelArg) X(clSetKernelExecInfo) X(clEnqueueNDRangeKernel) X(clRetainProgram)    \
  X(clSVMAlloc) X(clSVMFree) X(clEnqueueSVMMemcpy) X(clEnqueueSVMMemFill)                                    \
  X(clCreateBuffer) X(clGetMemObjectInfo) X(clRetainMemObject) X(clReleaseMemObject)                         \
  X(clEnqueueReadBuffer) X(clEnqueueWriteBuffer) X(clGetDeviceAndHostTimer) X(clGetKernelInfo)               \
  X(clSetKernelArgSVMPointer)

#define SPOKE_FOR_EACH_USM_CALL(X)                                                                           \
  X(clHostMemAllocINTEL) X(clDeviceMemAllocINTEL) X(clSharedMemAllocINTEL) X(clMemFreeINTEL)                 \
  X(clEnqueueMemcpyINTEL) X(clEnqueueMemFillINTEL) X(clSetKernelArgMemPointerINTEL)
// clang-format on

// Each may be called once `open_driver` has returned.
#define SPOKE_DECLARE(name) inline constinit driver_call<decltype(::name)> name{#name};
SPOKE_FOR_EACH_OPENCL_CALL(SPOKE_DECLARE)
#undef SPOKE_DECLARE

/// Loads the loader, or throws a sycl::exception that says why it cannot. The first call to it loads every
/// driver.
void open_driver();

struct release_handle {
  void operator()(cl_command_queue queue) const { clReleaseCommandQueue.unchecked(queue); }
  void operator()(cl_event event) const { clReleaseEvent.unchecked(event); }
  void operator()(cl_program program) const { clReleaseProgram.unchecked(program); }
  void operator()(cl_kernel kernel) const { clReleaseKernel.unchecked(kernel); }
  void operator()(cl_mem memory) const { clReleaseMemObject.unchecked(memory); }
};

template <typename Handle>
using owned = std::unique_ptr<std::remove_pointer_t<Handle>, release_handle>;

// NOLINTBEGIN(bugprone-sizeof-expression): handles are pointers.

/// The answer of a clGet...Info call, which is empty if the driver does not know the question.
template <typename T>
std::vector<T> list_info(const auto& call, auto... question) {
  std::size_t bytes = 0;
  if (call.unchecked(question..., 0, nullptr, &bytes) != CL_SUCCESS) return {};
  std::vector<T> values(bytes / sizeof(T));
  if (!values.empty()) call(question..., bytes, values.data(), nullptr);
  return values;
}

/// The same for one value, which is zero if the driver does not know the question.
template <typename T>
T info(const auto& call, auto... question) {
  T value{};
  return call.unchecked(question..., sizeof value, &value, nullptr) == CL_SUCCESS ? value : T{};
}

// NOLINTEND(bugprone-sizeof-expression)

std::string text_info(const auto& call, auto... question) {
  std::vector<char> text = list_info<char>(call, question...);
  text.push_back('\0');
  return text.data();
}

/// How a device gets memory that pointers can point to.
enum class memory_model {
  none,
  /// cl_intel_unified_shared_memory.
  usm,
  /// Fine-grained SVM, of which each launch must list all that it may reach.
  svm,
  /// The same where kernels reach all of the host's memory.
  system_svm,
};

/// Devices of one platform that share memory, with their context. Any thread may call.
class context {
public:
  /// The context is made when it is first needed, unless the user has given one.
  context(cl_platform_id platform, std::vector<cl_device_id> devices, cl_context given = nullptr);

  cl_platform_id platform() const { return platform_; }
  cl_context handle();

  /// Null if memory is short.
  void* allocate(memory_model model, cl_device_id device, sycl::usm::alloc kind, std::size_t bytes,
                 bool is_large);
  void free(memory_model model, void* start);
  void copy(memory_model model, cl_command_queue queue, void* to, const void* from, std::size_t bytes) const;
  void fill(memory_model model, cl_command_queue queue, void* to, std::span<const std::byte> pattern,
            std::size_t bytes) const;
  void set_pointer(memory_model model, cl_kernel kernel, cl_uint index, const void* address) const;
  /// Lets a kernel's next launch reach every SVM allocation.
  void list_allocations(cl_kernel kernel);

private:
  const cl_platform_id platform_;
  const std::vector<cl_device_id> devices_;
  std::once_flag made_;
  cl_context handle_;

  std::mutex listing_;
  std::vector<void*> listed_;

#define SPOKE_DECLARE(name) driver_call<decltype(::name)> name{#name};
  SPOKE_FOR_EACH_USM_CALL(SPOKE_DECLARE)
#undef SPOKE_DECLARE
};

}  // namespace spoke::backend::opencl
