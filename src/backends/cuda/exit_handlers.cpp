#include "backends/cuda/exit_handlers.hpp"

#include "support/environment.hpp"
#include "support/immortal.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <mutex>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace spoke::backend::cuda {
namespace {

struct postponed {
  std::mutex mutex;
  std::vector<std::pair<void (*)(void*), void*>> handlers;
};

int postpone(void (*handler)(void*), void* argument, void* /*library*/) {
  auto& all = immortal<postponed>();
  const std::lock_guard lock(all.mutex);
  all.handlers.emplace_back(handler, argument);
  return 0;
}

/// After the library's other destructors, one of which may still need the driver.
[[gnu::destructor(101)]] void run_postponed() {
  auto& all = immortal<postponed>();
  std::unique_lock lock(all.mutex);
  const auto handlers = std::exchange(all.handlers, {});
  lock.unlock();
  for (auto last = handlers.rbegin(); last != handlers.rend(); ++last) last->first(last->second);
}

/// Something else, such as MPI, may start the driver before Spoke is first used. And the driver's compiler
/// registers some handlers while it is being loaded, too soon to postpone them, so it is loaded before the
/// program's static objects are made.
[[gnu::constructor]] void load_driver_early() {
  const std::string device = environment::words("SPOKE_DEVICE").value_or("cuda");
  const int only_if_loaded = device.starts_with("cuda") || device.starts_with("gpu") ? 0 : RTLD_NOLOAD;
  for (const char* name : {"libcuda.so.1", "libnvidia-ptxjitcompiler.so.1"}) {
    if (void* const library = dlopen(name, RTLD_LAZY | RTLD_LOCAL | only_if_loaded))
      postpone_exit_handlers(library);
  }
  // Their absence must not be left for the program's own next call.
  dlerror();
}

/// 0 if the library has no such entry. The dynamic linker has already made addresses absolute.
std::uintptr_t dynamic_entry(const link_map& library, Elf64_Sxword tag) {
  for (const Elf64_Dyn* entry = library.l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == tag) return entry->d_un.d_val;
  }
  return 0;
}

/// Where the library keeps the address of a function that it imports, or 0.
std::uintptr_t import_slot(const link_map& library, std::string_view function) {
  const auto* symbols = reinterpret_cast<const Elf64_Sym*>(dynamic_entry(library, DT_SYMTAB));
  const auto* names = reinterpret_cast<const char*>(dynamic_entry(library, DT_STRTAB));
  for (const auto& [start, size] : {std::pair(DT_JMPREL, DT_PLTRELSZ), std::pair(DT_RELA, DT_RELASZ)}) {
    const std::span relocations(reinterpret_cast<const Elf64_Rela*>(dynamic_entry(library, start)),
                                dynamic_entry(library, size) / sizeof(Elf64_Rela));
    for (const Elf64_Rela& relocation : relocations) {
      if (names + symbols[ELF64_R_SYM(relocation.r_info)].st_name == function) {
        return library.l_addr + relocation.r_offset;
      }
    }
  }
  return 0;
}

}  // namespace

void postpone_exit_handlers(void* library) {
  link_map* map = nullptr;
  if (dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&map)) != 0) return;
  const std::uintptr_t slot = import_slot(*map, "__cxa_atexit");
  const std::uintptr_t page_bytes = sysconf(_SC_PAGESIZE);
  if (slot != 0 && mprotect(reinterpret_cast<void*>(slot / page_bytes * page_bytes), page_bytes,
                            PROT_READ | PROT_WRITE) == 0) {
    *reinterpret_cast<decltype(&postpone)*>(slot) = postpone;
  }
}

}  // namespace spoke::backend::cuda
