#include "backends/interface/backend.hpp"

#include "backends/interface/interop.hpp"

namespace spoke::backend {
namespace {

template <typename Enum>
std::vector<Enum> enumerators_between(Enum first, Enum last) {
  std::vector<Enum> values;
  for (int i = static_cast<int>(first); i <= static_cast<int>(last); ++i)
    values.push_back(static_cast<Enum>(i));
  return values;
}

}  // namespace

std::vector<sycl::memory_order> orders_up_to(sycl::memory_order strongest) {
  return enumerators_between(sycl::memory_order::relaxed, strongest);
}

std::vector<sycl::memory_scope> scopes_between(sycl::memory_scope narrowest, sycl::memory_scope widest) {
  return enumerators_between(narrowest, widest);
}

borrowed_memory borrow_by_copying(device& owner, void* address, std::span<std::byte> allocation) {
  const auto copy = [&owner](void* to, const void* from, std::size_t bytes) {
    const std::unique_ptr<stream> mover = owner.create_stream();
    mover->run(copy_command{to, from, bytes});
    mover->synchronize();
  };
  return {allocation.size() - (static_cast<std::byte*>(address) - allocation.data()),
          [=](void* to, std::size_t bytes) { copy(to, address, bytes); },
          [=](const void* from, std::size_t bytes) { copy(address, from, bytes); }};
}

}  // namespace spoke::backend
