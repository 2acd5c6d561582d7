// Takes the place of host_lines.cpp in a build that has no libbacktrace.
#include "backends/check/call_stack.hpp"

std::string spoke::backend::check::call_stack::user_location() const { return ""; }
