#include "support/codegen_process.hpp"

#include "format/archive.hpp"
#include "support/error.hpp"
#include "support/file.hpp"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <cstdio>
#include <cstring>

namespace spoke {
namespace {

/// Returns the wait status, which is 0 if the program ignores SIGCHLD and so has none.
int run(const std::filesystem::path& program, const file& input, const file& output, const file& log) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input.descriptor(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, log.descriptor(), STDERR_FILENO);
  std::string name = program.string();
  char* const arguments[] = {name.data(), nullptr};
  pid_t child = 0;
  const int error = posix_spawn(&child, name.c_str(), &actions, nullptr, arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category());

  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

}  // namespace

std::string run_codegen(const std::filesystem::path& program, std::string_view job,
                        const std::string& kernel_name) {
  const std::string subject = concat("Cannot compile kernel '", kernel_name, "': ");
  std::string messages;
  try {
    const file input(memfd_create("spoke-job", MFD_CLOEXEC));
    const file output(memfd_create("spoke-binary", MFD_CLOEXEC));
    const file log(memfd_create("spoke-log", MFD_CLOEXEC));
    input.write_all(job);
    const int status = run(program, input, output, log);
    messages = log.read_all();
    if (WIFSIGNALED(status)) {
      fail(sycl::errc::build, subject, "spoke-codegen ended with signal ", WTERMSIG(status), " (",
           strsignal(WTERMSIG(status)), "). Unless it was killed from outside, this is a bug in Spoke.\n",
           messages);
    }
    if (status != 0) fail(sycl::errc::build, subject, "spoke-codegen failed.\n", messages);
    std::string sealed = output.read_all();
    format::unseal(sealed);
    std::fputs(messages.c_str(), stderr);
    return sealed;
  } catch (const std::system_error& error) {
    fail(sycl::errc::build, subject, program.string(), " cannot be run: ", error.code().message(),
         ". Install the whole of Spoke on this machine, or link the program with --spoke-targets for this "
         "device.");
  } catch (const format::malformed& error) {
    fail(sycl::errc::build, subject, "spoke-codegen's answer is unusable: ", error.what(), ".\n", messages);
  }
}

}  // namespace spoke
