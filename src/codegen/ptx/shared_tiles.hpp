// In a matrix product, all the work-groups of a row fill one tile of local memory with the same values, and
// all those of a column fill another. A block that runs a rectangle of work-groups needs one copy of such a
// tile for each row or column. Its threads then read a few values from each, and use every pair of them.
#pragma once

#include "codegen/ptx/lockstep.hpp"

#include <array>
#include <optional>

namespace spoke::codegen::ptx {

/// For axes 0 and 1.
template <typename T>
using in_plane = std::array<T, 2>;

class shared_tiles {
public:
  /// `places` stand for a work-group's place in the rectangle, and `local_memory` for the start of its own.
  /// Nothing unless all uses of that have known bounds, and some tile is shared along each axis. It may
  /// simplify the function either way.
  static std::optional<shared_tiles> find(llvm::Instruction& local_memory,
                                          in_plane<llvm::Instruction*> places);

  /// The registers that each work-item carries from one trip of a loop to the next, and shares with no other.
  unsigned own_registers() const;

  /// The block's local memory, for a rectangle of that size.
  std::uint64_t bytes(in_plane<unsigned> groups) const;

  /// Points each access at its work-group's copy of the tile.
  void lay_out(in_plane<unsigned> groups) const;

  /// After that, whether this writes a tile that is shared along the axis. Those work-items must run it in
  /// step.
  static bool is_shared_store(const llvm::Instruction&, unsigned axis);

private:
  /// A range of local memory that no access leaves.
  struct tile {
    std::uint64_t start;
    std::uint64_t end;
    std::vector<llvm::Instruction*> accesses;
    /// Whether its contents may differ between work-groups along each axis.
    in_plane<bool> differs{};

    unsigned copies(in_plane<unsigned> groups) const;
    /// With room to keep each address's place among the banks.
    std::uint64_t padded_bytes() const;
  };

  shared_tiles(llvm::Instruction& local_memory, in_plane<llvm::Instruction*> places)
      : local_memory_(&local_memory), places_(places) {}

  bool find_tiles();
  bool find_differences(unsigned axis);

  llvm::Instruction* local_memory_;
  in_plane<llvm::Instruction*> places_;
  std::vector<tile> tiles_;
  in_plane<instruction_set> varying_;
};

}  // namespace spoke::codegen::ptx
