// Runs one launch on the reference executor, and answers its kernel's hooks.
#pragma once

#include "backends/check/session.hpp"

#include <span>
#include <vector>

namespace spoke::backend::check {

struct local_sizes {
  std::vector<std::size_t> accessors;
  std::size_t scratch;
};

/// The session is locked.
void run_checked(session& state, const activity& running, std::span<const std::byte> closure,
                 const local_sizes& local);

}  // namespace spoke::backend::check
