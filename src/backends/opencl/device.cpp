// OpenCL's devices, and how they are found.
#include "backends/opencl/description.hpp"
#include "backends/opencl/stream.hpp"
#include "support/environment.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>

namespace spoke::backend {
namespace opencl {
namespace {

/// The size of OpenCL's widest type.
constexpr std::size_t longest_fill_pattern = 128;

class device final : public spirv::device {
public:
  device(cl_device_id handle, spirv::description found, std::shared_ptr<context> shared)
      : spirv::device(std::move(found), longest_fill_pattern),
        handle_(handle),
        model_(memory_model_of(handle)),
        context_(std::move(shared)) {}

  native_handle native_platform() const override { return context_->platform(); }
  native_handle native_device() const override { return handle_; }
  native_handle native_context() override { return context_->handle(); }

  /// A buffer that is made over USM or SVM uses it as its storage. Over other host memory it may work on a
  /// copy, which reading it to its own address brings back.
  std::shared_ptr<void> native_memory(void* address, std::size_t bytes) override {
    cl_mem made =
        clCreateBuffer.make(context_->handle(), CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes, address);
    return {made, [=, this](cl_mem memory) {
              const owned<cl_mem> released(memory);
              if (!uses_host_memory()) return;
              report_failure_of("reading a host task's cl_mem", [&] {
                clEnqueueReadBuffer(create_queue(0).get(), memory, CL_TRUE, 0, bytes, address, 0, nullptr,
                                    nullptr);
              });
            }};
  }

  std::unique_ptr<backend::device> in_context(native_handle native) override {
    auto* const given = static_cast<cl_context>(native);
    if (std::ranges::count(list_info<cl_device_id>(clGetContextInfo, given, CL_CONTEXT_DEVICES), handle_) ==
        0)
      return nullptr;
    return std::make_unique<device>(
        handle_, found(), std::make_shared<context>(context_->platform(), std::vector{handle_}, given));
  }

  bool can_adopt(native_handle native) override {
    auto* const queue = static_cast<cl_command_queue>(native);
    return info<cl_device_id>(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE) == handle_ &&
           info<cl_context>(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT) == context_->handle();
  }

  void follow(backend::stream& later, native_handle event) override {
    retain(counted_handle::event, event);
    marker point(*this, owned<cl_event>(static_cast<cl_event>(event)));
    later.follow(point);
  }

  borrowed_memory borrow(native_handle native) override {
    clRetainMemObject(static_cast<cl_mem>(native));
    const std::shared_ptr<_cl_mem> memory = owned<cl_mem>(static_cast<cl_mem>(native));
    const auto with = [this, memory](const auto& call) {
      return [this, memory, call](auto* host, std::size_t bytes) {
        call(create_queue(0).get(), memory.get(), CL_TRUE, 0, bytes, host, 0, nullptr, nullptr);
      };
    };
    return {info<std::size_t>(clGetMemObjectInfo, memory.get(), CL_MEM_SIZE), with(clEnqueueReadBuffer),
            with(clEnqueueWriteBuffer)};
  }

  void retain(counted_handle kind, native_handle handle) override {
    switch (kind) {
      case counted_handle::context: return clRetainContext(static_cast<cl_context>(handle));
      case counted_handle::queue: return clRetainCommandQueue(static_cast<cl_command_queue>(handle));
      case counted_handle::event: return clRetainEvent(static_cast<cl_event>(handle));
      case counted_handle::kernel: return clRetainKernel(static_cast<cl_kernel>(handle));
      case counted_handle::program: return clRetainProgram(static_cast<cl_program>(handle));
    }
  }

  std::shared_ptr<void> hold(counted_handle kind, native_handle handle) override {
    retain(kind, handle);
    if (kind == counted_handle::kernel) return owned<cl_kernel>(static_cast<cl_kernel>(handle));
    return owned<cl_program>(static_cast<cl_program>(handle));
  }

  std::optional<std::uint32_t> argument_count(native_handle native) override {
    auto* const given = static_cast<cl_kernel>(native);
    if (info<cl_context>(clGetKernelInfo, given, CL_KERNEL_CONTEXT) != context_->handle())
      return std::nullopt;
    return info<cl_uint>(clGetKernelInfo, given, CL_KERNEL_NUM_ARGS);
  }

private:
  void* allocate_block(sycl::usm::alloc kind, std::size_t bytes) override {
    return context_->allocate(model_, handle_, kind, bytes, found().must_ask_for(bytes));
  }
  void free_block(void* start) override { context_->free(model_, start); }

  owned<cl_command_queue> create_queue(cl_command_queue_properties properties) {
    return owned<cl_command_queue>(clCreateCommandQueue.make(context_->handle(), handle_, properties));
  }

  std::shared_ptr<spirv::channel> open_channel(native_handle given) override {
    if (given) retain(counted_handle::queue, given);
    // A stream does not know in advance whether its markers will be timed.
    auto queue = given ? owned<cl_command_queue>(static_cast<cl_command_queue>(given))
                       : create_queue(CL_QUEUE_PROFILING_ENABLE);
    return std::make_shared<channel>(*this, *context_, model_, std::move(queue));
  }

  owned<cl_program> build_program(const build_request& request) {
    const auto* bytes = reinterpret_cast<const unsigned char*>(request.code.data());
    const std::size_t size = request.code.size();
    owned<cl_program> program(
        request.is_native
            ? clCreateProgramWithBinary.make(context_->handle(), 1, &handle_, &size, &bytes, nullptr)
            : clCreateProgramWithIL.make(context_->handle(), bytes, size));
    const std::string options =
        concat(found().exact_division ? "-cl-fp32-correctly-rounded-divide-sqrt" : "",
               found().usual_allocation_limit ? " -cl-intel-greater-than-4GB-buffer-required" : "");
    if (const cl_int status =
            clBuildProgram.unchecked(program.get(), 1, &handle_, options.c_str(), nullptr, nullptr)) {
      fail(sycl::errc::build, "clBuildProgram failed with OpenCL error ", status, ". Its log:\n",
           text_info(clGetProgramBuildInfo, program.get(), handle_, CL_PROGRAM_BUILD_LOG));
    }
    return program;
  }

  /// A program has a binary, perhaps empty, for each device of its context.
  std::string binary_of(cl_program program) const {
    const auto devices = list_info<cl_device_id>(clGetProgramInfo, program, CL_PROGRAM_DEVICES);
    const auto sizes = list_info<std::size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
    const std::size_t ours = std::ranges::find(devices, handle_) - devices.begin();
    if (ours >= sizes.size()) return {};
    std::string binary(sizes[ours], '\0');
    std::vector<char*> places(sizes.size());
    places[ours] = binary.data();
    clGetProgramInfo(program, CL_PROGRAM_BINARIES, std::span(places).size_bytes(), places.data(), nullptr);
    return binary;
  }

  /// Pointers reach a kernel inside its closure, where the driver does not see them.
  void allow_indirect_access(cl_kernel handle) const {
    const cl_bool yes = CL_TRUE;
    if (model_ == memory_model::system_svm) {
      clSetKernelExecInfo(handle, CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, sizeof yes, &yes);
    }
    if (model_ != memory_model::usm) return;
    for (const cl_kernel_exec_info kind :
         {CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL, CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL,
          CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL}) {
      clSetKernelExecInfo(handle, kind, sizeof yes, &yes);
    }
  }

  std::unique_ptr<spirv::kernel> build(const build_request& request) override {
    auto built = std::make_unique<kernel>();
    built->program = build_program(request);
    if (request.native) *request.native = binary_of(built->program.get());
    built->handle.reset(clCreateKernel.make(built->program.get(), request.entry.c_str()));
    allow_indirect_access(built->handle.get());
    built->limits.max_group_size =
        info<std::size_t>(clGetKernelWorkGroupInfo, built->handle.get(), handle_, CL_KERNEL_WORK_GROUP_SIZE);
    return built;
  }

  const cl_device_id handle_;
  const memory_model model_;
  const std::shared_ptr<context> context_;
};

/// The answer of clGetPlatformIDs or clGetDeviceIDs, which fail when there are none.
template <typename Handle>
std::vector<Handle> list_handles(const auto& call, auto... question) {
  cl_uint count = 0;
  if (call.unchecked(question..., 0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<Handle> handles(count);
  call(question..., count, handles.data(), nullptr);
  return handles;
}

discovery discover_platform(cl_platform_id platform) {
  const auto text = [&](cl_platform_info question) {
    return text_info(clGetPlatformInfo, platform, question);
  };
  discovery found{text(CL_PLATFORM_NAME), text(CL_PLATFORM_VENDOR), text(CL_PLATFORM_VERSION), {}, {}};
  std::vector<std::pair<cl_device_id, spirv::description>> described;
  std::vector<cl_device_id> usable;
  for (cl_device_id handle : list_handles<cl_device_id>(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL)) {
    if (described.emplace_back(handle, describe(handle)).second.obstacle.empty()) usable.push_back(handle);
  }
  const auto shared = std::make_shared<context>(platform, std::move(usable));
  for (auto& [handle, description] : described) {
    found.devices.push_back(std::make_unique<device>(handle, std::move(description), shared));
  }
  if (found.devices.empty()) found.reason = "the driver \"" + found.platform_name + "\" finds no device";
  return found;
}

/// Whether a library, or the `.icd` file that names one, is known to drive only CPUs. PoCL's GPUs are those
/// that Spoke's other backends drive.
bool drives_only_cpus(const std::filesystem::path& driver) {
  std::string library = driver;
  if (driver.extension() == ".icd") std::getline(std::ifstream(driver), library);
  const std::string name = std::filesystem::path(library).filename();
  return name.starts_with("libintelocl") || name.starts_with("libpocl");
}

}  // namespace
}  // namespace opencl

std::vector<discovery> discover_opencl() {
  // PoCL's usual way to run a work-group repeats loads on the far side of a barrier.
  setenv("POCL_WORK_GROUP_METHOD", "cbs", /*overwrite=*/0);
  opencl::open_driver();
  std::vector<discovery> found;
  for (cl_platform_id platform : opencl::list_handles<cl_platform_id>(opencl::clGetPlatformIDs)) {
    found.push_back(opencl::discover_platform(platform));
  }
  if (found.empty())
    fail(sycl::errc::platform, "OpenCL's loader finds no driver; install one, or set OCL_ICD_VENDORS");
  return found;
}

bool opencl_may_have_gpu() {
  const auto vendors = environment::text("OCL_ICD_VENDORS");
  const auto libraries = environment::text("OCL_ICD_FILENAMES");
  if (!vendors && !libraries && !spirv::machine_has_gpu()) return false;

  std::vector<std::filesystem::path> drivers;
  std::error_code not_a_folder;
  for (const auto& file :
       std::filesystem::directory_iterator(vendors.value_or("/etc/OpenCL/vendors"), not_a_folder)) {
    if (file.path().extension() == ".icd") drivers.push_back(file);
  }
  if (vendors && not_a_folder) drivers.emplace_back(*vendors);
  std::istringstream listed{std::string(libraries.value_or(""))};
  for (std::string library; std::getline(listed, library, ':');) drivers.emplace_back(library);
  return !std::ranges::all_of(drivers, opencl::drives_only_cpus);
}

}  // namespace spoke::backend
