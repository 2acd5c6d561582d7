#pragma once

#include "format/job.hpp"

#include <filesystem>
#include <string>

namespace spoke {

/// Runs `program`, which is spoke-codegen, on an encoded job and returns the sealed binary. Throws
/// errc::build if it is missing, fails, crashes or is killed.
std::string run_codegen(const std::filesystem::path& program, std::string_view job,
                        const std::string& kernel_name);

}  // namespace spoke
