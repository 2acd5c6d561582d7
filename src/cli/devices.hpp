#pragma once

namespace spoke {
class device;
}

namespace spoke::cli {

void describe_device(const device& d);

/// `spoke devices`. Lists everything before it throws for a SPOKE_DEVICE that names no device.
void list_devices();

}  // namespace spoke::cli
