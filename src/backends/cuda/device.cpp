// NVIDIA GPUs as devices.
#include "backends/cuda/kernel.hpp"
#include "backends/cuda/machine_code.hpp"
#include "backends/cuda/overlap.hpp"
#include "backends/cuda/replay.hpp"
#include "backends/cuda/stream.hpp"
#include "backends/interface/interop.hpp"
#include "support/error.hpp"

#include <climits>

namespace spoke::backend {
namespace cuda {
namespace {

/// The first with independent threads, and with every memory order in its instructions.
constexpr unsigned volta = 70;

/// 12080 for CUDA 12.8.
int cuda_version() {
  int version = 0;
  cuDriverGetVersion(&version);
  return version;
}

std::string cuda_version_text() { return concat(cuda_version() / 1000, '.', cuda_version() % 1000 / 10); }

/// A PTX version that the driver is sure to take. CUDA 11.0 brought PTX 7.0, and each release the next minor
/// version, except that 12.6 and 12.7 have only 8.5, and 12.8 and 12.9 have 8.7 and 8.8.
std::uint32_t newest_ptx_version() {
  const unsigned major = cuda_version() / 1000;
  const unsigned minor = cuda_version() % 1000 / 10;
  if (major == 12 && minor > 5) return minor < 8 ? 85 : 79 + minor;
  return (major - 4) * 10 + minor;
}

class device final : public backend::device, public backend::interop {
public:
  using order = sycl::memory_order;
  using scope = sycl::memory_scope;
  using enum device_attribute;

  explicit device(int ordinal) : shared_(ordinal) {}

  sycl::info::device_type device_type() const override { return sycl::info::device_type::gpu; }
  std::vector<sycl::aspect> aspects() const override {
    using sycl::aspect;
    std::vector all{aspect::gpu,
                    aspect::fp16,
                    aspect::fp64,
                    aspect::atomic64,
                    aspect::queue_profiling,
                    aspect::usm_device_allocations,
                    aspect::usm_host_allocations,
                    aspect::ext_intel_free_memory,
                    aspect::ext_oneapi_chunk,
                    aspect::ext_oneapi_fragment};
    // Over PCIe, updates of managed memory are lost when the host and the GPU contend for it.
    if (ask(host_native_atomics))
      all.insert(all.end(), {aspect::usm_atomic_host_allocations, aspect::usm_atomic_shared_allocations});
    if (ask(managed_memory)) all.push_back(aspect::usm_shared_allocations);
    if (ask(pageable_memory_access)) all.push_back(aspect::usm_system_allocations);
    return all;
  }
  std::uint32_t max_compute_units() const override { return ask(multiprocessors); }
  std::size_t max_work_group_size() const override { return ask(max_block_threads); }
  axis_sizes max_axis_sizes() const override {
    return {ask(max_block_x), ask(max_block_y), ask(max_block_z)};
  }
  std::uint64_t local_mem_size() const override { return local_memory_capacity(shared_.owner); }
  std::vector<std::size_t> sub_group_sizes() const override { return {32}; }

  std::string name() const override {
    char text[256] = {};
    cuDeviceGetName(text, sizeof text - 1, shared_.owner.handle());
    return text;
  }
  std::string vendor() const override { return "NVIDIA Corporation"; }
  std::uint32_t vendor_id() const override { return 0x10de; }
  std::string driver_version() const override { return "CUDA " + cuda_version_text(); }
  std::string version() const override { return concat(ask(capability_major), '.', ask(capability_minor)); }
  std::string backend_version() const override { return version(); }
  std::uint32_t max_clock_frequency() const override { return ask(clock_khz) / 1000; }
  // Its registers hold scalars.
  std::uint32_t native_vector_bytes() const override { return 4; }
  std::uint32_t usual_sub_group_width() const override { return 32; }
  std::uint64_t global_mem_size() const override { return shared_.memory_bytes; }
  std::uint64_t max_mem_alloc_size() const override { return shared_.memory_bytes; }
  std::uint64_t global_mem_cache_size() const override { return ask(l2_cache_bytes); }
  std::uint32_t global_mem_cache_line_size() const override { return 128; }
  sycl::info::local_mem_type local_mem_type() const override { return sycl::info::local_mem_type::local; }
  bool error_correction_support() const override { return ask(ecc_enabled) != 0; }
  bool host_unified_memory() const override { return ask(integrated) != 0; }
  // NVIDIA gives about half a microsecond for events.
  std::size_t profiling_timer_resolution() const override { return 500; }
  std::vector<order> atomic_memory_order_capabilities() const override {
    return orders_up_to(shared_.owner.architecture() >= volta ? order::seq_cst : order::acq_rel);
  }
  std::vector<order> atomic_fence_order_capabilities() const override {
    return atomic_memory_order_capabilities();
  }
  std::vector<scope> atomic_memory_scope_capabilities() const override {
    return scopes_between(scope::sub_group,
                          shared_.owner.architecture() >= volta ? scope::system : scope::device);
  }
  std::vector<scope> atomic_fence_scope_capabilities() const override {
    return scopes_between(scope::work_item, scope::work_group);
  }
  std::uint64_t free_memory() const override {
    const visit inside(shared_.owner);
    std::size_t free = 0;
    std::size_t total = 0;
    cuMemGetInfo(&free, &total);
    return free + shared_.memory.spare_device_bytes();
  }

  hardware_facts facts_of_hardware() const override {
    hardware_facts facts;
    cuDeviceGetUuid(facts.uuid.emplace().data(), shared_.owner.handle());
    char address[32] = {};
    cuDeviceGetPCIBusId(address, sizeof address - 1, shared_.owner.handle());
    facts.pci_address = address;
    if (cuda_version() >= 12080) facts.device_id = ask(pci_identity) >> 16;
    facts.memory_clock_rate = ask(memory_clock_khz) / 1000;
    facts.memory_bus_width = ask(memory_bus_bits);
    return facts;
  }

  bool can_reach(const backend::device& peer, bool atomically) const override {
    int answer = 0;
    cuDeviceGetP2PAttribute(&answer, atomically ? peer_attribute::atomics : peer_attribute::access,
                            shared_.owner.handle(), static_cast<const device&>(peer).shared_.owner.handle());
    return answer != 0;
  }
  bool set_reach(backend::device& peer, bool allowed) override {
    const visit inside(shared_.owner);
    auto* const other = static_cast<context_handle>(static_cast<device&>(peer).native_context());
    shared_.owner.enter();
    return allowed ? cuCtxEnablePeerAccess.succeeds_unless(status::peer_already_enabled, other, 0)
                   : cuCtxDisablePeerAccess.succeeds_unless(status::peer_not_enabled, other);
  }

  bool uses_host_memory() const override { return false; }

  void* allocate(sycl::usm::alloc kind, std::size_t bytes, std::size_t alignment) override {
    const visit inside(shared_.owner);
    return shared_.memory.allocate(kind, bytes, alignment);
  }
  void deallocate(sycl::usm::alloc /*kind*/, void* address, std::size_t /*bytes*/) override {
    const visit inside(shared_.owner);
    shared_.memory.deallocate(address);
  }

  std::unique_ptr<backend::stream> create_stream() override {
    shared_.owner.enter();
    return std::make_unique<stream>(shared_, cuda::create_stream());
  }
  std::unique_ptr<backend::stream> create_overlapping_stream() override {
    return make_overlapping_stream(*this);
  }
  std::unique_ptr<backend::replay> prepare_replay(std::span<const replayed_step> steps) override {
    shared_.owner.enter();
    return make_replay(shared_.owner, steps);
  }
  std::unique_ptr<backend::stream> create_urgent_stream() override {
    shared_.owner.enter();
    stream_handle made = nullptr;
    // The driver brings this into its range, whose least urgent end is the usual priority.
    cuStreamCreateWithPriority(&made, stream_non_blocking, INT_MIN);
    return std::make_unique<stream>(shared_, owned_stream(made));
  }
  void synchronize() override {
    if (!shared_.owner.was_entered()) return;
    const visit inside(shared_.owner);
    cuCtxSynchronize();
  }

  format::target target() const override {
    return {
        format::target_kind::ptx, concat("sm_", shared_.owner.architecture()), newest_ptx_version(), {}, {},
        ask(multiprocessors)};
  }

  bool runs_code_for(const format::target& other) const override {
    // The driver compiles PTX for an earlier architecture too.
    return other.kind == format::target_kind::ptx && other.isa_version <= newest_ptx_version() &&
           std::stoul(other.processor.substr(std::size("sm_") - 1)) <= shared_.owner.architecture();
  }

  std::unique_ptr<backend::kernel> load(const format::kernel_description& description,
                                        const format::kernel_binary& binary) override {
    shared_.owner.enter();
    return std::make_unique<kernel>(shared_.owner, description, binary.facts,
                                    load_ptx(shared_.owner, binary.code, description.name, binary.prepared));
  }
  void prepare(const format::kernel_binary& binary) override { assemble(shared_.owner, binary.code, true); }
  bool fetch_prepared(format::kernel_binary& binary) override {
    std::optional<std::string> found = find_assembled(shared_.owner, binary.code);
    if (found) binary.prepared = std::move(*found);
    return found.has_value();
  }

  backend::interop* interop() override { return this; }
  native_handle native_platform() const override { return nullptr; }
  native_handle native_device() const override {
    return reinterpret_cast<native_handle>(std::intptr_t{shared_.owner.handle()});
  }
  native_handle native_context() override {
    shared_.owner.enter();
    context_handle primary = nullptr;
    cuCtxGetCurrent(&primary);
    return primary;
  }
  /// Spoke works only in primary contexts.
  std::unique_ptr<backend::device> in_context(native_handle /*context*/) override { return nullptr; }
  std::unique_ptr<backend::stream> adopt_stream(native_handle given) override {
    return std::make_unique<stream>(shared_, static_cast<stream_handle>(given));
  }
  void follow(backend::stream& later, native_handle event) override {
    cuStreamWaitEvent(static_cast<stream_handle>(later.native()), static_cast<event_handle>(event), 0);
  }
  borrowed_memory borrow(native_handle address) override {
    shared_.owner.enter();
    void* start = nullptr;
    std::size_t bytes = 0;
    cuMemGetAddressRange(&start, &bytes, address);
    return borrow_by_copying(*this, address, {static_cast<std::byte*>(start), bytes});
  }

private:
  unsigned ask(device_attribute which) const { return shared_.owner.attribute(which); }

  mutable resources shared_;
};

void find_devices(discovery& found) {
  open_driver();
  found.platform_version = "CUDA " + cuda_version_text();
  int count = 0;
  cuDeviceGetCount(&count);
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    if (gpu(ordinal).architecture() < format::ptx_oldest_architecture) continue;
    found.devices.push_back(std::make_unique<device>(ordinal));
  }
  if (found.devices.empty()) found.reason = "NVIDIA's driver finds no GPU of compute capability 6.0 or later";
}

}  // namespace
}  // namespace cuda

discovery discover_cuda() {
  discovery found{"Spoke CUDA", "NVIDIA Corporation", {}, {}, {}};
  try {
    cuda::find_devices(found);
  } catch (const sycl::exception& error) {
    found.devices.clear();
    found.reason = error.what();
  }
  return found;
}

}  // namespace spoke::backend
