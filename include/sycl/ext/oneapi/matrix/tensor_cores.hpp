// The PTX instructions that matrices_in_tiles is written on. Every lane of a warp must make the same call.
#pragma once

#include <sycl/ext/oneapi/device_architecture.hpp>
#include <sycl/ext/oneapi/matrix/types.hpp>

// On Arm, Clang takes the operands for the host's.
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wasm-operand-widths"

namespace sycl::detail {

struct tensor_cores {
  /// The code generator folds these two.
  static bool are_present() {
    return is_at_least(architecture::nvidia_gpu_sm_80) && __spoke_sub_group_width() == 32;
  }
  /// Older GPUs can, but their drivers may not know the instruction.
  static bool can_turn() { return is_at_least(architecture::nvidia_gpu_sm_89); }

  /// Transposes a tile of 16-bit elements.
  static std::uint32_t turn(std::uint32_t tile) {
    asm("movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;" : "+r"(tile));
    return tile;
  }

  // NOLINTBEGIN(bugprone-branch-clone): it does not read the instructions
  /// Lanes 8 i to 8 i + 7 point to the lines of tile i, in local memory.
  template <unsigned Count>
  static void load_tiles(std::uint32_t (&tiles)[Count], const void* line, bool turns) {
#define SPOKE_LOAD_TILES(how)                                                       \
  if constexpr (Count == 2)                                                         \
    asm volatile("ldmatrix.sync.aligned.m8n8.x2" how ".b16 {%0, %1}, [%2];"         \
                 : "=r"(tiles[0]), "=r"(tiles[1])                                   \
                 : "r"(line)                                                        \
                 : "memory");                                                       \
  else                                                                              \
    asm volatile("ldmatrix.sync.aligned.m8n8.x4" how ".b16 {%0, %1, %2, %3}, [%4];" \
                 : "=r"(tiles[0]), "=r"(tiles[1]), "=r"(tiles[2]), "=r"(tiles[3])   \
                 : "r"(line)                                                        \
                 : "memory")
    if (turns) {
      SPOKE_LOAD_TILES(".trans");
    } else {
      SPOKE_LOAD_TILES("");
    }
#undef SPOKE_LOAD_TILES
  }

  template <typename A, typename B, typename Sum, typename Word>
  static void multiply_add(Sum* c, const Word* a, const Word* b) {
#define SPOKE_FLOATS(shape, type)                                            \
  asm("mma.sync.aligned." shape ".row.col.f32." type "." type                \
      ".f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
      : "+r"(c[0]), "+r"(c[1]), "+r"(c[2]), "+r"(c[3])                       \
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]))
#define SPOKE_BYTES(types)                                       \
  asm("mma.sync.aligned.m16n8k16.row.col.s32." types             \
      ".s32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};" \
      : "+r"(c[0]), "+r"(c[1]), "+r"(c[2]), "+r"(c[3])           \
      : "r"(a[0]), "r"(a[1]), "r"(b[0]))
    if constexpr (std::is_same_v<Sum, double>) {
      asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
          : "+r"(c[0]), "+r"(c[1])
          : "r"(a[0]), "r"(b[0]));
    } else if constexpr (std::is_same_v<Sum, half>) {
      std::uint32_t pairs[2];
      __builtin_memcpy(pairs, c, sizeof(pairs));
      asm("mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%0, %1}, {%2, %3, %4, %5}, {%6, %7}, {%0, %1};"
          : "+r"(pairs[0]), "+r"(pairs[1])
          : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
      __builtin_memcpy(static_cast<void*>(c), pairs, sizeof(pairs));
    } else if constexpr (std::is_same_v<A, half>) {
      SPOKE_FLOATS("m16n8k16", "f16");
    } else if constexpr (std::is_same_v<A, ext::oneapi::bfloat16>) {
      SPOKE_FLOATS("m16n8k16", "bf16");
    } else if constexpr (std::is_same_v<Sum, float>) {
      SPOKE_FLOATS("m16n8k8", "tf32");
    } else if constexpr (std::is_signed_v<A> && std::is_signed_v<B>) {
      SPOKE_BYTES("s8.s8");
    } else if constexpr (std::is_signed_v<A>) {
      SPOKE_BYTES("s8.u8");
    } else if constexpr (std::is_signed_v<B>) {
      SPOKE_BYTES("u8.s8");
    } else {
      SPOKE_BYTES("u8.u8");
    }
#undef SPOKE_BYTES
#undef SPOKE_FLOATS
  }
  // NOLINTEND(bugprone-branch-clone)

private:
  static bool is_at_least(architecture oldest) {
    return compares_with(oldest) && static_cast<architecture>(__spoke_architecture()) >= oldest;
  }
};

}  // namespace sycl::detail

#pragma clang diagnostic pop
