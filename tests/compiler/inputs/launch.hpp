// Makes kernels without the SYCL headers, so that these inputs compile quickly.
#pragma once

#include <spoke/kernel.hpp>
#include <sycl/attributes.hpp>

#include <type_traits>

template <typename Name = void, typename Function>
void launch(Function /*function*/) {
  using name = std::conditional_t<std::is_void_v<Name>, Function, Name>;
  spoke::slot_of<spoke::kernel_kind::single_task, name, Function>();
}
