#pragma once

#include "backends/opencl/driver.hpp"
#include "backends/spirv/device.hpp"

namespace spoke::backend::opencl {

struct kernel final : spirv::kernel {
  native_handle native() override { return handle.get(); }
  native_handle native_program() override { return program.get(); }

  owned<cl_program> program;
  owned<cl_kernel> handle;
};

class marker final : public backend::marker {
public:
  /// The two clocks when the event's command was queued. The device's is 0 if the driver cannot tell it.
  struct time_origin {
    cl_ulong device_ns;
    std::uint64_t host_ns;
  };

  marker(spirv::device& owner, owned<cl_event> event, time_origin origin = {})
      : owner_(owner), event_(std::move(event)), origin_(origin) {}

  bool reached() override;
  void wait() override;
  std::uint64_t timestamp() override;
  native_handle native() override { return event_.get(); }

private:
  spirv::device& owner_;
  const owned<cl_event> event_;
  const time_origin origin_;
};

class channel final : public spirv::channel {
public:
  channel(spirv::device& owner, context& shared, memory_model model, owned<cl_command_queue> queue);

  /// OpenCL's devices move shared memory when they need it.
  void run(const prefetch_command&) override {}
  using spirv::channel::run;
  std::unique_ptr<backend::marker> record(bool timed) override;
  void follow(backend::marker& point) override;
  void run_native(const native_launch& request) override;
  native_handle native() override { return queue_.get(); }

private:
  void start(spirv::kernel& code, const grid& planned, std::span<const std::byte> parameters,
             std::size_t local_bytes) override;
  void copy(void* to, const void* from, std::size_t bytes) override;
  void fill(void* to, std::span<const std::byte> pattern, std::size_t bytes) override;
  void finish() override { clFinish(queue_.get()); }
  /// Ends each command: a driver may otherwise hold it back until somebody waits.
  void submit();
  marker::time_origin read_clocks() const;

  spirv::device& owner_;
  context& context_;
  const memory_model model_;
  const owned<cl_command_queue> queue_;
  /// Only a queue that the user made can be.
  const bool out_of_order_;
};

}  // namespace spoke::backend::opencl
