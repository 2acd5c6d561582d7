#include "backends/opencl/driver.hpp"

namespace spoke::backend::opencl {

void check(const char* call, cl_int status) {
  if (status == CL_SUCCESS) [[likely]]
    return;
  const bool lacks_memory = status == CL_OUT_OF_HOST_MEMORY || status == CL_MEM_OBJECT_ALLOCATION_FAILURE;
  fail(lacks_memory ? sycl::errc::memory_allocation : sycl::errc::runtime, call, " failed with OpenCL error ",
       status, '.');
}

void open_driver() {
  constexpr const char* library = "libOpenCL.so.1";
  void* const loader = spirv::open_loader(library, "OpenCL's loader");
#define SPOKE_BIND(name) name.bind(dlsym(loader, #name), library);
  SPOKE_FOR_EACH_OPENCL_CALL(SPOKE_BIND)
#undef SPOKE_BIND
}

context::context(cl_platform_id platform, std::vector<cl_device_id> devices, cl_context given)
    : platform_(platform), devices_(std::move(devices)), handle_(given) {
  if (given) clRetainContext(given);
  // They are null, and never called, if the platform has no USM.
#define SPOKE_BIND(name)                                       \
  name.unchecked = reinterpret_cast<decltype(name.unchecked)>( \
      clGetExtensionFunctionAddressForPlatform.unchecked(platform, #name));
  SPOKE_FOR_EACH_USM_CALL(SPOKE_BIND)
#undef SPOKE_BIND
}

cl_context context::handle() {
  std::call_once(made_, [this] {
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                reinterpret_cast<cl_context_properties>(platform_), 0};
    if (!handle_)
      handle_ = clCreateContext.make(properties, devices_.size(), devices_.data(), nullptr, nullptr);
  });
  return handle_;
}

void* context::allocate(memory_model model, cl_device_id device, sycl::usm::alloc kind, std::size_t bytes,
                        bool is_large) {
  // 0 asks for that of the widest type.
  constexpr cl_uint alignment = 0;
  // Intel's CL_MEM_ALLOW_UNRESTRICTED_SIZE_INTEL, which Khronos's headers lack.
  const cl_mem_flags size_flag = is_large ? 1 << 23 : 0;
  if (model == memory_model::usm) {
    const cl_mem_properties_intel large[] = {CL_MEM_FLAGS, size_flag, 0};
    const cl_mem_properties_intel* const properties = is_large ? large : nullptr;
    if (kind == sycl::usm::alloc::host)
      return clHostMemAllocINTEL.unchecked(handle(), properties, bytes, alignment, nullptr);
    const auto& call = kind == sycl::usm::alloc::device ? clDeviceMemAllocINTEL : clSharedMemAllocINTEL;
    return call.unchecked(handle(), device, properties, bytes, alignment, nullptr);
  }
  cl_svm_mem_flags flags = CL_MEM_READ_WRITE | size_flag;
  if (kind != sycl::usm::alloc::device) {
    const auto can = info<cl_device_svm_capabilities>(clGetDeviceInfo, device, CL_DEVICE_SVM_CAPABILITIES);
    flags |= CL_MEM_SVM_FINE_GRAIN_BUFFER | (can & CL_DEVICE_SVM_ATOMICS ? CL_MEM_SVM_ATOMICS : 0);
  }
  void* const start = clSVMAlloc.unchecked(handle(), flags, bytes, alignment);
  const std::lock_guard lock(listing_);
  if (start && model == memory_model::svm) listed_.push_back(start);
  return start;
}

void context::free(memory_model model, void* start) {
  if (model == memory_model::usm) return clMemFreeINTEL(handle(), start);
  const std::lock_guard lock(listing_);
  std::erase(listed_, start);
  clSVMFree.unchecked(handle(), start);
}

void context::copy(memory_model model, cl_command_queue queue, void* to, const void* from,
                   std::size_t bytes) const {
  (model == memory_model::usm ? clEnqueueMemcpyINTEL : clEnqueueSVMMemcpy)(queue, CL_FALSE, to, from, bytes,
                                                                           0, nullptr, nullptr);
}

void context::fill(memory_model model, cl_command_queue queue, void* to, std::span<const std::byte> pattern,
                   std::size_t bytes) const {
  (model == memory_model::usm ? clEnqueueMemFillINTEL : clEnqueueSVMMemFill)(
      queue, to, pattern.data(), pattern.size(), bytes, 0, nullptr, nullptr);
}

void context::set_pointer(memory_model model, cl_kernel kernel, cl_uint index, const void* address) const {
  if (model == memory_model::usm) return clSetKernelArgMemPointerINTEL(kernel, index, address);
  clSetKernelArgSVMPointer(kernel, index, address);
}

void context::list_allocations(cl_kernel kernel) {
  const std::lock_guard lock(listing_);
  if (listed_.empty()) return;
  clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, std::span(listed_).size_bytes(), listed_.data());
}

}  // namespace spoke::backend::opencl
