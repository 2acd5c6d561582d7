#include "runtime/commands/preparation.hpp"

#include "runtime/kernels/kernel.hpp"
#include "support/error.hpp"

namespace spoke {
namespace {

struct preparer {
  const command& work;
  device& target;

  bool operator()(kernel_command& launch) const {
    device_kernel& variants = launch.source->on(target);
    const auto parameters = check_launch(*launch.source, target, launch.shape, work.local_memory);
    launch.variant = nullptr;
    if (!parameters) return false;
    launch.parameters = *parameters;
    const loaded_variant& chosen = variants.select(launch.shape, work.payload, work.constants);
    launch.code = chosen.code.get();
    launch.variant = &chosen;
    return true;
  }
  bool operator()(const copy_command& copy) const {
    if (copy.row_bytes == 0 || copy.rows == 0 || copy.slices == 0) return false;
    if (!copy.to || !copy.from) {
      fail(sycl::errc::invalid, "Cannot copy ", copy.row_bytes * copy.rows * copy.slices, " bytes ",
           copy.to ? "from" : "to", " a null pointer. An allocation returns null when memory runs out.");
    }
    return true;
  }
  bool operator()(const fill_command& fill) const {
    if (fill.count != 0 && !fill.to) {
      fail(sycl::errc::invalid, "Cannot fill ", fill.count * fill.pattern_bytes,
           " bytes at a null pointer. An allocation returns null when memory runs out.");
    }
    return fill.count != 0;
  }
  bool operator()(const prefetch_command& prefetch) const { return prefetch.address && prefetch.bytes != 0; }
  bool operator()(const host_task&) const { return true; }
  bool operator()(const native_command&) const { return true; }
  bool operator()(const graph_command&) const { return true; }
  bool operator()(std::monostate) const { return false; }
};

}  // namespace

bool prepare(command& work, device& target) { return std::visit(preparer{work, target}, work.action); }

}  // namespace spoke
