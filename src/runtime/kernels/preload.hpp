// Reading a kernel from the cache and loading it take as long as dozens of launches. So the cache also lists
// the variants that a program's last run asked for, and the next run does both in the background.
#pragma once

#include "backends/interface/backend.hpp"

#include <memory>
#include <optional>

namespace spoke {

class device;

// Any thread may call these. They do nothing for a device that is not a GPU.

// Only the first call of these for a device counts. Reading needs no driver, so it can fill the tenth of a
// second in which the driver opens the device. With no list to read, it looks ahead from the start.
void start_reading_ahead(device& target);
void start_preloading(device& target);

struct preloaded_code {
  format::kernel_binary compiled;
  std::unique_ptr<backend::kernel> code;
};

/// The cache's entry, if the last run listed it and it loads quickly. Only one caller gets it.
std::optional<preloaded_code> take_preloaded(device& target, const format::digest& key);

/// The entry need not be in the cache yet.
void list_for_next_run(device& target, const format::digest& key, const format::kernel_description& kernel);

/// Loading may wait for the GPU, so it must end before a kernel starts that may wait for the host.
void stop_preloading(device& target);

}  // namespace spoke
