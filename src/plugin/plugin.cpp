// The pass that splits a translation unit into host code and an image. It runs before any optimisation.
#include "plugin/annotations.hpp"
#include "plugin/device_module.hpp"
#include "plugin/device_pass_module.hpp"
#include "plugin/faults.hpp"
#include "plugin/front_end_marks.hpp"
#include "plugin/function_addresses.hpp"
#include "plugin/host_module.hpp"
#include "plugin/manifest.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>

using namespace llvm;

namespace spoke::plugin {
namespace {

void drop_borrowed_locations(Module& module) {
  const NamedMDNode* units = module.getNamedMetadata("llvm.dbg.cu");
  if (units != nullptr &&
      cast<DICompileUnit>(units->getOperand(0))->getFlags() == StringRef(borrowed_locations)) {
    StripDebugInfo(module);
  }
}

/// Reports what a device cannot run, and returns true if there is nothing.
bool check(const unit_contents& unit, device_module& device) {
  fault_reporter reporter(*device.code);
  const auto check_root = [&](Function& root, const std::string& title) {
    if (settle_faults(root)) reporter.report(root, title);
  };
  for (auto [kernel, entry] : zip(unit.kernels, device.entries)) {
    check_root(*entry, "kernel '" + kernel.description.name + "'");
  }
  llvm::erase_if(device.exports, [&](Function* exported) {
    if (!is_optional(*exported)) check_root(*exported, "a SYCL_EXTERNAL function");
    if (!is_optional(*exported) || !settle_faults(*exported)) return false;
    exported->setLinkage(GlobalValue::InternalLinkage);
    return true;
  });
  return !reporter.has_reported();
}

void extract(Module& host, unit_contents& unit) {
  device_module device = unit.device_pass ? unpack_device_pass(host, unit) : copy_device_code(host, unit);
  if ((unit.kernels.empty() && unit.exports.empty()) || !check(unit, device)) return;
  number_functions(device);
  drop_unreached(device, host);
  drop_borrowed_locations(*device.code);
  embed_image(host, unit, device, make_image(unit, device));
}

struct extract_kernels : PassInfoMixin<extract_kernels> {
  static bool isRequired() { return true; }

  static PreservedAnalyses run(Module& host, ModuleAnalysisManager& /*analyses*/) {
    unit_contents unit = take_annotations(host);
    const bool has_device_code = !unit.kernels.empty() || !unit.exports.empty() || unit.device_pass;
    if (has_device_code) extract(host, unit);
    // Even at -O0, so that the host never spends time on kernels, and need not link what only they use.
    if (fold_is_device_on_host(host) || has_device_code) drop_dead_globals(host);
    if (has_device_code) drop_inline_ptx(host);
    define_builtins_for_host(host);
    drop_borrowed_locations(host);
    return PreservedAnalyses::none();
  }
};

}  // namespace
}  // namespace spoke::plugin

extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "spoke", SPOKE_VERSION, [](PassBuilder& builder) {
            builder.registerPipelineStartEPCallback([](ModulePassManager& passes, OptimizationLevel) {
              passes.addPass(spoke::plugin::extract_kernels());
            });
          }};
}
