// usage: stopwatch COMMAND...
// Runs the command, then prints its seconds and the peak resident bytes of its largest process. A child
// inherits its parent's peak, so the driver, which is larger than some programs, cannot measure that itself.
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>

int main(int argc, char** argv) {
  const auto start = std::chrono::steady_clock::now();
  pid_t child = 0;
  if (argc < 2 || posix_spawnp(&child, argv[1], nullptr, nullptr, argv + 1, environ) != 0) {
    std::fprintf(stderr, "stopwatch: cannot start '%s'\n", argc < 2 ? "" : argv[1]);
    return 2;
  }
  int status = 0;
  rusage usage{};
  wait4(child, &status, 0, &usage);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  std::printf("%.6g %ld\n", elapsed.count(), usage.ru_maxrss * 1024);
  return status == 0 ? 0 : 1;
}
