#include "codegen/ptx/early_start.hpp"

namespace spoke::codegen::ptx {

bool can_start_early(const llvm::TargetMachine& machine, llvm::StringRef ptx) {
  unsigned architecture = 0;
  machine.getTargetCPU().drop_front(sizeof "sm_" - 1).getAsInteger(10, architecture);
  // A read-only load promises that its data is fixed from the kernel's start, so ptxas may move it anywhere.
  return architecture >= 90 && !ptx.contains("ld.global.nc");
}

std::string wait_for_earlier_kernel(std::string ptx) {
  constexpr std::string_view entry = "\n.visible .entry ";
  constexpr std::string_view body = "\n{\n";
  for (std::size_t at = ptx.find(entry); at != std::string::npos; at = ptx.find(entry, at + 1))
    ptx.replace(ptx.find(body, at), body.size(), "\n{\n\tgriddepcontrol.wait;\n");
  return ptx;
}

}  // namespace spoke::codegen::ptx
