// Matrices as NVIDIA's tensor cores hold them: see "Warp Level Matrix Multiply-Accumulate Instructions" in
// the PTX manual.
//
// A line is a column of the second factor, or a row of any other matrix. A tile is part of 8 lines. Lanes
// 4 i to 4 i + 3 hold its line i, each a run of neighbouring elements. Tiles that overhang are filled with 0.
#pragma once

#include <sycl/ext/oneapi/matrix/types.hpp>

#include <spoke/collectives.hpp>

namespace sycl::detail {

template <typename Share>
struct tiling {
  using element = typename Share::element;
  static constexpr bool is_turned = Share::use == matrices::use::b;
  static constexpr unsigned run = Share::use == matrices::use::accumulator ? 2
                                  : sizeof(element) < 4                    ? 4 / sizeof(element)
                                                                           : 1;
  static constexpr unsigned run_bytes = run * sizeof(element);
  static constexpr unsigned lines = is_turned ? Share::columns : Share::rows;
  static constexpr unsigned length = is_turned ? Share::rows : Share::columns;
  static constexpr unsigned down = (lines + 7) / 8;
  static constexpr unsigned across = (length + 4 * run - 1) / (4 * run);
  static constexpr unsigned count = down * across;
  static constexpr bool is_whole = lines % 8 == 0 && length % (4 * run) == 0;
  /// The layouts in which lines are contiguous, and in which they lie side by side.
  static constexpr auto lengthwise = is_turned ? matrices::layout::col_major : matrices::layout::row_major;
  static constexpr auto crosswise = is_turned ? matrices::layout::row_major : matrices::layout::col_major;

  // Tiles are numbered in the order in which the instructions take their registers.
  static constexpr unsigned tile(unsigned y, unsigned x) { return is_turned ? y * across + x : x * down + y; }
  static constexpr unsigned first_line(unsigned tile) {
    return 8 * (is_turned ? tile / across : tile % down);
  }
  static constexpr unsigned first_place(unsigned tile) {
    return 4 * run * (is_turned ? tile % across : tile / down);
  }
  static unsigned line(unsigned tile) { return first_line(tile) + __spoke_sub_group_lane() / 4; }
  static unsigned place(unsigned tile) { return first_place(tile) + __spoke_sub_group_lane() % 4 * run; }

  template <typename Visit>
  static void each_in(unsigned tile, const Visit& visit) {
#pragma unroll
    for (unsigned i = 0; i < run; ++i) {
      const unsigned along = place(tile) + i;
      if (is_whole || (line(tile) < lines && along < length))
        visit(i, is_turned ? along : line(tile), is_turned ? line(tile) : along);
    }
  }
};

/// `Cores` has the instructions: see tensor_cores.hpp.
template <typename Cores>
struct matrices_in_tiles {
  template <typename Share>
  static void clear(Share& share) {
    __builtin_memset(static_cast<void*>(share.slots), 0, tiling<Share>::count * tiling<Share>::run_bytes);
  }

  /// Calls `visit(slot, row, column)` for each element that the caller holds.
  template <typename Share, typename Visit>
  static void each(const Share& /*share*/, const Visit& visit) {
    using shape = tiling<Share>;
#pragma unroll
    for (unsigned tile = 0; tile < shape::count; ++tile) {
      shape::each_in(tile, [&](unsigned i, unsigned row, unsigned column) {
        visit(tile * shape::run + i, row, column);
      });
    }
  }

  template <typename Share, typename T>
  static void load(Share& share, matrix_memory<T> from) {
    using shape = tiling<Share>;
    if (shape::is_whole && is_aligned(from) && load_quickly(share, from)) return;
#pragma unroll
    for (unsigned tile = 0; tile < shape::count; ++tile) {
      typename Share::element run[shape::run] = {};
      shape::each_in(tile, [&](unsigned i, unsigned row, unsigned column) { run[i] = from(row, column); });
      put(share, tile, run);
    }
  }

  template <typename Share, typename T>
  static void store(const Share& share, matrix_memory<T> to) {
    using shape = tiling<Share>;
    if (!shape::is_whole || !is_aligned(to) || to.order != shape::lengthwise) {
      return each(share,
                  [&](unsigned slot, unsigned row, unsigned column) { to(row, column) = share.slots[slot]; });
    }
#pragma unroll
    for (unsigned tile = 0; tile < shape::count; ++tile)
      get(share, tile, run_at<Share>(to, shape::line(tile), shape::place(tile)));
  }

  template <typename From, typename To>
  static void copy(const From& from, To& to) {
    using source = tiling<From>;
    using target = tiling<To>;
#pragma unroll
    for (unsigned slot = 0; slot < target::count * target::run; ++slot) {
      const unsigned tile = slot / target::run;
      typename From::element value = 0;
      if constexpr (source::is_turned == target::is_turned && source::run == target::run) {
        value = from.slots[source::tile(target::first_line(tile) / 8,
                                        target::first_place(tile) / (4 * target::run)) *
                               source::run +
                           slot % target::run];
      } else {
        const unsigned along = target::place(tile) + slot % target::run;
        value = source::is_turned == target::is_turned ? fetch(from, target::line(tile), along)
                                                       : fetch(from, along, target::line(tile));
      }
      target::each_in(tile, [&](unsigned i, unsigned, unsigned) {
        if (i == slot % target::run) to.slots[slot] = static_cast<typename To::element>(value);
      });
    }
  }

  template <typename D, typename A, typename B, typename C>
  static void multiply_add(D& d, const A& a, const B& b, const C& c) {
    using sum = std::conditional_t<std::is_same_v<C, D>, typename C::element, float>;
    using word = std::conditional_t<std::is_same_v<sum, double>, double, std::uint32_t>;
    // One instruction takes this many tiles of the first factor, down and across.
    constexpr unsigned tall = std::is_same_v<sum, double> ? 1 : 2;
    constexpr unsigned deep = std::is_floating_point_v<word> || std::is_integral_v<sum> ? 1 : 2;
#pragma unroll
    for (unsigned y = 0; y < tiling<D>::down; y += tall) {
#pragma unroll
      for (unsigned x = 0; x < tiling<D>::across; ++x) {
        const unsigned count = 2 * spoke::at_most(tall, tiling<D>::down - y);
        const auto slot = [&](unsigned i) { return 2 * tiling<D>::tile(y + i / 2, x) + i % 2; };
        sum totals[2 * tall] = {};
#pragma unroll
        for (unsigned i = 0; i < 2 * tall; ++i) {
          if (i < count) totals[i] = c.slots[slot(i)];
        }
#pragma unroll
        for (unsigned k = 0; k < tiling<A>::across; k += deep) {
          word left[tall * deep] = {};
          word right[deep] = {};
          take_tiles<tall, deep>(a, y, k, left);
          take_tiles<1, deep>(b, x, k, right);
          Cores::template multiply_add<typename A::type, typename B::type>(totals, left, right);
        }
#pragma unroll
        for (unsigned i = 0; i < 2 * tall; ++i) {
          if (i < count) d.slots[slot(i)] = totals[i];
        }
      }
    }
  }

private:
  template <typename T>
  static bool is_aligned(matrix_memory<T> memory) {
    return (reinterpret_cast<std::uintptr_t>(memory.start) | memory.stride * sizeof(T)) % 16 == 0;
  }

  template <typename Share, typename T>
  static T* run_at(matrix_memory<T> memory, unsigned major, unsigned minor) {
    return static_cast<T*>(
        __builtin_assume_aligned(memory.start + major * memory.stride + minor, tiling<Share>::run_bytes));
  }

  template <typename Share>
  static void put(Share& share, unsigned tile, const void* run) {
    __builtin_memcpy(static_cast<void*>(share.slots + tile * tiling<Share>::run), run,
                     tiling<Share>::run_bytes);
  }

  template <typename Share>
  static void get(const Share& share, unsigned tile, void* run) {
    __builtin_memcpy(run, share.slots + tile * tiling<Share>::run, tiling<Share>::run_bytes);
  }

  template <unsigned Down, unsigned Across, typename Share, typename Word>
  static void take_tiles(const Share& share, unsigned y, unsigned x, Word* words) {
    using shape = tiling<Share>;
#pragma unroll
    for (unsigned i = 0; i < Down * Across; ++i) {
      if (y + i % Down < shape::down && x + i / Down < shape::across)
        get(share, shape::tile(y + i % Down, x + i / Down), words + i);
    }
  }

  /// For whole tiles in aligned memory. Returns false if there is no quick way.
  template <typename Share, typename T>
  static bool load_quickly(Share& share, matrix_memory<T> from) {
    using shape = tiling<Share>;
    const bool turns = sizeof(T) == 2 && from.order == shape::crosswise;
    if (from.order != shape::lengthwise && !turns) return false;
    if constexpr (shape::run_bytes == 4 && shape::count % 2 == 0) {
      if (__spoke_address_space(from.start) == spoke::address_space::local) {
        load_from_local(share, from, turns);
        return true;
      }
    }
    if (turns && !Cores::can_turn()) return false;
    const unsigned lane = __spoke_sub_group_lane();
#pragma unroll
    for (unsigned tile = 0; tile < shape::count; ++tile) {
      if (turns) {
        std::uint32_t word = 0;
        __builtin_memcpy(
            &word,
            run_at<Share>(from, shape::first_place(tile) + lane / 4, shape::first_line(tile) + lane % 4 * 2),
            4);
        word = Cores::turn(word);
        if constexpr (sizeof(T) == 2) put(share, tile, &word);
      } else {
        put(share, tile, run_at<Share>(from, shape::line(tile), shape::place(tile)));
      }
    }
    return true;
  }

  template <typename Share, typename T>
  static void load_from_local(Share& share, matrix_memory<T> from, bool turns) {
    using shape = tiling<Share>;
    constexpr unsigned at_once = shape::count % 4 == 0 ? 4 : 2;
    const unsigned lane = __spoke_sub_group_lane();
#pragma unroll
    for (unsigned first = 0; first < shape::count; first += at_once) {
      const unsigned line = shape::first_line(first + lane / 8 % at_once);
      const unsigned place = shape::first_place(first + lane / 8 % at_once);
      std::uint32_t words[at_once];
      Cores::load_tiles(words, run_at<Share>(from, (turns ? place : line) + lane % 8, turns ? line : place),
                        turns);
#pragma unroll
      for (unsigned i = 0; i < at_once; ++i) put(share, first + i, words + i);
    }
  }

  /// Any element, for all lanes at once. A slot that differs between lanes would keep the share in memory.
  template <typename Share>
  static typename Share::element fetch(const Share& share, unsigned line, unsigned place) {
    using shape = tiling<Share>;
    const unsigned wanted = shape::tile(line / 8, place / (4 * shape::run)) * shape::run + place % shape::run;
    typename Share::element found = 0;
#pragma unroll
    for (unsigned slot = 0; slot < shape::count * shape::run; ++slot) {
      const auto offered = spoke::shuffle(share.slots[slot], line % 8 * 4 + place / shape::run % 4);
      if (slot == wanted) found = offered;
    }
    return found;
  }
};

}  // namespace sycl::detail
