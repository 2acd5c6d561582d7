// Each marked line must give one error, with the words after the mark, and no other line may give any.
#include "launch.hpp"

#include <array>
#include <cstdarg>
#include <cstdlib>
#include <iostream>

int counter = 0;
const int seed = std::rand();
thread_local int per_thread = 0;
extern const int far_table[4];
constexpr int* counter_address[] = {nullptr, &counter};
int elsewhere(int);

struct shape {
  virtual int area() const = 0;
};

struct disc final : shape {
  int area() const override { return 3 * radius * radius; }
  int radius;
};

int sum(int count, ...) {
  va_list values;
  va_start(values, count);
  return va_arg(values, int);
}

namespace physics {
template <typename T>
T checked(T x) {
  if (x < 0) throw x;  // refused: throw an exception; write a status
  return x;
}

int step(int x) { return checked(x) + 1; }
}  // namespace physics

SYCL_EXTERNAL int exported(int x) {
  return x + std::rand();  // refused: call 'rand', which has no definition
}

void kernels(int* p, int** out, const shape* s, int (*f)(int, ...), std::array<int, 4> a) {
  launch<class stepper>([=] { *p = physics::step(*p); });
  launch([=] { *p = a.at(*p); });                              // refused: throw an exception
  launch([=] { *out = new int; });                             // refused: allocate or free memory
  launch([=] { delete p; });                                   // refused: allocate or free memory
  launch([=] { *out = static_cast<int*>(malloc(4)); });        // refused: sycl::malloc_device
  launch([=] { *p = dynamic_cast<const disc*>(s)->radius; });  // refused: use dynamic_cast
  launch([=] { *p = f(*p, 1); });                              // refused: call a variadic function
  launch([=] { asm volatile("nop"); });                        // refused: inline assembly
  launch([=] { __builtin_ia32_pause(); });                     // refused: intrinsic 'llvm.x86.sse2.pause'
  launch([=] { *p = counter; });                               // refused: host variable 'counter'
  launch([=] { *p = seed; });                                  // refused: not a compile-time constant
  launch([=] { *p = *counter_address[*p]; });                  // refused: host variable 'counter'
  launch([=] { *p = per_thread; });                            // refused: thread_local variable
  launch([=] { *p = far_table[*p]; });                         // refused: whose value is in another file
  launch([=] { *p = elsewhere(*p); });                         // refused: SYCL_EXTERNAL
  launch([=] { *p = sum(1, *p); });                            // refused: variadic function 'sum'
  launch([=] { *p = static_cast<int>(*p * 0.1L); });           // refused: long double
  launch([=] { std::cout << *p; });                            // refused: use printf
  launch([=] {
#pragma STDC FENV_ROUND FE_UPWARD
    *p = __builtin_bit_cast(int, 1.0F / __builtin_bit_cast(float, *p));  // refused: other than to nearest
  });
  launch([=] {
    [[maybe_unused]] static const int first = *p;  // refused: initialise a static variable
  });
  launch([=] {
    int values[*p];  // refused: array of variable length
    values[p[1]] = 1;
    *p = values[p[2]];
  });
}
