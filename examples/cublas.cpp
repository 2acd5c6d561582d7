// Multiplies two matrices with cuBLAS, on Spoke's memory and stream. The CPU fills one matrix, a kernel on
// the GPU the other, and the CPU checks the product; the buffers move by themselves.
//
//   spoke++ cublas.cpp -I/usr/local/cuda/include -L/usr/local/cuda/lib64 -lcublas
#include <sycl/sycl.hpp>

#include <cublas_v2.h>

#include <cstdio>
#include <stdexcept>

constexpr auto cuda = sycl::backend::ext_oneapi_cuda;
constexpr int n = 512;

using matrix = sycl::buffer<float, 2>;

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

template <typename Element>
void fill(sycl::queue& q, matrix& target, Element element) {
  q.submit([&](sycl::handler& group) {
    const sycl::accessor out(target, group, sycl::write_only, sycl::no_init);
    group.parallel_for(target.get_range(), [=](sycl::id<2> at) { out[at] = element(at[0], at[1]); });
  });
}

void multiply(sycl::queue& gpu, cublasHandle_t blas, matrix& a, matrix& b, matrix& product) {
  gpu.submit([&](sycl::handler& group) {
    const sycl::accessor left(a, group, sycl::read_only);
    const sycl::accessor right(b, group, sycl::read_only);
    const sycl::accessor out(product, group, sycl::write_only, sycl::no_init);
    group.host_task([=](sycl::interop_handle native) {
      const auto address = [&](const auto& data) {
        return reinterpret_cast<float*>(native.get_native_mem<cuda>(data));
      };
      const float one = 1;
      const float zero = 0;
      check(cublasSetStream(blas, native.get_native_queue<cuda>()));
      // cuBLAS stores columns together and SYCL rows, so the factors change places.
      check(cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, address(right), n, address(left), n,
                        &zero, address(out), n));
    });
  });
}

int count_mistakes(sycl::queue& cpu, matrix& product) {
  int mistakes = 0;
  {
    sycl::buffer total(&mistakes, sycl::range(1));
    cpu.submit([&](sycl::handler& group) {
      const sycl::accessor in(product, group, sycl::read_only);
      group.parallel_for(product.get_range(), sycl::reduction(total, group, sycl::plus<>()),
                         [=](sycl::id<2> at, auto& sum) { sum += in[at] != n * (at[0] % 7) * (at[1] % 5); });
    });
  }
  return mistakes;
}

int main() {
  sycl::queue gpu(sycl::gpu_selector_v);
  sycl::queue cpu(sycl::cpu_selector_v);
  cublasHandle_t blas = nullptr;
  check(cublasCreate(&blas));

  matrix a({n, n});
  matrix b({n, n});
  matrix product({n, n});
  fill(cpu, a, [](std::size_t row, std::size_t) { return row % 7; });
  fill(gpu, b, [](std::size_t, std::size_t column) { return column % 5; });
  multiply(gpu, blas, a, b, product);
  const int mistakes = count_mistakes(cpu, product);
  gpu.wait_and_throw();
  check(cublasDestroy(blas));

  std::printf("%d of %d elements are wrong.\n", mistakes, n * n);
  return mistakes != 0;
}
