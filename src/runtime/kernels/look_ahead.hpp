// Compiles, on idle cores, the kernels that a program is likely to launch next.
//
// A kernel that is not in the cache suggests that those after it in its file are not either, and that they
// will be launched in the same way. Each guess that proves right earns more, so a program that uses few of
// its kernels pays for few.
#pragma once

#include "format/link.hpp"

#include <optional>

namespace spoke {

class compilation;
class device;

/// Call it when a launch first needs a variant. Any thread may.
void look_ahead(const format::linked_kernel& needed, device& target, const format::variant& promises,
                bool was_cached);

/// For a program's first run on a GPU: starts on its first kernels, while the driver opens the device. Their
/// work-group sizes are not known yet, so they are compiled for any.
void look_ahead_from_start(device& target);

/// The variant that was started in that way, if it can serve a launch that needs `promises`.
std::optional<format::variant> stand_in_for(const format::linked_kernel& needed, device& target,
                                            const format::variant& promises);

/// In time for the next run, if the exit's wait allows.
void compile_for_next_run(const compilation& wanted, device& target);

}  // namespace spoke
