// Classes whose virtual tables and functions are in a file of their own.
#pragma once

#include <sycl/attributes.hpp>

struct shape {
  virtual int area() const = 0;
  virtual int describe() const { return 0; }
};

struct triangle : shape {
  explicit triangle(int side) : side(side) {}
  SYCL_EXTERNAL int area() const override;
  int side;
};

/// Its virtual function makes a virtual call that could lead back to it.
struct stack_of_shapes : shape {
  SYCL_EXTERNAL explicit stack_of_shapes(const shape* layer);
  SYCL_EXTERNAL int area() const override;
  const shape* layer;
};
