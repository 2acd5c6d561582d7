#include "cli/child_process.hpp"

#include "support/error.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

namespace spoke::cli {
namespace {

int wait_for(pid_t child, const sigset_t& awaited) {
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t signal{};
    // What a terminal sends has reached the child too.
    if (sigwaitinfo(&awaited, &signal) > 0 && signal.si_signo != SIGCHLD && signal.si_code != SI_KERNEL) {
      kill(child, signal.si_signo);
    }
  }
  return status;
}

}  // namespace

int run_child(std::vector<std::string> command) {
  std::vector<char*> arguments(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) arguments[i] = command[i].data();

  sigset_t awaited;
  sigset_t original;
  sigemptyset(&awaited);
  for (const int signal : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM}) sigaddset(&awaited, signal);
  // A caller that ignores it would leave no status to collect.
  std::signal(SIGCHLD, SIG_DFL);
  sigprocmask(SIG_BLOCK, &awaited, &original);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &original);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], nullptr, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot run " + command[0]);

  const int status = wait_for(child, awaited);
  // Writing a long report can be interrupted, but not by a signal that was meant for the child.
  for (const timespec no_time{}; sigtimedwait(&awaited, nullptr, &no_time) > 0;) {
  }
  sigprocmask(SIG_SETMASK, &original, nullptr);
  if (!WIFSIGNALED(status)) return WEXITSTATUS(status);
  warn(concat(command[0], " ended with signal ", WTERMSIG(status), " (", strsignal(WTERMSIG(status)), ")."));
  return 128 + WTERMSIG(status);
}

}  // namespace spoke::cli
