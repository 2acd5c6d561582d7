#include "support/installation.hpp"

#include "support/immortal.hpp"

#include <dlfcn.h>
#include <link.h>

namespace spoke {
namespace {

struct installation {
  std::filesystem::path folder;

  installation() {
    Dl_info info{};
    link_map* module = nullptr;
    dladdr1(reinterpret_cast<void*>(&private_folder), &info, reinterpret_cast<void**>(&module),
            RTLD_DL_LINKMAP);
    // The `spoke` command has the runtime linked in, and a main program's entry has no name.
    const char* const file = *module->l_name ? module->l_name : "/proc/self/exe";
    folder = std::filesystem::canonical(file).parent_path().parent_path() / "lib" / "spoke";
  }
};

// The loader may hold a relative name, so it is resolved before the program can change directory.
[[gnu::constructor]] void find_installation() { private_folder(); }

}  // namespace

const std::filesystem::path& private_folder() { return immortal<installation>().folder; }

}  // namespace spoke
