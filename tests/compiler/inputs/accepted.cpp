#include "launch.hpp"
#include "look_alikes.hpp"

#include <cassert>
#include <cstdio>
#include <cstring>

void kernels(int* p, float* x) {
#define LAUNCH(function) launch<class function>([=] { *p = look_alike::function(*p); });
  FOR_EACH_LOOK_ALIKE(LAUNCH)
  launch<class library>([=] {
    assert(*p > 0);
    std::printf("%d\n", *p);
    std::putchar('\n');
    std::memcpy(x, p, static_cast<std::size_t>(*p));
    *x = __builtin_sinf(*x);
  });
}
