// The code compiled ahead of time that the program and its libraries have registered.
#pragma once

#include <spoke/api.hpp>

#include "format/link.hpp"

#include <cstddef>
#include <optional>

namespace spoke {

class device;

struct ahead_of_time_variant {
  format::variant promises;
  format::kernel_binary compiled;
};

/// The best that `target` can run for a launch that keeps `promises`. Any thread may call.
std::optional<ahead_of_time_variant> find_ahead_of_time(const format::linked_kernel& kernel,
                                                        const device& target,
                                                        const format::variant& promises);

}  // namespace spoke

// Called by the constructor and destructor in src/cli/link/ahead_of_time_code.c.
extern "C" SPOKE_API void __spoke_register_code(const char* bytes, std::size_t size) noexcept;
extern "C" SPOKE_API void __spoke_unregister_code(const char* bytes) noexcept;
