#pragma once

namespace spoke::cli {

/// `spoke devices`. Lists everything before it throws for a SPOKE_DEVICE that names no device.
void list_devices();

}  // namespace spoke::cli
