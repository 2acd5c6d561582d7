#include "support/codegen_process.hpp"

#include "format/archive.hpp"
#include "support/cores.hpp"
#include "support/error.hpp"
#include "support/immortal.hpp"
#include "support/installation.hpp"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <atomic>
#include <cstdio>
#include <cstring>
#include <mutex>

namespace spoke {
namespace {

/// Makes two sockets that are connected to each other.
void connect(std::optional<file>& near, std::optional<file>& far) {
  int ends[2] = {-1, -1};
  socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends);
  near.emplace(ends[0]);
  far.emplace(ends[1]);
}

void check_status(int status, const std::string& subject, const std::string& messages) {
  if (WIFSIGNALED(status)) {
    fail(sycl::errc::build, subject, "spoke-codegen ended with signal ", WTERMSIG(status), " (",
         strsignal(WTERMSIG(status)), "). Unless it was killed from outside, this is a bug in Spoke.\n",
         messages);
  }
  if (status != 0) fail(sycl::errc::build, subject, "spoke-codegen failed.\n", messages);
}

/// A process that is forked from the program goes on using the same one.
class server {
public:
  /// Starts it if it is not running. A request that is lost shows as a socket with no reply.
  void send(const format::request_files& files, const std::string& subject) {
    const format::request_packet packet(files);
    const auto is_sent = [&] {
      return TEMP_FAILURE_RETRY(sendmsg(socket_->descriptor(), &packet.header, MSG_NOSIGNAL)) > 0;
    };
    const std::lock_guard lock(mutex_);
    if (has_stopped_ || (socket_ && is_sent())) return;
    start(subject);
    is_sent();
  }

  /// Returns when it and its jobs have ended.
  void stop() {
    if (owner_ != getpid()) return;
    const std::lock_guard lock(mutex_);
    has_stopped_ = true;
    shutdown(socket_->descriptor(), SHUT_WR);
    char nothing = 0;
    TEMP_FAILURE_RETRY(read(socket_->descriptor(), &nothing, 1));
  }

private:
  void start(const std::string& subject) {
    std::optional<file> theirs;
    connect(socket_, theirs);
    owner_ = getpid();
    // It must not hold the program's own output open.
    const file log(memfd_create("spoke-log", MFD_CLOEXEC));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, theirs->descriptor(), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, log.descriptor(), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, log.descriptor(), STDERR_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    std::string name = codegen_program();
    char* const arguments[] = {name.data(), nullptr};
    pid_t child = 0;
    const int error = posix_spawn(&child, name.c_str(), &actions, nullptr, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) throw std::system_error(error, std::generic_category());

    // The status stays 0 if the program ignores SIGCHLD.
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    check_status(status, subject, log.read_all());
  }

  std::mutex mutex_;
  std::optional<file> socket_;
  std::atomic<pid_t> owner_{0};
  bool has_stopped_ = false;
};

/// After every static object, whose destructor may still launch a kernel.
[[gnu::destructor(101)]] void stop_server() { immortal<server>().stop(); }

}  // namespace

codegen_job::codegen_job(const format::job& job, bool is_background)
    : codegen_job(format::request{job, own_cores().processors, is_background}) {}

codegen_job::codegen_job(format::request request)
    : subject_(concat("Cannot compile kernel '", request.job.kernel.name, "': ")) {
  const std::vector<std::string_view> whole = request.job.bitcode;
  for (std::string_view& bitcode : request.job.bitcode) {
    if (!request.job.contents.empty() && bitcode.size() >= format::smallest_kept_unit) bitcode = {};
  }
  try {
    output_.emplace(memfd_create("spoke-binary", MFD_CLOEXEC));
    log_.emplace(memfd_create("spoke-log", MFD_CLOEXEC));
    submit(request);
    request.job.bitcode = whole;
    // With no reply, the server may have been killed just as the request came.
    if (!last_ || last_->kind == format::reply::lacks_units) submit(request);
  } catch (const std::system_error& error) {
    fail(sycl::errc::build, subject_, codegen_program().string(), " cannot be run: ", error.code().message(),
         ". Install the whole of Spoke on this machine, or link the program with --spoke-targets for this "
         "device.");
  }
  messages_if_successful();
  content_ = last_->content;
}

// Closing alone would leave the socket open in any child that was forked meanwhile.
codegen_job::~codegen_job() { shutdown(replies_->descriptor(), SHUT_RDWR); }

void codegen_job::submit(const format::request& request) {
  const file input(memfd_create("spoke-job", MFD_CLOEXEC));
  input.write_all(format::encode(request));
  std::optional<file> theirs;
  connect(replies_, theirs);
  immortal<server>().send(
      {theirs->descriptor(), output_->descriptor(), log_->descriptor(), input.descriptor()}, subject_);
  theirs.reset();
  await_reply();
}

void codegen_job::await_reply() {
  format::reply reply;
  const bool has_come =
      TEMP_FAILURE_RETRY(read(replies_->descriptor(), &reply, sizeof reply)) == sizeof reply;
  last_ = has_come ? std::optional(reply) : std::nullopt;
}

std::string codegen_job::messages_if_successful() const {
  std::string messages = log_->read_all();
  if (!last_) fail(sycl::errc::build, subject_, "spoke-codegen ended without an answer.\n", messages);
  check_status(last_->status, subject_, messages);
  return messages;
}

std::string codegen_job::finish() {
  if (last_->kind == format::reply::identified) {
    send(replies_->descriptor(), "", 1, MSG_NOSIGNAL);
    await_reply();
  }
  const std::string messages = messages_if_successful();
  std::string sealed = output_->read_all();
  try {
    format::unseal(sealed);
  } catch (const format::malformed& error) {
    fail(sycl::errc::build, subject_, "spoke-codegen's answer is unusable: ", error.what(), ".\n", messages);
  }
  std::fputs(messages.c_str(), stderr);
  return sealed;
}

std::string run_beside_codegen(std::vector<std::string> command, std::string_view input, bool is_background) {
  format::request request{{}, own_cores().processors, is_background, std::move(command)};
  request.job.bitcode = {input};
  return codegen_job(std::move(request)).output();
}

}  // namespace spoke
