#include "kernels/far_shapes.hpp"

int triangle::area() const { return side * side / 2; }

stack_of_shapes::stack_of_shapes(const shape* layer) : layer(layer) {}

int stack_of_shapes::area() const { return layer->area() * 10; }
