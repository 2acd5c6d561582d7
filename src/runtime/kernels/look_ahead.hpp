// Compiles, on idle cores, the kernels that a program is likely to launch next.
//
// A kernel that is not in the cache suggests that those after it in its file are not either, and that they
// will be launched in the same way. Each guess that proves right earns more, so a program that uses few of
// its kernels pays for few.
#pragma once

#include "format/link.hpp"

namespace spoke {

class device;

/// Call it when a launch first needs a variant. Any thread may.
void look_ahead(const format::linked_kernel& needed, device& target, const format::variant& promises,
                bool was_cached);

}  // namespace spoke
