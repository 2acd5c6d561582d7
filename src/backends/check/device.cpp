// The checking device. It poses as a GPU and as a CPU, so that a program's own selector finds it.
#include "backends/check/session.hpp"
#include "support/clock.hpp"
#include "support/error.hpp"
#include "support/listeners.hpp"

namespace spoke::backend {
namespace check {
namespace {

class marker final : public backend::marker {
public:
  bool reached() override { return true; }
  void wait() override {}
  std::uint64_t timestamp() override { return time_; }

private:
  const std::uint64_t time_ = now_ns();
};

/// A command has finished when `run` returns, so nothing here waits.
class stream final : public backend::stream {
public:
  void run(const launch& request) override { session::instance().run(request); }
  void run(const copy_command& copy) override { session::instance().run(copy); }
  void run(const fill_command& fill) override { session::instance().run(fill); }
  void run(const prefetch_command& /*hint*/) override {}

  std::unique_ptr<backend::marker> record(bool /*timed*/) override { return std::make_unique<marker>(); }
  void follow(backend::marker& /*point*/) override {}
  void synchronize() override {}
};

/// Has the CPU device's limits, so that whatever runs there can be checked.
class cpu_lookalike : public backend::device {
public:
  explicit cpu_lookalike(const backend::device& cpu) : cpu(cpu) {}

  const backend::device& cpu;

#define SPOKE_DEVICE_PROPERTY(name, type, when) \
  type name() const override { return cpu.name(); }
#include <spoke/device_properties.def>
#undef SPOKE_DEVICE_PROPERTY
};

class device final : public cpu_lookalike {
public:
  device(const backend::device& cpu, bool is_gpu) : cpu_lookalike(cpu), is_gpu_(is_gpu) {}

  sycl::info::device_type device_type() const override {
    return is_gpu_ ? sycl::info::device_type::gpu : sycl::info::device_type::cpu;
  }
  std::vector<sycl::aspect> aspects() const override {
    std::vector<sycl::aspect> all = cpu_lookalike::aspects();
    std::erase(all, sycl::aspect::usm_system_allocations);
    // A kernel runs on the thread that issues it, so that thread cannot answer its atomics.
    std::erase(all, sycl::aspect::usm_atomic_host_allocations);
    std::erase(all, sycl::aspect::usm_atomic_shared_allocations);
    if (is_gpu_) std::ranges::replace(all, sycl::aspect::cpu, sycl::aspect::gpu);
    return all;
  }
  std::string name() const override {
    return is_gpu_ ? "Spoke checking device (as a GPU)" : "Spoke checking device (as a CPU)";
  }
  std::string vendor() const override { return "Spoke"; }
  /// More than one, so that a program that sizes its launches by this has several work-groups. It does
  /// not follow the threads, or the launches and their findings would too.
  std::uint32_t max_compute_units() const override { return 2; }
  std::uint32_t native_vector_bytes() const override {
    return format::checked_sub_group_width * sizeof(float);
  }
  sycl::info::local_mem_type local_mem_type() const override { return sycl::info::local_mem_type::local; }
  bool host_unified_memory() const override { return false; }

  backend::checker* checker() override { return &session::instance(); }
  bool uses_host_memory() const override { return false; }

  void* allocate(sycl::usm::alloc kind, std::size_t bytes, std::size_t alignment) override {
    return bytes > max_mem_alloc_size() ? nullptr : session::instance().allocate(kind, bytes, alignment);
  }
  void deallocate(sycl::usm::alloc /*kind*/, void* address, std::size_t /*bytes*/) override {
    session::instance().deallocate(address);
  }

  std::unique_ptr<backend::stream> create_stream() override { return std::make_unique<stream>(); }
  void synchronize() override {}

  format::target target() const override {
    format::target host = cpu.target();
    host.kind = format::target_kind::check;
    return host;
  }
  std::unique_ptr<backend::kernel> load(const format::kernel_description& description,
                                        const format::kernel_binary& binary) override {
    return std::make_unique<kernel>(description, binary);
  }

private:
  const bool is_gpu_;
};

}  // namespace
}  // namespace check

discovery discover_check(const device& cpu) {
  discovery found{"Spoke check", "Spoke", SPOKE_VERSION, {}, {}};
  try {
    check::session::open(cpu);
    tools::set_listening(tools::checking_device, true);
    for (const bool is_gpu : {true, false})
      found.devices.push_back(std::make_unique<check::device>(cpu, is_gpu));
  } catch (const sycl::exception& error) {
    found.reason = error.what();
  }
  return found;
}

}  // namespace spoke::backend
