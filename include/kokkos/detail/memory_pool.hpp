// MemoryPool: allocation inside kernels.
#pragma once

#include <kokkos/detail/mirror.hpp>

namespace Kokkos {

/// Its memory is cut into superblocks. While any of a superblock is in use, it holds blocks of one size, a
/// power of two. Nothing waits: a caller reserves a place in a superblock's count, and then takes a free bit
/// of its map.
template <class Space>
class MemoryPool {
public:
  using memory_space = typename Space::memory_space;
  using execution_space = typename Space::execution_space;

  struct usage_statistics {
    std::size_t capacity_bytes = 0;
    std::size_t superblock_bytes = 0;
    std::size_t max_block_bytes = 0;
    std::size_t min_block_bytes = 0;
    std::size_t capacity_superblocks = 0;
    std::size_t consumed_superblocks = 0;
    std::size_t consumed_blocks = 0;
    std::size_t consumed_bytes = 0;
    /// Free, but in superblocks that are in use.
    std::size_t reserved_blocks = 0;
    std::size_t reserved_bytes = 0;
  };

  MemoryPool() = default;
  /// A size of 0 asks for the default.
  MemoryPool(const memory_space&, std::size_t bytes, std::size_t smallest = 0, std::size_t largest = 0,
             std::size_t superblock = 0) {
    if (smallest == 0) smallest = std::min<std::size_t>(64, largest == 0 ? 64 : largest);
    if (superblock == 0) superblock = std::max({smallest, largest, std::min<std::size_t>(bytes, 1 << 20)});
    if (largest == 0) largest = std::max(smallest, std::min<std::size_t>(superblock, 4096));
    smallest_ = bits_for(smallest);
    largest_ = bits_for(largest);
    superblock_ = bits_for(superblock);
    if (smallest_ > largest_ || largest_ > superblock_ || superblock_ - smallest_ >= count_bits)
      Impl::throw_runtime_exception(
          "Kokkos::MemoryPool: the smallest block, the largest and a superblock must be in that order of "
          "size, "
          "and a superblock holds at most 2^25 blocks.");
    const std::size_t superblocks = (bytes + (std::size_t{1} << superblock_) - 1) >> superblock_;
    memory_ =
        decltype(memory_)(view_alloc("Kokkos::MemoryPool", WithoutInitializing), superblocks << superblock_);
    states_ = Words("Kokkos::MemoryPool states", superblocks);
    maps_ = Words("Kokkos::MemoryPool maps", superblocks * words_for(smallest_));
    hints_ = Words("Kokkos::MemoryPool hints", largest_ + 1);
  }

  std::size_t capacity() const noexcept { return memory_.size(); }
  std::size_t min_block_size() const noexcept { return std::size_t{1} << smallest_; }
  std::size_t max_block_size() const noexcept { return std::size_t{1} << largest_; }
  int number_of_superblocks() const noexcept { return states_.extent_int(0); }
  std::size_t allocate_block_size(std::size_t bytes) const noexcept {
    return bytes > max_block_size() ? 0 : std::size_t{1} << std::max(bits_for(bytes), smallest_);
  }

  /// Null if there is no room.
  void* allocate(std::size_t bytes, int /*attempts*/ = 1) const noexcept {
    if (bytes > max_block_size())
      Kokkos::abort("Kokkos::MemoryPool: a request is larger than the pool's largest block.");
    if (bytes == 0 || capacity() == 0) return nullptr;
    const unsigned wanted = std::max(bits_for(bytes), smallest_);
    const std::uint32_t first = Kokkos::atomic_load(&hints_(wanted));
    // Only if no superblock has that size or is empty does a larger block serve.
    for (const unsigned most : {wanted, largest_}) {
      for (std::size_t step = 0; step < states_.size(); ++step) {
        const std::uint32_t number = (first + step) % states_.size();
        const std::uint32_t state = reserve(number, wanted, most);
        if (state == 0) continue;
        if (number != first) Kokkos::atomic_store(&hints_(wanted), number);
        return take(number, state);
      }
    }
    return nullptr;
  }

  void deallocate(void* address, std::size_t /*bytes*/) const noexcept {
    if (address == nullptr) return;
    const std::size_t offset = static_cast<char*>(address) - memory_.data();
    if (offset >= capacity())
      Kokkos::abort("Kokkos::MemoryPool: the address to deallocate is not from this pool.");
    const std::size_t number = offset >> superblock_;
    const std::size_t block =
        (offset - (number << superblock_)) >> (Kokkos::atomic_load(&states_(number)) >> count_bits);
    const std::uint32_t bit = 1U << block % 32;
    Kokkos::memory_fence();
    if ((Kokkos::atomic_fetch_and(&map_of(number)[block / 32], ~bit) & bit) == 0)
      Kokkos::abort("Kokkos::MemoryPool: the address to deallocate is not in use.");
    Kokkos::memory_fence();
    Kokkos::atomic_dec(&states_(number));
  }

  void get_usage_statistics(usage_statistics& found) const {
    found = {capacity(), std::size_t{1} << superblock_, max_block_size(), min_block_size(), states_.size()};
    const auto states = Kokkos::create_mirror_view_and_copy(HostSpace(), states_);
    for (std::size_t number = 0; number < states.size(); ++number) {
      const std::size_t used = states(number) & count_mask;
      const unsigned size = states(number) >> count_bits;
      if (used == 0) continue;
      ++found.consumed_superblocks;
      found.consumed_blocks += used;
      found.consumed_bytes += used << size;
      found.reserved_blocks += blocks_for(size) - used;
      found.reserved_bytes += (blocks_for(size) - used) << size;
    }
  }

  void print_state(std::ostream& stream) const {
    usage_statistics found;
    get_usage_statistics(found);
    stream << "Kokkos::MemoryPool: " << found.consumed_blocks << " blocks take " << found.consumed_bytes
           << " of " << capacity() << " bytes\n";
  }

private:
  using Words = View<std::uint32_t*, Space>;
  /// A superblock's state has its count of blocks in use, and above that the logarithm of their size.
  static constexpr unsigned count_bits = 26;
  static constexpr std::uint32_t count_mask = (1U << count_bits) - 1;

  static unsigned bits_for(std::size_t bytes) { return bytes <= 1 ? 0 : Kokkos::bit_width(bytes - 1); }
  std::uint32_t blocks_for(unsigned size) const { return 1U << (superblock_ - size); }
  std::uint32_t words_for(unsigned size) const { return (blocks_for(size) + 31) / 32; }
  std::uint32_t* map_of(std::size_t number) const { return &maps_(number * words_for(smallest_)); }

  /// Returns the new state, or 0 if the superblock has no block to give.
  std::uint32_t reserve(std::uint32_t number, unsigned least, unsigned most) const {
    for (std::uint32_t state = Kokkos::atomic_load(&states_(number));;) {
      const std::uint32_t used = state & count_mask;
      const unsigned size = used == 0 ? least : state >> count_bits;
      if (size < least || size > most || used == blocks_for(size)) return 0;
      const std::uint32_t next = size << count_bits | (used + 1);
      const std::uint32_t found = Kokkos::atomic_compare_exchange(&states_(number), state, next);
      if (found == state) return next;
      state = found;
    }
  }

  void* take(std::uint32_t number, std::uint32_t state) const {
    const unsigned size = state >> count_bits;
    Kokkos::memory_fence();
    for (std::uint32_t block = (state & count_mask) - 1;; block = (block + 1) % blocks_for(size)) {
      const std::uint32_t bit = 1U << block % 32;
      const std::uint32_t found = Kokkos::atomic_fetch_or(&map_of(number)[block / 32], bit);
      if (found == ~0U) block |= 31;
      if ((found & bit) != 0) continue;
      Kokkos::memory_fence();
      return &memory_((std::size_t{number} << superblock_) + (std::size_t{block} << size));
    }
  }

  View<char*, Space> memory_;
  Words states_;
  Words maps_;
  /// For each size, the superblock that last had room.
  Words hints_;
  // Logarithms of sizes.
  unsigned smallest_ = 0;
  unsigned largest_ = 0;
  unsigned superblock_ = 0;
};

}  // namespace Kokkos
