// Level Zero's devices, and how they are found.
#include "backends/level_zero/stream.hpp"
#include "support/environment.hpp"

namespace spoke::backend {
namespace level_zero {
namespace {

/// A driver's devices share one. It is made when it is first needed, unless the user has given one.
class context {
public:
  explicit context(ze_driver_handle_t driver, ze_context_handle_t given = nullptr)
      : driver_(driver), handle_(given) {}

  ze_context_handle_t handle() {
    std::call_once(made_, [this] {
      const auto wanted = blank<ze_context_desc_t>(ZE_STRUCTURE_TYPE_CONTEXT_DESC);
      if (!handle_) zeContextCreate(driver_, &wanted, &handle_);
    });
    return handle_;
  }

private:
  const ze_driver_handle_t driver_;
  std::once_flag made_;
  ze_context_handle_t handle_;
};

std::string take_log(ze_module_build_log_handle_t log) {
  if (!log) return {};
  std::size_t bytes = 0;
  zeModuleBuildLogGetString(log, &bytes, nullptr);
  std::vector<char> text(bytes + 1);
  zeModuleBuildLogGetString(log, &bytes, text.data());
  zeModuleBuildLogDestroy(log);
  return text.data();
}

std::string binary_of(ze_module_handle_t module) {
  std::size_t bytes = 0;
  zeModuleGetNativeBinary(module, &bytes, nullptr);
  std::string binary(bytes, '\0');
  zeModuleGetNativeBinary(module, &bytes, reinterpret_cast<std::uint8_t*>(binary.data()));
  return binary;
}

class device final : public spirv::device {
public:
  device(const hardware& gpu, spirv::description found, std::shared_ptr<context> shared)
      : spirv::device(std::move(found), gpu.longest_pattern), gpu_(gpu), context_(std::move(shared)) {}

  native_handle native_platform() const override { return gpu_.driver; }
  native_handle native_device() const override { return gpu_.device; }
  native_handle native_context() override { return context_->handle(); }

  std::unique_ptr<backend::device> in_context(native_handle given) override {
    return std::make_unique<device>(
        gpu_, found(), std::make_shared<context>(gpu_.driver, static_cast<ze_context_handle_t>(given)));
  }

  void follow(backend::stream& later, native_handle event) override {
    marker point(*this, gpu_, std::make_shared<signal>(static_cast<ze_event_handle_t>(event)), {});
    later.follow(point);
  }

  std::optional<std::uint32_t> argument_count(native_handle given) override {
    auto properties = blank<ze_kernel_properties_t>(ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES);
    zeKernelGetProperties(static_cast<ze_kernel_handle_t>(given), &properties);
    return properties.numKernelArgs;
  }

  borrowed_memory borrow(native_handle address) override {
    void* start = nullptr;
    std::size_t bytes = 0;
    zeMemGetAddressRange(context_->handle(), address, &start, &bytes);
    return borrow_by_copying(*this, address, {static_cast<std::byte*>(start), bytes});
  }

private:
  void* allocate_block(sycl::usm::alloc kind, std::size_t bytes) override {
    const ze_relaxed_allocation_limits_exp_desc_t large{ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC,
                                                        nullptr,
                                                        ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE};
    auto on_host = blank<ze_host_mem_alloc_desc_t>(ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC);
    auto on_device = blank<ze_device_mem_alloc_desc_t>(ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC);
    if (found().must_ask_for(bytes))
      (kind == sycl::usm::alloc::host ? on_host.pNext : on_device.pNext) = &large;
    void* start = nullptr;
    const auto attempt = [&](const auto& call, auto... arguments) {
      const ze_result_t status = call.unchecked(context_->handle(), arguments..., &start);
      if (is_out_of_memory(status)) return static_cast<void*>(nullptr);
      check(call.name, status);
      return start;
    };
    if (kind == sycl::usm::alloc::host) return attempt(zeMemAllocHost, &on_host, bytes, driver_alignment);
    if (kind == sycl::usm::alloc::device)
      return attempt(zeMemAllocDevice, &on_device, bytes, driver_alignment, gpu_.device);
    return attempt(zeMemAllocShared, &on_device, &on_host, bytes, driver_alignment, gpu_.device);
  }

  void free_block(void* start) override { zeMemFree(context_->handle(), start); }

  std::shared_ptr<spirv::channel> open_channel(native_handle given) override {
    return std::make_shared<channel>(*this, gpu_, events_, static_cast<ze_command_list_handle_t>(given));
  }

  ze_module_handle_t build_module(const build_request& request) {
    auto wanted = blank<ze_module_desc_t>(ZE_STRUCTURE_TYPE_MODULE_DESC);
    wanted.format = request.is_native ? ZE_MODULE_FORMAT_NATIVE : ZE_MODULE_FORMAT_IL_SPIRV;
    wanted.inputSize = request.code.size();
    wanted.pInputModule = reinterpret_cast<const std::uint8_t*>(request.code.data());
    const std::string flags =
        concat(found().exact_division ? "-ze-fp32-correctly-rounded-divide-sqrt" : "",
               found().usual_allocation_limit ? " -ze-opt-greater-than-4GB-buffer-required" : "");
    wanted.pBuildFlags = flags.c_str();
    ze_module_handle_t module = nullptr;
    ze_module_build_log_handle_t log = nullptr;
    const ze_result_t status =
        zeModuleCreate.unchecked(context_->handle(), gpu_.device, &wanted, &module, &log);
    const std::string text = take_log(log);
    if (status == ZE_RESULT_SUCCESS) return module;
    fail(sycl::errc::build, "zeModuleCreate failed with Level Zero error 0x", std::hex,
         static_cast<unsigned>(status), ". Its log:\n", text);
  }

  std::unique_ptr<spirv::kernel> build(const build_request& request) override {
    ze_module_handle_t module = build_module(request);
    if (request.native) *request.native = binary_of(module);
    auto built = std::make_unique<kernel>();
    built->module = module;
    const ze_kernel_desc_t wanted{ZE_STRUCTURE_TYPE_KERNEL_DESC, nullptr, 0, request.entry.c_str()};
    zeKernelCreate(module, &wanted, &built->handle);
    // Pointers reach a kernel inside its closure, where the driver does not see them.
    zeKernelSetIndirectAccess(built->handle, ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST |
                                                 ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE |
                                                 ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED);
    auto properties = blank<ze_kernel_properties_t>(ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES);
    zeKernelGetProperties(built->handle, &properties);
    const std::size_t most = std::size_t{properties.maxSubgroupSize} * properties.maxNumSubgroups;
    built->limits.max_group_size = most != 0 ? most : found().max_work_group_size;
    return built;
  }

  const hardware gpu_;
  const std::shared_ptr<context> context_;
  event_store events_;
};

void open_driver() {
  constexpr const char* library = "libze_loader.so.1";
  void* const loader = spirv::open_loader(library, "Level Zero's loader");
#define SPOKE_BIND(name) name.bind(dlsym(loader, #name), library);
  SPOKE_FOR_EACH_LEVEL_ZERO_CALL(SPOKE_BIND)
#undef SPOKE_BIND
  const ze_result_t status = zeInit.unchecked(ZE_INIT_FLAG_GPU_ONLY);
  if (status == ZE_RESULT_ERROR_UNINITIALIZED) {
    fail(sycl::errc::platform,
         "Level Zero's loader finds no driver with a GPU; install Intel's compute runtime");
  }
  check(zeInit.name, status);
}

discovery discover_driver(ze_driver_handle_t driver) {
  discovery found{"Spoke Level Zero", {}, api_version_of(driver), {}, "Level Zero's driver finds no device"};
  const auto shared = std::make_shared<context>(driver);
  for (ze_device_handle_t handle : list_of(ze_device_handle_t{}, zeDeviceGet, driver)) {
    hardware gpu{driver, handle};
    spirv::description description = describe(gpu);
    found.platform_vendor = description.vendor;
    found.devices.push_back(std::make_unique<device>(gpu, std::move(description), shared));
  }
  return found;
}

}  // namespace
}  // namespace level_zero

std::vector<discovery> discover_level_zero() {
  level_zero::open_driver();
  std::vector<discovery> found;
  for (ze_driver_handle_t driver : level_zero::list_of(ze_driver_handle_t{}, level_zero::zeDriverGet)) {
    found.push_back(level_zero::discover_driver(driver));
  }
  if (found.empty()) fail(sycl::errc::platform, "Level Zero's loader finds no driver");
  return found;
}

bool level_zero_may_have_gpu() {
  return environment::text("ZE_ENABLE_ALT_DRIVERS") || spirv::machine_has_gpu();
}

}  // namespace spoke::backend
