// A tool that prints each event on a line. It shares no header with Spoke, so that it checks the ABI.
#include <inttypes.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
  char name[64];
} space;

typedef struct {
  void (*fence)(uint32_t);
  void (*padding[31])(void);
} actions;

static actions runtime;
static atomic_int open_kernels;
/// Handles are wider than 32 bits, to show that they come back whole.
static const uint64_t kernel_handle = UINT64_C(1) << 40;
static const uint64_t fence_handle = UINT64_C(1) << 41;

static void begin_kernel(const char* kind, const char* label, uint32_t id, uint64_t* handle) {
  if (getenv("TOOL_FENCES_ITSELF")) runtime.fence(id);
  printf("%s %08x %s%s\n", kind, id, label, open_kernels++ > 0 ? " OVERLAPS" : "");
  *handle = kernel_handle;
}

static void end_kernel(const char* kind, uint64_t handle) {
  --open_kernels;
  printf("end %s%s\n", kind, handle == kernel_handle ? "" : " WRONG HANDLE");
}

void kokkosp_init_library(int sequence, uint64_t version, uint32_t count, void* devices) {
  printf("init %d %" PRIu64 " %u %d\n", sequence, version, count, devices != NULL);
}

void kokkosp_request_tool_settings(uint32_t count, bool* requires_global_fencing) {
  printf("settings %u %d\n", count, *requires_global_fencing);
  *requires_global_fencing = getenv("TOOL_NEEDS_FENCES") != NULL;
}

void kokkosp_provide_tool_programming_interface(uint32_t count, actions provided) {
  printf("interface %u\n", count);
  runtime = provided;
}

void kokkosp_parse_args(int count, char** arguments) {
  printf("arguments");
  for (int i = 0; i < count; ++i) printf(" [%s]", arguments[i]);
  printf("\n");
}

void kokkosp_finalize_library(void) { puts("finalize"); }

void kokkosp_begin_parallel_for(const char* label, uint32_t id, uint64_t* handle) {
  begin_kernel("for", label, id, handle);
}
void kokkosp_end_parallel_for(uint64_t handle) { end_kernel("for", handle); }

void kokkosp_begin_parallel_reduce(const char* label, uint32_t id, uint64_t* handle) {
  begin_kernel("reduce", label, id, handle);
}
void kokkosp_end_parallel_reduce(uint64_t handle) { end_kernel("reduce", handle); }

void kokkosp_begin_fence(const char* label, uint32_t id, uint64_t* handle) {
  printf("fence %08x %s\n", id, label);
  *handle = fence_handle;
}
void kokkosp_end_fence(uint64_t handle) { puts(handle == fence_handle ? "end fence" : "WRONG HANDLE"); }

void kokkosp_begin_deep_copy(space to_space, const char* to_label, const void* to, space from_space,
                             const char* from_label, const void* from, uint64_t bytes) {
  printf("copy %" PRIu64 " %s:%s <- %s:%s%s\n", bytes, to_space.name, to_label, from_space.name, from_label,
         to && from ? "" : " NULL");
}
void kokkosp_end_deep_copy(void) { puts("end copy"); }

void kokkosp_allocate_data(space where, const char* label, const void* address, uint64_t bytes) {
  printf("allocate %" PRIu64 " %s:%s%s\n", bytes, where.name, label, address ? "" : " NULL");
}
void kokkosp_deallocate_data(space where, const char* label, const void* address, uint64_t bytes) {
  printf("deallocate %" PRIu64 " %s:%s%s\n", bytes, where.name, label, address ? "" : " NULL");
}

void kokkosp_push_profile_region(const char* label) { printf("region %s\n", label); }
void kokkosp_pop_profile_region(void) { puts("end region"); }
