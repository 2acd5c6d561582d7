// An OpenCL driver for tests, whose devices claim to be of every version. It runs nothing: it writes the
// SPIR-V that it is given to module.spv, and refuses to build it. It says when it is loaded.
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include <CL/cl_icd.h>

#include <cstdio>
#include <cstring>
#include <fstream>
#include <string_view>

namespace {

const cl_icd_dispatch* dispatch();

/// The loader expects every object to start so.
struct object {
  const cl_icd_dispatch* calls = dispatch();
};

struct device : object {
  const char* name;
  const char* version;
  const char* languages;
  cl_device_type type;
  cl_uint compute_units;
  cl_device_svm_capabilities svm;
  cl_device_atomic_capabilities atomics;
  cl_device_atomic_capabilities fences;
};

constexpr cl_bitfield fine = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER;
constexpr cl_bitfield relaxed = CL_DEVICE_ATOMIC_ORDER_RELAXED;
constexpr cl_bitfield acq_rel = relaxed | CL_DEVICE_ATOMIC_ORDER_ACQ_REL;
constexpr cl_bitfield seq_cst = acq_rel | CL_DEVICE_ATOMIC_ORDER_SEQ_CST;
constexpr cl_bitfield group = CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP;
constexpr cl_bitfield whole_device = group | CL_DEVICE_ATOMIC_SCOPE_DEVICE;
constexpr cl_bitfield everywhere = whole_device | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES;
constexpr cl_device_type accelerator = CL_DEVICE_TYPE_ACCELERATOR;

// The first two answer questions that their versions lack, with bits that would mislead.
object platform;
device devices[] = {
    {{},
     "one",
     "OpenCL 1.2 test",
     "SPIR-V_1.0",
     accelerator,
     1,
     0,
     seq_cst | everywhere,
     seq_cst | everywhere},
    {{}, "two", "OpenCL 2.1 test", "SPIR-V_1.0 SPIR-V_1.2", CL_DEVICE_TYPE_GPU, 1, fine, relaxed, relaxed},
    {{},
     "no SPIR-V",
     "OpenCL 3.0 test",
     "",
     CL_DEVICE_TYPE_GPU,
     99,
     fine,
     acq_rel | whole_device,
     acq_rel | group},
    {{}, "three, least", "OpenCL 3.0 test", "SPIR-V_1.1", accelerator, 1, fine, relaxed | group, relaxed},
    {{},
     "three, ordered",
     "OpenCL 3.0 test",
     "SPIR-V_1.3",
     CL_DEVICE_TYPE_GPU,
     8,
     fine,
     seq_cst | whole_device | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM,
     acq_rel | everywhere},
    {{},
     "three, wide",
     "OpenCL 3.0 test",
     "SPIR-V_1.6",
     accelerator,
     1,
     fine,
     acq_rel | everywhere | 1 << 20,
     seq_cst | whole_device},
    {{},
     "coarse memory",
     "OpenCL 2.1 test",
     "SPIR-V_1.0",
     accelerator,
     1,
     CL_DEVICE_SVM_COARSE_GRAIN_BUFFER,
     0,
     0},
};

struct answer {
  std::size_t room;
  void* place;
  std::size_t* size;

  cl_int bytes(const void* value, std::size_t count) const {
    if (place && room < count) return CL_INVALID_VALUE;
    if (place) std::memcpy(place, value, count);
    if (size) *size = count;
    return CL_SUCCESS;
  }
  template <typename T>
  cl_int with(const T& value) const {
    return bytes(static_cast<const void*>(&value), sizeof(T[1]));
  }
  cl_int text(const char* value) const { return bytes(value, std::strlen(value) + 1); }
};

cl_int platform_info(cl_platform_id, cl_platform_info question, std::size_t room, void* place,
                     std::size_t* size) {
  const answer reply{room, place, size};
  if (question == CL_PLATFORM_EXTENSIONS) return reply.text("cl_khr_icd");
  return reply.text(question == CL_PLATFORM_VERSION ? "OpenCL 3.0 test" : "Test platform");
}

cl_int device_info(cl_device_id handle, cl_device_info question, std::size_t room, void* place,
                   std::size_t* size) {
  const device& asked = *reinterpret_cast<device*>(handle);
  const answer reply{room, place, size};
  const bool has_usm = asked.svm == 0;
  switch (question) {
    case CL_DEVICE_NAME: return reply.text(asked.name);
    case CL_DEVICE_VERSION: return reply.text(asked.version);
    case CL_DEVICE_IL_VERSION: return reply.text(asked.languages);
    case CL_DEVICE_EXTENSIONS:
      return reply.text(has_usm ? "cl_khr_il_program cl_intel_unified_shared_memory" : "");
    case CL_DEVICE_PLATFORM: return reply.with(&platform);
    case CL_DEVICE_TYPE: return reply.with(asked.type);
    case CL_DEVICE_MAX_COMPUTE_UNITS: return reply.with(asked.compute_units);
    case CL_DEVICE_SVM_CAPABILITIES: return reply.with(asked.svm);
    case CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES: return reply.with(asked.atomics);
    case CL_DEVICE_ATOMIC_FENCE_CAPABILITIES: return reply.with(asked.fences);
    case CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL: return reply.with<cl_bitfield>(has_usm);
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE: return reply.with<cl_bool>(CL_TRUE);
    case CL_DEVICE_ADDRESS_BITS:
    case CL_DEVICE_MAX_CLOCK_FREQUENCY: return reply.with<cl_uint>(64);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES: return reply.with<std::size_t[3]>({256, 256, 64});
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return reply.with<std::size_t>(256);
    case CL_DEVICE_MAX_PARAMETER_SIZE:
    case CL_DEVICE_LOCAL_MEM_SIZE: return reply.with<std::size_t>(1024);
    default: return CL_INVALID_VALUE;
  }
}

cl_int device_ids(cl_platform_id, cl_device_type type, cl_uint room, cl_device_id* places, cl_uint* count) {
  cl_uint found = 0;
  for (device& candidate : devices) {
    if (!(candidate.type & type)) continue;
    if (places && found < room) places[found] = reinterpret_cast<cl_device_id>(&candidate);
    ++found;
  }
  if (count) *count = found;
  return found == 0 ? CL_DEVICE_NOT_FOUND : CL_SUCCESS;
}

/// Objects have no state, so one stands for all.
template <typename Handle>
Handle made(cl_int* status) {
  if (status) *status = CL_SUCCESS;
  return reinterpret_cast<Handle>(&platform);
}

cl_icd_dispatch make_dispatch() {
  cl_icd_dispatch calls{};
  calls.clGetPlatformInfo = platform_info;
  calls.clGetDeviceIDs = device_ids;
  calls.clGetDeviceInfo = device_info;
  calls.clGetExtensionFunctionAddressForPlatform = [](auto...) -> void* { return nullptr; };
  calls.clCreateContext = [](auto, auto, auto, auto, auto, cl_int* status) {
    return made<cl_context>(status);
  };
  calls.clCreateCommandQueue = [](auto, auto, auto, cl_int* status) {
    return made<cl_command_queue>(status);
  };
  calls.clGetCommandQueueInfo = [](auto...) { return CL_INVALID_VALUE; };
  calls.clEnqueueMarkerWithWaitList = [](auto, auto, auto, cl_event* event) {
    *event = made<cl_event>(nullptr);
    return CL_SUCCESS;
  };
  calls.clGetEventInfo = [](auto, auto, auto... reply) { return answer{reply...}.with(CL_COMPLETE); };
  calls.clFlush = calls.clReleaseCommandQueue = [](auto) { return CL_SUCCESS; };
  calls.clReleaseEvent = [](auto) { return CL_SUCCESS; };
  calls.clCreateProgramWithIL = [](auto, const void* code, std::size_t bytes, cl_int* status) {
    std::ofstream("module.spv").write(static_cast<const char*>(code), bytes);
    return made<cl_program>(status);
  };
  calls.clBuildProgram = [](auto...) { return CL_BUILD_PROGRAM_FAILURE; };
  calls.clGetProgramBuildInfo = [](auto, auto, auto, auto... reply) {
    return answer{reply...}.text("the test driver builds nothing");
  };
  calls.clReleaseProgram = [](auto) { return CL_SUCCESS; };
  return calls;
}

const cl_icd_dispatch* dispatch() {
  static const cl_icd_dispatch calls = make_dispatch();
  return &calls;
}

cl_int platform_ids(cl_uint room, cl_platform_id* places, cl_uint* count) {
  if (places && room > 0) places[0] = made<cl_platform_id>(nullptr);
  if (count) *count = 1;
  return CL_SUCCESS;
}

[[gnu::constructor]] void announce() { std::fputs("The test ICD is loaded.\n", stderr); }

}  // namespace

void* clGetExtensionFunctionAddress(const char* name) {
  if (std::string_view(name) == "clIcdGetPlatformIDsKHR") return reinterpret_cast<void*>(platform_ids);
  return std::string_view(name) == "clGetPlatformInfo" ? reinterpret_cast<void*>(platform_info) : nullptr;
}
