#pragma once

#include "backends/check/tally.hpp"

#include <span>

namespace spoke::cli {

/// A SARIF 2.1.0 log. Files under the current folder get relative paths, as CI services expect.
std::string sarif_of(std::span<const backend::check::tally_entry> tally);

}  // namespace spoke::cli
