// The builtin interface: all that a kernel can ask of a device. Each codegen target lowers these calls;
// reductions, scans and group algorithms are written once above them.
//
// Besides these, a kernel may call printf, assert, abort, the mem* functions and the C maths library
// (float and double), and use Clang's ordinary builtins, atomic ones included.
//
// An `axis` is 0, 1 or 2, and 0 varies fastest. Unused axes have size 1. Arguments marked "constant" must
// be compile-time constants once the kernel is inlined.
#pragma once

#include <spoke/api.hpp>

#include <cstddef>
#include <cstdint>

/// Places a static variable in local memory, one per work-group. It must need no initialisation.
#define SPOKE_LOCAL [[clang::annotate("spoke.local")]]

/// Makes a function callable from kernels in other translation units.
#define SPOKE_EXTERNAL __attribute__((annotate("spoke.external")))

namespace spoke {

/// The values match sycl::memory_order.
enum class order : int { relaxed, acquire, release, acq_rel, seq_cst };

/// The values match sycl::memory_scope.
enum class scope : int { work_item, sub_group, work_group, device, system };

/// Operands are passed as their bits. `load` ignores its operand; `store` returns nothing meaningful.
enum class atomic_op : int {
  load,
  store,
  exchange,
  add,
  bit_and,
  bit_or,
  bit_xor,
  signed_min,
  signed_max,
  unsigned_min,
  unsigned_max,
  float_add,
  float_min,
  float_max,
};

enum class address_space : int { global, local, work_item };

/// Functions that may trade accuracy for speed, as sycl::native does.
enum class native_op : int { sin, cos, tan, exp, exp2, exp10, log, log2, log10, sqrt, rsqrt, recip };

/// A bit for each lane of a sub-group.
using lane_mask = std::uint64_t;

}  // namespace spoke

extern "C" {

/// True in a kernel and false on the host. It is folded before the plugin decides what a kernel reaches, so
/// a branch that tests this call directly may hold host-only code. No other builtin works on the host.
SPOKE_API bool __spoke_is_device() noexcept;

// Position, in every kind of kernel.
std::size_t __spoke_global_id(unsigned axis) noexcept;
std::size_t __spoke_global_size(unsigned axis) noexcept;

// Position, in nd_range kernels only.
std::size_t __spoke_local_id(unsigned axis) noexcept;
std::size_t __spoke_local_size(unsigned axis) noexcept;
std::size_t __spoke_group_id(unsigned axis) noexcept;
std::size_t __spoke_group_count(unsigned axis) noexcept;

// A sub-group is `width` work-items with consecutive linear local ids; the last of a group may be partial.
// The width is a constant power of two, at most 32.
unsigned __spoke_sub_group_width() noexcept;
unsigned __spoke_sub_group_id() noexcept;
unsigned __spoke_sub_group_lane() noexcept;

/// Waits for the whole work-group or sub-group, and orders memory (acquire and release) at `fence_scope`.
void __spoke_group_barrier(spoke::scope fence_scope) noexcept;
void __spoke_sub_group_barrier(spoke::scope fence_scope) noexcept;
void __spoke_fence(spoke::order, spoke::scope) noexcept;

// Every work-item of the sub-group must make the same call. Reading a lane that does not exist gives an
// unspecified value, and is not an error. Bit `i` of a ballot is lane i's vote, or 0 if there is no lane i.
std::uint32_t __spoke_shuffle32(std::uint32_t value, unsigned from_lane) noexcept;
std::uint64_t __spoke_shuffle64(std::uint64_t value, unsigned from_lane) noexcept;
spoke::lane_mask __spoke_ballot64(bool vote) noexcept;

// The same for a segment: the lanes whose bits are set in `members`, which alone make the call. Only CUDA and
// the CPU's vector code let a sub-group's segments diverge; elsewhere these are the sub-group's own calls.
// For a shuffle, the constant 0 stands for whichever lanes have come to the call.
std::uint32_t __spoke_segment_shuffle(std::uint32_t value, unsigned from_lane,
                                      spoke::lane_mask members) noexcept;
void __spoke_segment_barrier(spoke::lane_mask members) noexcept;

// Each returns the previous value. The operation is constant; an order or scope that is not means the
// strongest. A compare-exchange is strong, and has succeeded if it returns `expected`.
std::uint32_t __spoke_atomic32(spoke::atomic_op, void* address, std::uint32_t operand, spoke::order,
                               spoke::scope) noexcept;
std::uint64_t __spoke_atomic64(spoke::atomic_op, void* address, std::uint64_t operand, spoke::order,
                               spoke::scope) noexcept;
std::uint32_t __spoke_compare_exchange32(void* address, std::uint32_t expected, std::uint32_t desired,
                                         spoke::order, spoke::scope) noexcept;
std::uint64_t __spoke_compare_exchange64(void* address, std::uint64_t expected, std::uint64_t desired,
                                         spoke::order, spoke::scope) noexcept;

/// The work-group's local memory that was sized at launch, aligned to spoke::local_memory_alignment. Local
/// accessors hold offsets into it, so every pointer in a closure points to global memory.
void* __spoke_dynamic_local() noexcept;

/// The work-group's scratch memory, which follows the local accessors.
void* __spoke_scratch() noexcept;

/// Global memory that belongs to this launch alone, aligned to 256 bytes: see launch_shape::workspace_bytes.
void* __spoke_workspace() noexcept;

spoke::address_space __spoke_address_space(const volatile void* pointer) noexcept;

/// Returns `element`: see <spoke/subscript.hpp>. Only the checking device looks at the rest.
void* __spoke_subscript(const volatile void* element, unsigned dimension, std::size_t index,
                        std::size_t extent) noexcept;

// The next six are lowered before any target sees them.

/// A value of sycl::ext::oneapi::experimental::architecture: that for which the code was generated.
int __spoke_architecture() noexcept;
/// A variable in local memory that belongs to this call alone. The arguments must be literal.
void* __spoke_group_variable(std::size_t bytes, std::size_t alignment) noexcept;

/// Makes an nd_range kernel hierarchical: its code runs once for each work-group, and its variables are
/// shared, except between the two markers of an item scope and for a variable that is kept private.
void __spoke_group_scope() noexcept;
void __spoke_item_scope_begin() noexcept;
void __spoke_item_scope_end() noexcept;
void __spoke_keep_private(void* variable) noexcept;

// Maths that the C library lacks. `op` is constant.
float __spoke_native(spoke::native_op op, float x) noexcept;
float __spoke_rsqrtf(float x) noexcept;
double __spoke_rsqrt(double x) noexcept;
float __spoke_sinpif(float x) noexcept;
double __spoke_sinpi(double x) noexcept;
float __spoke_cospif(float x) noexcept;
double __spoke_cospi(double x) noexcept;
}
