#pragma once

/// Marks what the runtime library exports.
#define SPOKE_API __attribute__((visibility("default")))
