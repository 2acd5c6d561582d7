#include "codegen/host/shared_object.hpp"

#include "codegen/core/builtins.hpp"
#include "codegen/core/errors.hpp"
#include "codegen/core/private_files.hpp"
#include "codegen/core/target_machine.hpp"
#include "format/launch_abi.hpp"

#include <lld/Common/Driver.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/DataExtractor.h>
#include <llvm/Support/MemoryBuffer.h>

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <vector>

LLD_HAS_DRIVER(elf)

namespace spoke::codegen::host {
namespace {

/// LLD takes and gives only files. These need no writable folder and cannot be left behind.
class memory_file {
public:
  explicit memory_file(llvm::StringRef contents = {}) : descriptor_(memfd_create("kernel", MFD_CLOEXEC)) {
    if (descriptor_ < 0) refuse(llvm::Twine("cannot make a file in memory: ") + std::strerror(errno));
    llvm::raw_fd_ostream(descriptor_, false) << contents;
  }
  memory_file(const memory_file&) = delete;
  memory_file& operator=(const memory_file&) = delete;
  ~memory_file() { close(descriptor_); }

  std::string path() const { return "/proc/self/fd/" + std::to_string(descriptor_); }

  /// Collects what `write` sends to the standard output.
  std::string capture(llvm::function_ref<void()> write) const {
    llvm::outs().flush();
    const int original = dup(STDOUT_FILENO);
    dup2(descriptor_, STDOUT_FILENO);
    write();
    llvm::outs().flush();
    dup2(original, STDOUT_FILENO);
    close(original);
    return value_or_refuse(llvm::errorOrToExpected(llvm::MemoryBuffer::getFile(path())),
                           "read the linked kernel")
        ->getBuffer()
        .str();
  }

private:
  int descriptor_;
};

/// Where the dynamic loader finds a library. Unlike `-l`, this needs no development package.
std::filesystem::path installed_library(const std::string& name) {
  void* handle = dlopen(name.c_str(), RTLD_LAZY);
  const link_map* loaded = nullptr;
  if (handle == nullptr || dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&loaded)) != 0) {
    refuse("the kernel needs " + name + ", so install it: " + dlerror());
  }
  return std::filesystem::absolute(loaded->l_name);
}

/// Most kernels call nothing, and reading the libraries would be most of their link time.
std::vector<std::string> library_arguments(llvm::StringRef object) {
  bool has_imports = false;
  bool uses_sleef = false;
  bool uses_libmvec = false;
  const auto file = llvm::cantFail(llvm::object::ObjectFile::createELFObjectFile({object, "kernel"}));
  for (const llvm::object::SymbolRef& symbol : file->symbols()) {
    if ((llvm::cantFail(symbol.getFlags()) & llvm::object::SymbolRef::SF_Undefined) == 0) continue;
    has_imports = true;
    uses_sleef |= llvm::cantFail(symbol.getName()).starts_with("Sleef_");
    uses_libmvec |= llvm::cantFail(symbol.getName()).starts_with("_ZGV");
  }
  if (!has_imports) return {};

  // The archive has the helpers for half, bfloat, 128-bit and complex arithmetic.
  std::vector<std::string> arguments = {"--as-needed", installed_library(LIBM_SO), installed_library(LIBC_SO),
                                        private_file("cpu-helpers.a")};
  if (uses_libmvec) arguments.push_back(installed_library("libmvec.so.1"));
  if (uses_sleef) {
    const std::filesystem::path sleef = installed_library(format::vector_maths_library);
    arguments.insert(arguments.end(), {sleef, "-rpath", sleef.parent_path()});
  }
  return arguments;
}

/// What a kernel printed before it gave up is often the reason, and would be lost in a redirected stdout.
void flush_before_aborting(llvm::Module& module) {
  for (llvm::CallInst* call : calls_to(module, "abort")) {
    llvm::IRBuilder<> builder(call);
    builder.CreateCall(module.getOrInsertFunction("fflush", builder.getInt32Ty(), builder.getPtrTy()),
                       llvm::ConstantPointerNull::get(builder.getPtrTy()));
  }
}

}  // namespace

std::string emit_shared_object(llvm::Module& module, llvm::TargetMachine& machine) {
  flush_before_aborting(module);
  const std::string object = emit(module, machine, llvm::CodeGenFileType::ObjectFile);
  const memory_file input(object);

  // Each segment, and each change of protection, is a system call when the kernel is loaded.
  std::vector<std::string> arguments = {"-shared",   "--no-undefined", "-Bsymbolic",       "-znow",
                                        "-znorelro", "--no-rosegment", "--hash-style=gnu", "--threads=1",
                                        "-o-",       input.path()};
  llvm::append_range(arguments, library_arguments(object));

  std::vector<const char*> command = {"ld.lld"};
  for (const std::string& word : arguments) command.push_back(word.c_str());
  // LLD writes a named output through a temporary file beside it, which a file in memory cannot have.
  return memory_file().capture([&] {
    if (lld::lldMain(command, llvm::errs(), llvm::errs(), {{lld::Gnu, &lld::elf::link}}).retCode != 0) {
      refuse("cannot link the kernel");
    }
  });
}

std::uint64_t frame_bytes_of(std::string_view shared_object) {
  const auto file = llvm::cantFail(llvm::object::ObjectFile::createELFObjectFile({shared_object, "kernel"}));
  for (const llvm::object::SectionRef& section : file->sections()) {
    if (llvm::cantFail(section.getName()) != ".stack_sizes") continue;
    const llvm::DataExtractor entries(llvm::cantFail(section.getContents()), true, 8);
    std::uint64_t bytes = 0;
    for (std::uint64_t at = 0; entries.isValidOffset(at);) {
      entries.getAddress(&at);
      bytes += entries.getULEB128(&at);
    }
    return bytes;
  }
  internal_error("a kernel's frame has no fixed size");
}

}  // namespace spoke::codegen::host
