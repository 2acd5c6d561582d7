// What the plugin changes in the program's own module.
#pragma once

#include "plugin/device_module.hpp"

#include <string_view>

namespace spoke::plugin {

/// Adds the encoded image, its record and the code that registers it, and gives each kernel its slot.
void embed_image(llvm::Module& host, const unit_contents& unit, const device_module& device,
                 std::string_view image);

/// Makes `__spoke_is_device()` false. Returns whether the module used it.
bool fold_is_device_on_host(llvm::Module& host);

/// Replaces inline PTX with a call of a builtin, since the host's assembler would refuse it.
void drop_inline_ptx(llvm::Module& host);

/// Defines the builtins that host code still mentions, so that it links. Each aborts if it is called.
void define_builtins_for_host(llvm::Module& host);

}  // namespace spoke::plugin
