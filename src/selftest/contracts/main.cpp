// Checks each contract on the default device, in a process of its own, so that a crash or a hang is one more
// failure. This process opens no device, because a driver does not survive a fork.
#include "selftest/contracts/contract.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace spoke::selftest {
namespace {

constexpr unsigned most_seconds = 60;

int check_here(const contract& subject) try {
  alarm(most_seconds);
  sycl::queue q([](const sycl::exception_list& errors) {
    for (const std::exception_ptr& error : errors) std::rethrow_exception(error);
  });
  subject.check(q);
  std::cout << "  ok      " << subject.promise << '\n';
  return EXIT_SUCCESS;
} catch (not_offered) {
  std::cout << "  absent  " << subject.promise << '\n';
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::cout << "  FAILED  " << subject.promise << ": " << error.what() << '\n';
  return EXIT_FAILURE;
}

bool holds(const contract& subject) {
  std::cout.flush();
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "fork");
  if (child == 0) std::exit(check_here(subject));
  int status = 0;
  waitpid(child, &status, 0);
  if (WIFSIGNALED(status)) {
    std::cout << "  FAILED  " << subject.promise << ": "
              << (WTERMSIG(status) == SIGALRM ? "it did not finish in a minute" : strsignal(WTERMSIG(status)))
              << '\n';
  }
  return status == 0;
}

}  // namespace
}  // namespace spoke::selftest

int main() {
  using namespace spoke::selftest;
  bool all_hold = true;
  for (const std::span<const contract> some : {contracts_of_commands(), contracts_of_kernels()}) {
    for (const contract& one : some) all_hold &= holds(one);
  }
  return all_hold ? EXIT_SUCCESS : EXIT_FAILURE;
}
