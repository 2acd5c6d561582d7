# Builds the benchmark with the peers' own compilers. bench/run calls it; CMake builds Spoke's side.
# usage: make -f peers.mk -C bench OUT=FOLDER [CUDA_ARCH=sm_90] dpcpp | cuda

CUDA_ARCH ?= native
DPCPP = icpx -fsycl -std=c++17 -O3 -fp-model=precise
NVCC = nvcc -std=c++17 -O3 -arch=$(CUDA_ARCH)

dpcpp_objects = $(patsubst sycl/%.cpp,$(OUT)/dpcpp/%.o,$(wildcard sycl/*.cpp))
cuda_objects = $(patsubst cuda/%.cu,$(OUT)/cuda/%.o,$(wildcard cuda/*.cu))
shared_headers = harness.hpp problems/data.hpp

.PHONY: dpcpp cuda
dpcpp: $(OUT)/bench-dpcpp $(OUT)/one-kernel-dpcpp
cuda: $(OUT)/bench-cuda

$(OUT)/bench-dpcpp: $(dpcpp_objects) harness.cpp
	$(DPCPP) $^ -o $@

$(OUT)/one-kernel-dpcpp: one_kernel.cpp
	$(DPCPP) $< -o $@

$(OUT)/dpcpp/%.o: sycl/%.cpp problems/%.hpp sycl/support.hpp $(shared_headers)
	@mkdir -p $(@D)
	$(DPCPP) -c $< -o $@

$(OUT)/bench-cuda: $(cuda_objects) harness.cpp
	$(NVCC) $^ -o $@

$(OUT)/cuda/%.o: cuda/%.cu problems/%.hpp cuda/support.cuh $(shared_headers)
	@mkdir -p $(@D)
	$(NVCC) -c $< -o $@
