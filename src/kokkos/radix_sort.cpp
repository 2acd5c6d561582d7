// The radix sort of the host spaces and the CPU device.
#include <kokkos/detail/radix_sort.hpp>

#include <array>
#include <numeric>

namespace Kokkos::Impl {
namespace {

/// Below this, comparing is quicker than clearing and summing the counts.
constexpr std::size_t fewest_for_radix = 256;
constexpr std::size_t keys_worth_a_thread = 32768;

using Counts = std::array<std::size_t, radix>;

/// Turns each stretch's counts into the places of its first keys. Returns false if all keys have one digit.
bool find_places(std::vector<Counts>& stretches, std::size_t count) {
  std::size_t place = 0;
  for (unsigned digit = 0; digit < radix; ++digit) {
    const std::size_t first = place;
    for (Counts& counts : stretches) place += std::exchange(counts[digit], place);
    if (place - first == count) return false;
  }
  return true;
}

template <typename Word>
void sort_words(Word* data, std::size_t count, RadixOrder<Word> order) {
  if (count < fewest_for_radix) {
    std::ranges::sort(data, data + count, {}, [=](Word bits) { return order.encode(bits); });
    return;
  }
  std::vector<Counts> stretches(std::clamp<std::size_t>(count / keys_worth_a_thread, 1, host_concurrency()));
  const std::unique_ptr<void, void (*)(void*)> spare(
      allocate(MemoryKind::host, nullptr, "Kokkos::sort spare", count * sizeof(Word)), deallocate);
  Word* from = data;
  Word* to = static_cast<Word*>(spare.get());
  for (unsigned shift = 0; shift < 8 * sizeof(Word); shift += radix_bits) {
    const auto for_each_key = [&](const auto visit) {
      Threads::impl_run(stretches.size(), [&](std::size_t rank, std::size_t threads) {
        for (std::size_t s = rank; s < stretches.size(); s += threads) {
          Counts own = stretches[s];
          const auto digit_of = [order, shift](Word bits) { return (order.encode(bits) >> shift) % radix; };
          const Word* const end = from + count * (s + 1) / stretches.size();
          for (const Word* key = from + count * s / stretches.size(); key != end; ++key)
            visit(*key, own[digit_of(*key)]);
          stretches[s] = own;
        }
      });
    };
    std::ranges::fill(stretches, Counts{});
    for_each_key([](Word, std::size_t& seen) { ++seen; });
    if (!find_places(stretches, count)) continue;
    for_each_key([to](Word bits, std::size_t& place) { to[place++] = bits; });
    std::swap(from, to);
  }
  if (from != data) std::copy_n(from, count, data);
}

}  // namespace

void radix_sort(std::uint32_t* data, std::size_t count, RadixOrder<std::uint32_t> order) {
  sort_words(data, count, order);
}

void radix_sort(std::uint64_t* data, std::size_t count, RadixOrder<std::uint64_t> order) {
  sort_words(data, count, order);
}

}  // namespace Kokkos::Impl
