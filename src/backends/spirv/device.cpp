#include "backends/spirv/device.hpp"

#include <spoke/position.hpp>

#include "format/archive.hpp"
#include "support/arithmetic.hpp"
#include "support/error.hpp"
#include "support/kernel_cache.hpp"

#include <unistd.h>

#include <algorithm>
#include <bit>

namespace spoke::backend::spirv {
namespace {

/// What Intel's compilers choose for most kernels, on GPUs and with AVX-512.
constexpr std::size_t preferred_sub_group_width = 16;
/// The newest that LLVM's output has been tried with.
constexpr std::uint32_t newest_version = 4;

/// A stream may be destroyed while its commands run, so it only shares its channel with the device.
class stream final : public backend::stream {
public:
  explicit stream(std::shared_ptr<channel> shared) : channel_(std::move(shared)) {}

  void run(const launch& request) override { channel_->run(request); }
  void run(const copy_command& copy) override { channel_->run(copy); }
  void run(const fill_command& fill) override { channel_->run(fill); }
  void run(const prefetch_command& prefetch) override { channel_->run(prefetch); }
  std::unique_ptr<marker> record(bool timed) override { return channel_->record(timed); }
  void follow(marker& point) override { channel_->follow(point); }
  void synchronize() override { channel_->synchronize(); }
  native_handle native() override { return channel_->native(); }
  void run_native(const native_launch& request) override { channel_->run_native(request); }

private:
  const std::shared_ptr<channel> channel_;
};

}  // namespace

bool machine_has_gpu() {
  // Linux's own graphics drivers, then WSL's.
  return std::ranges::any_of(std::array{"/dev/dri", "/dev/dxg"},
                             [](const char* node) { return access(node, F_OK) == 0; });
}

void description::set_type(sycl::info::device_type type) {
  using enum sycl::info::device_type;
  device_type = type;
  add_aspects({{sycl::aspect::cpu, type == cpu},
               {sycl::aspect::gpu, type == gpu},
               {sycl::aspect::accelerator, type == accelerator}});
}

void description::add_aspects(std::initializer_list<std::pair<sycl::aspect, unsigned>> candidates) {
  for (const auto& [aspect, present] : candidates) {
    if (present) aspects.push_back(aspect);
  }
}

void description::allow_large_allocations() {
  usual_allocation_limit = std::exchange(max_mem_alloc_size, std::max(global_mem_size, max_mem_alloc_size));
}

void description::adopt_limits(std::span<const std::size_t> driver_sub_group_sizes,
                               std::size_t parameter_bytes) {
  features.minor_version = std::min(features.minor_version, newest_version);
  // The pointer to local memory is a parameter too.
  features.parameter_bytes = std::min(parameter_bytes - sizeof(void*), device::most_parameter_bytes) / 8 * 8;

  std::ranges::copy_if(driver_sub_group_sizes, std::back_inserter(sub_group_sizes), [](std::size_t size) {
    return std::has_single_bit(size) && size <= max_sub_group_width;
  });
  if (sub_group_sizes.empty()) sub_group_sizes = {1};
  features.sub_group_width = std::ranges::min(sub_group_sizes, {}, [](std::size_t size) {
    return std::max(size, preferred_sub_group_width) / std::min(size, preferred_sub_group_width);
  });
  native_vector_bytes = features.sub_group_width * sizeof(float);
  // A work-group may have to be launched as one row.
  max_work_group_size = std::min(max_work_group_size, max_axis_sizes[0]);
}

bool described_device::runs_code_for(const format::target& other) const {
  const format::spirv_features& needs = other.spirv;
  const format::spirv_features& has = found_.features;
  return other.kind == format::target_kind::spirv && needs.minor_version <= has.minor_version &&
         needs.parameter_bytes <= has.parameter_bytes && needs.generic_pointers <= has.generic_pointers &&
         needs.ordered_atomics <= has.ordered_atomics && needs.system_scope <= has.system_scope &&
         needs.float_add <= has.float_add && needs.double_add <= has.double_add;
}

void* device::allocate(sycl::usm::alloc kind, std::size_t bytes, std::size_t alignment) {
  const std::size_t padded = bytes + (alignment > driver_alignment ? alignment : 0);
  void* const start = padded <= found().max_mem_alloc_size ? allocate_block(kind, padded) : nullptr;
  if (!start) return nullptr;
  auto* const address = reinterpret_cast<void*>(round_up(reinterpret_cast<std::uintptr_t>(start), alignment));
  const std::lock_guard lock(mutex_);
  allocated_ += bytes;
  blocks_.emplace(address, block{start, bytes});
  return address;
}

void device::deallocate(sycl::usm::alloc /*kind*/, void* address, std::size_t bytes) {
  allocated_ -= bytes;
  std::unique_lock lock(mutex_);
  void* const start = blocks_.extract(address).mapped().start;
  lock.unlock();
  free_block(start);
}

bool device::has_allocated(const void* address) {
  const std::lock_guard lock(mutex_);
  const auto found = blocks_.lower_bound(address);
  return found != blocks_.end() &&
         address < static_cast<const std::byte*>(found->first) + found->second.bytes;
}

std::unique_ptr<backend::stream> device::adopt_stream(native_handle queue) {
  std::shared_ptr<channel> opened = open_channel(queue);
  const std::lock_guard lock(channels_mutex_);
  std::erase_if(channels_, [](const auto& known) { return known.use_count() == 1 && known->has_drained(); });
  channels_.push_back(opened);
  return std::make_unique<stream>(std::move(opened));
}

void device::synchronize() {
  std::unique_lock lock(channels_mutex_);
  const std::vector<std::shared_ptr<channel>> all = channels_;
  lock.unlock();
  for (const std::shared_ptr<channel>& one : all) one->synchronize();
}

std::unique_ptr<kernel> device::build_or_reuse(const format::kernel_binary& binary) {
  const std::string& entry = binary.facts.entry;
  format::writer key;
  key(binary.code, found().name, found().version, found().driver_version, found().backend_version);
  std::unique_ptr<kernel> built;
  const format::kernel_binary kept =
      kernel_cache::of_process().find_or_add(format::digest::of(key.take()), [&] {
        format::kernel_binary native;
        built = build({binary.code, false, entry, &native.code});
        return format::seal(native);
      });
  if (built) return built;
  try {
    return build({kept.code, true, entry, nullptr});
  } catch (const sycl::exception&) {
    // A driver may change without changing its version.
    return build({binary.code, false, entry, nullptr});
  }
}

std::unique_ptr<backend::kernel> device::load(const format::kernel_description& description,
                                              const format::kernel_binary& binary) {
  std::unique_ptr<kernel> built;
  try {
    built = build_or_reuse(binary);
  } catch (const sycl::exception& error) {
    fail(sycl::errc::build, "The driver of ", found().name, " cannot build the kernel '", description.name,
         "'. ", error.what());
  }
  built->kind = description.kind;
  built->facts = binary.facts;
  built->limits = {std::min(built->limits.max_group_size, found().max_work_group_size),
                   found().max_axis_sizes, found().max_compute_units,
                   found().device_type == sycl::info::device_type::cpu};
  return built;
}

}  // namespace spoke::backend::spirv
