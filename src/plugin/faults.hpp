// Finds what a device cannot run, and tells the user where it is, how the kernel gets there and what to do.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/ADT/StringSet.h>

#include <optional>
#include <string>

namespace llvm {
class DISubprogram;
class Function;
class Module;
}  // namespace llvm

namespace spoke::plugin {

/// The first thing that `root` reaches and no device can do, as the end of "a kernel cannot". Before it
/// decides, it simplifies the code, in which much only looks wrong, and removes what recursion and calls
/// through pointers it can: those are slow, and SPIR-V has neither.
std::optional<std::string> settle_faults(llvm::Function& root);

class fault_reporter {
public:
  /// Must be made before anything in `device` is inlined.
  explicit fault_reporter(const llvm::Module& device);

  /// Gives one compile error for each of the user's lines that leads from `root` to a fault, unless an
  /// earlier root led there too. `title` says what `root` is.
  void report(const llvm::Function& root, const std::string& title);

  bool has_reported() const { return !reported_lines_.empty(); }

private:
  /// Location tracking alone records no qualified names.
  llvm::DenseMap<const llvm::DISubprogram*, llvm::StringRef> symbols_;
  llvm::StringSet<> reported_lines_;
};

}  // namespace spoke::plugin
