// The CPU as a device. It needs no driver, so it is always there.
#include "backends/cpu/device.hpp"

#include "backends/cpu/host_memory.hpp"
#include "backends/cpu/host_processor.hpp"
#include "backends/cpu/instruction_set.hpp"
#include "backends/cpu/kernel.hpp"
#include "backends/cpu/stream.hpp"
#include "format/reference_abi.hpp"
#include "support/cores.hpp"
#include "support/environment.hpp"

#include <unistd.h>

#include <cstdlib>

namespace spoke::backend {
namespace cpu {
namespace {

constexpr std::uint64_t most_threads = 8192;

const processor_identity& identity() {
  static const auto* const known = new processor_identity(identify_processor());
  return *known;
}

class device final : public backend::device {
public:
  using order = sycl::memory_order;
  using scope = sycl::memory_scope;

  sycl::info::device_type device_type() const override { return sycl::info::device_type::cpu; }
  std::vector<sycl::aspect> aspects() const override {
    using enum sycl::aspect;
    return {cpu,
            host_debuggable,
            fp16,
            fp64,
            atomic64,
            queue_profiling,
            usm_device_allocations,
            usm_host_allocations,
            usm_atomic_host_allocations,
            usm_shared_allocations,
            usm_atomic_shared_allocations,
            usm_system_allocations,
            ext_intel_free_memory,
            ext_oneapi_chunk,
            ext_oneapi_fragment};
  }
  std::uint32_t max_compute_units() const override { return threads_; }
  std::size_t max_work_group_size() const override { return max_group_items; }
  axis_sizes max_axis_sizes() const override { return {max_group_items, max_group_items, max_group_items}; }
  // More than any GPU has, so that kernels sized for one run here too.
  std::uint64_t local_mem_size() const override { return 256 << 10; }
  std::vector<std::size_t> sub_group_sizes() const override { return {4, 8, 16, 32}; }

  std::string name() const override { return identity().name; }
  std::string vendor() const override { return identity().vendor; }
  std::uint32_t vendor_id() const override { return identity().vendor_id; }
  std::string driver_version() const override { return SPOKE_VERSION; }
  std::string version() const override { return identity().architecture; }
  std::string backend_version() const override { return SPOKE_VERSION; }
  std::uint32_t max_clock_frequency() const override {
    return std::strtoul(processor_fact("cpu MHz").c_str(), nullptr, 10);
  }
  std::uint32_t native_vector_bytes() const override { return vector_bytes_; }
  std::uint32_t usual_sub_group_width() const override {
    return reference_ ? format::reference_sub_group_width : vector_bytes_ / sizeof(float);
  }
  std::uint64_t global_mem_size() const override { return physical_memory_bytes(); }
  std::uint64_t max_mem_alloc_size() const override { return physical_memory_bytes(); }
  std::uint64_t global_mem_cache_size() const override {
    return std::max({sysconf(_SC_LEVEL3_CACHE_SIZE), sysconf(_SC_LEVEL2_CACHE_SIZE), 0L});
  }
  std::uint32_t global_mem_cache_line_size() const override { return 64; }
  sycl::info::local_mem_type local_mem_type() const override { return sycl::info::local_mem_type::global; }
  bool error_correction_support() const override { return false; }
  bool host_unified_memory() const override { return true; }
  std::size_t profiling_timer_resolution() const override { return 1; }
  std::vector<order> atomic_memory_order_capabilities() const override {
    return orders_up_to(order::seq_cst);
  }
  std::vector<order> atomic_fence_order_capabilities() const override { return orders_up_to(order::seq_cst); }
  std::vector<scope> atomic_memory_scope_capabilities() const override {
    return scopes_between(scope::sub_group, scope::system);
  }
  std::vector<scope> atomic_fence_scope_capabilities() const override {
    return scopes_between(scope::work_item, scope::system);
  }
  std::uint64_t free_memory() const override { return available_memory_bytes(); }

  bool uses_host_memory() const override { return true; }

  void* allocate(sycl::usm::alloc /*kind*/, std::size_t bytes, std::size_t alignment) override {
    return memory_.allocate(bytes, alignment);
  }
  void deallocate(sycl::usm::alloc /*kind*/, void* address, std::size_t /*bytes*/) override {
    memory_.deallocate(address);
  }

  std::unique_ptr<backend::stream> create_stream() override { return make_stream(pool_); }
  void synchronize() override { pool_.finish(pool_.last_submitted()); }

  format::target target() const override {
    static const auto* const fingerprint = new std::string(processor_fingerprint());
    const char* const processor = vector_bytes_ == vector_bytes() ? "native"
                                  : vector_bytes_ == 32           ? "x86-64-v3"
                                                                  : "x86-64";
    return {reference_ ? format::target_kind::reference : format::target_kind::cpu, processor, 0,
            *fingerprint};
  }

  bool runs_code_for(const format::target& other) const override {
    return !reference_ && other.kind == format::target_kind::cpu && has_level(other.processor, vector_bytes_);
  }

  std::unique_ptr<backend::kernel> load(const format::kernel_description& description,
                                        const format::kernel_binary& binary) override {
    return std::make_unique<kernel>(description, binary);
  }

  thread_pool& pool() const { return pool_; }

private:
  const unsigned threads_ =
      environment::number("SPOKE_CPU_THREADS", most_threads).value_or(own_cores().threads);
  const bool reference_ = environment::choice("SPOKE_CPU_EXECUTOR", {"vector", "reference"}) == "reference";
  const std::uint32_t vector_bytes_ = chosen_vector_bytes();
  host_memory memory_;
  mutable thread_pool pool_{threads_, environment::choice("SPOKE_CPU_BIND", {"on", "off"}, "on") == "on"};
};

}  // namespace

thread_pool& pool_of(const backend::device& cpu) { return static_cast<const device&>(cpu).pool(); }

}  // namespace cpu

discovery discover_cpu() {
  discovery found{"Spoke CPU", "Spoke", SPOKE_VERSION, {}, {}};
  found.devices.push_back(std::make_unique<cpu::device>());
  return found;
}

}  // namespace spoke::backend
