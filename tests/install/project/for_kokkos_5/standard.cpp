#include <cstdio>

int main() { std::printf("C++%ld\n", __cplusplus / 100 % 100); }
