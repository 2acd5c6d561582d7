// sycl_khr_static_addrspace_cast and sycl_khr_dynamic_addrspace_cast.
#pragma once

#include <sycl/multi_ptr.hpp>

namespace sycl::khr {

template <addrspace Space, typename T>
multi_ptr<T, Space, access::decorated::no> static_addrspace_cast(T* address) noexcept {
  return multi_ptr<T, Space, access::decorated::no>(address);
}
template <addrspace Space, typename T, access::decorated Decorated>
multi_ptr<T, Space, Decorated> static_addrspace_cast(
    multi_ptr<T, addrspace_generic, Decorated> address) noexcept {
  return multi_ptr<T, Space, Decorated>(address.get());
}

template <addrspace Space, typename T>
multi_ptr<T, Space, access::decorated::no> dynamic_addrspace_cast(T* address) noexcept {
  return sycl::address_space_cast<Space, access::decorated::no>(address);
}
template <addrspace Space, typename T, access::decorated Decorated>
multi_ptr<T, Space, Decorated> dynamic_addrspace_cast(
    multi_ptr<T, addrspace_generic, Decorated> address) noexcept {
  return sycl::address_space_cast<Space, Decorated>(address.get());
}

}  // namespace sycl::khr
