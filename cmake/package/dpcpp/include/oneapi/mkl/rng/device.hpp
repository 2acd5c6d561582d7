// oneMath's random numbers for kernels, and oneMKL's two classes that keep engines between kernels.
#pragma once
#include <oneapi/mkl/names.hpp>

#include <oneapi/math/rng/device.hpp>
#include <sycl/sycl.hpp>

namespace oneapi::math::rng::device {

template <typename Engine>
class engine_accessor {
public:
  engine_accessor(sycl::buffer<Engine>& engines, sycl::handler& group) : engines_(engines, group) {}

  Engine load(std::size_t index) const { return engines_[index]; }
  void store(Engine engine, std::size_t index) const { engines_[index] = engine; }

private:
  sycl::accessor<Engine> engines_;
};

template <typename Engine>
class engine_descriptor {
public:
  /// Each engine starts `offset` numbers after the one before.
  engine_descriptor(sycl::queue& queue, sycl::range<1> count, std::uint64_t seed, std::uint64_t offset)
      : engine_descriptor(queue, count,
                          [=](sycl::item<1> which) { return Engine(seed, which.get_id(0) * offset); }) {}

  template <typename Make>
  engine_descriptor(sycl::queue& queue, sycl::range<1> count, Make make) : engines_(count) {
    queue.submit([&](sycl::handler& group) {
      const sycl::accessor engines(engines_, group, sycl::write_only, sycl::no_init);
      group.parallel_for(count, [=](sycl::item<1> which) { engines[which] = make(which); });
    });
  }

  engine_accessor<Engine> get_access(sycl::handler& group) { return {engines_, group}; }

private:
  sycl::buffer<Engine> engines_;
};

}  // namespace oneapi::math::rng::device
