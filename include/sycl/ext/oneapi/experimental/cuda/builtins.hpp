// sycl_ext_oneapi_cuda_tex_cache_read.
#pragma once

namespace sycl::ext::oneapi::experimental::cuda {

/// An ordinary load. Codegen uses the read-only cache by itself, where a launch allows that.
template <typename T>
T ldg(const T* address) {
  return *address;
}

}  // namespace sycl::ext::oneapi::experimental::cuda
