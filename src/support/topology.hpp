// What the machine has, and how much of it the process's control group allows.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

namespace spoke {

/// Processors by Linux's numbers.
using processor_list = std::vector<unsigned>;

/// The cores in the process's cpuset, each with its hardware threads. Those that share a cache or a socket
/// are neighbours.
using topology = std::vector<processor_list>;

/// From hwloc, which takes some milliseconds. Where that is not installed, each processor counts as a core.
topology read_topology();

/// How many processors' worth of time the process may use, if that is limited. Tests give another `root`.
std::optional<double> read_quota(const std::filesystem::path& root = "/");

}  // namespace spoke
