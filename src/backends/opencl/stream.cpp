#include "backends/opencl/stream.hpp"

#include "backends/interface/native_launch.hpp"
#include "support/clock.hpp"

#include <algorithm>

namespace spoke::backend::opencl {

bool marker::reached() {
  cl_int status = CL_QUEUED;
  clGetEventInfo(event_.get(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
  if (status < 0) check("A command", status);
  if (status == CL_COMPLETE) owner_.posted.print();
  return status == CL_COMPLETE;
}

void marker::wait() {
  cl_event event = event_.get();
  clWaitForEvents(1, &event);
  owner_.posted.print();
}

std::uint64_t marker::timestamp() {
  const auto time = [&](cl_profiling_info which) {
    cl_ulong ns = 0;
    clGetEventProfilingInfo(event_.get(), which, sizeof ns, &ns, nullptr);
    return ns;
  };
  // The time of queueing is the second choice, because Intel's CPU runtime gives 0 for a marker's.
  const cl_ulong queued = origin_.device_ns != 0 ? origin_.device_ns : time(CL_PROFILING_COMMAND_QUEUED);
  return origin_.host_ns + (time(CL_PROFILING_COMMAND_END) - queued);
}

channel::channel(spirv::device& owner, context& shared, memory_model model, owned<cl_command_queue> queue)
    : spirv::channel(owner),
      owner_(owner),
      context_(shared),
      model_(model),
      queue_(std::move(queue)),
      out_of_order_(
          info<cl_command_queue_properties>(clGetCommandQueueInfo, queue_.get(), CL_QUEUE_PROPERTIES) &
          CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) {}

void channel::submit() {
  if (out_of_order_) clEnqueueBarrierWithWaitList(queue_.get(), 0, nullptr, nullptr);
  clFlush(queue_.get());
}

void channel::start(spirv::kernel& code, const grid& planned, std::span<const std::byte> parameters,
                    std::size_t local_bytes) {
  cl_kernel handle = static_cast<kernel&>(code).handle.get();
  clSetKernelArg(handle, 0, parameters.size(), parameters.data());
  if (local_bytes != 0) clSetKernelArg(handle, 1, local_bytes, nullptr);
  if (model_ == memory_model::svm) context_.list_allocations(handle);

  axis_sizes items{};
  std::ranges::transform(planned.group, planned.groups, items.begin(), std::multiplies{});
  clEnqueueNDRangeKernel(queue_.get(), handle, items.size(), nullptr, items.data(), planned.group.data(), 0,
                         nullptr, nullptr);
  submit();
}

void channel::run_native(const native_launch& request) {
  auto* const handle = static_cast<cl_kernel>(request.kernel);
  for (cl_uint index = 0; const native_argument& argument : request.arguments) {
    if (argument.what == native_argument::kind::usm_pointer) {
      context_.set_pointer(model_, handle, index++, *static_cast<void* const*>(argument.data()));
    } else {
      clSetKernelArg(handle, index++, argument.size(), argument.data());
    }
  }
  clEnqueueNDRangeKernel(queue_.get(), handle, request.shape.dimensions, request.offset.data(),
                         request.shape.global, request.has_group_size ? request.shape.local : nullptr, 0,
                         nullptr, nullptr);
  submit();
}

void channel::copy(void* to, const void* from, std::size_t bytes) {
  context_.copy(model_, queue_.get(), to, from, bytes);
  submit();
}

void channel::fill(void* to, std::span<const std::byte> pattern, std::size_t bytes) {
  context_.fill(model_, queue_.get(), to, pattern, bytes);
  submit();
}

marker::time_origin channel::read_clocks() const {
  cl_ulong device_ns = 0;
  // The driver's host clock need not be ours.
  cl_ulong ignored = 0;
  if (info<cl_ulong>(clGetPlatformInfo, context_.platform(), CL_PLATFORM_HOST_TIMER_RESOLUTION) != 0) {
    clGetDeviceAndHostTimer.unchecked(static_cast<cl_device_id>(owner_.native_device()), &device_ns,
                                      &ignored);
  }
  return {device_ns, now_ns()};
}

std::unique_ptr<backend::marker> channel::record(bool timed) {
  const marker::time_origin origin = timed ? read_clocks() : marker::time_origin{};
  cl_event event = nullptr;
  clEnqueueMarkerWithWaitList(queue_.get(), 0, nullptr, &event);
  auto recorded = std::make_unique<marker>(owner_, owned<cl_event>(event), origin);
  submit();
  return recorded;
}

void channel::follow(backend::marker& point) {
  auto* const event = static_cast<cl_event>(point.native());
  clEnqueueBarrierWithWaitList(queue_.get(), 1, &event, nullptr);
}

}  // namespace spoke::backend::opencl
