// The loader drops a driver that lacks any table of calls, so the test driver has these, and leaves them
// empty.
#include <level_zero/ze_api.h>

#define EMPTY_TABLE(prefix, Name)                                                    \
  extern "C" ze_result_t prefix##Get##Name##ProcAddrTable(ze_api_version_t, void*) { \
    return ZE_RESULT_SUCCESS;                                                        \
  }

// clang-format off
EMPTY_TABLE(ze, CommandQueue) EMPTY_TABLE(ze, Fence) EMPTY_TABLE(ze, Image) EMPTY_TABLE(ze, PhysicalMem)
EMPTY_TABLE(ze, Sampler) EMPTY_TABLE(ze, VirtualMem)

EMPTY_TABLE(zet, CommandList) EMPTY_TABLE(zet, Context) EMPTY_TABLE(zet, Debug) EMPTY_TABLE(zet, Device)
EMPTY_TABLE(zet, Kernel) EMPTY_TABLE(zet, Metric) EMPTY_TABLE(zet, MetricGroup) EMPTY_TABLE(zet, MetricQuery)
EMPTY_TABLE(zet, MetricQueryPool) EMPTY_TABLE(zet, MetricStreamer) EMPTY_TABLE(zet, Module)
EMPTY_TABLE(zet, TracerExp)

EMPTY_TABLE(zes, Device) EMPTY_TABLE(zes, Diagnostics) EMPTY_TABLE(zes, Driver) EMPTY_TABLE(zes, Engine)
EMPTY_TABLE(zes, FabricPort) EMPTY_TABLE(zes, Fan) EMPTY_TABLE(zes, Firmware) EMPTY_TABLE(zes, Frequency)
EMPTY_TABLE(zes, Led) EMPTY_TABLE(zes, Memory) EMPTY_TABLE(zes, PerformanceFactor) EMPTY_TABLE(zes, Power)
EMPTY_TABLE(zes, Psu) EMPTY_TABLE(zes, Ras) EMPTY_TABLE(zes, Scheduler) EMPTY_TABLE(zes, Standby)
EMPTY_TABLE(zes, Temperature)
    // clang-format on
