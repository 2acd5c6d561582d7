// The tool's side of a kernel or a copy, for commands whose profile is recorded separately.
#pragma once

#include <spoke/tools.hpp>

#include <string>

namespace spoke::tools {

std::uint64_t announce_kernel(pattern kind, const char* label, std::uint32_t id);
void conclude_kernel(pattern kind, std::uint64_t handle);
void announce_copy(const place& to, const place& from, std::uint64_t bytes);
void conclude_copy();

/// What the profile calls a copy.
std::string copy_label(const place& to, const place& from);

void note_allocation(const place& where, std::uint64_t bytes, std::uint32_t id);
/// For an allocation that gets its label later.
void note_label(const place& where);
void note_release(const place& where, std::uint64_t bytes, std::uint32_t id);

}  // namespace spoke::tools
