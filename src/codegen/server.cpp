#include "codegen/server.hpp"

#include "codegen/core/errors.hpp"
#include "codegen/passes/identify.hpp"
#include "codegen/pipeline.hpp"
#include "codegen/stored_images.hpp"
#include "format/archive.hpp"
#include "format/service.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Support/MemoryBuffer.h>

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <map>

namespace spoke::codegen {
namespace {

constexpr std::size_t most_kept_units = 32;
constexpr int background_niceness = 10;

void send_reply(int socket, const format::reply& reply) { send(socket, &reply, sizeof reply, MSG_NOSIGNAL); }

/// Makes a new process the job's own, with its replies as the standard input.
void settle_in(const format::request& request, const format::request_files& files) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  dup2(files.replies, STDIN_FILENO);
  dup2(files.output, STDOUT_FILENO);
  dup2(files.log, STDERR_FILENO);
  // The thread that started the server may have been bound to one core.
  cpu_set_t cores{};
  for (const std::uint32_t core : request.cores) CPU_SET(core, &cores);
  sched_setaffinity(0, sizeof cores, &cores);
  if (request.is_background) setpriority(PRIO_PROCESS, 0, background_niceness);
}

/// Nothing is destroyed, which would only take time.
[[noreturn]] void finish(const format::kernel_binary& binary) {
  llvm::outs() << format::seal(binary);
  llvm::outs().flush();
  std::_Exit(EXIT_SUCCESS);
}

[[noreturn]] void run_command(std::vector<std::string> command, llvm::StringRef input) {
  const int file = memfd_create("input", 0);
  llvm::raw_fd_ostream(file, false) << input;
  dup2(file, STDIN_FILENO);
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  execv(words.front(), words.data());
  refuse("cannot run " + command.front() + ": " + std::strerror(errno));
}

[[noreturn]] void run_job(const format::job& job, opened_unit& home) {
  if (job.kernel.symbol.empty()) finish({images_in({job.bitcode.at(0), job.kernel.name}), {}});
  kernel_module kernel(job, home);
  load(kernel);
  kernel.step("identify", [](kernel_module& loaded) {
    send_reply(STDIN_FILENO, {.kind = format::reply::identified, .content = identify(loaded)});
  });
  if (char go_on = 0; read(STDIN_FILENO, &go_on, 1) != 1) std::_Exit(EXIT_SUCCESS);
  finish(compile_loaded(kernel));
}

class server {
public:
  void run() {
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGCHLD);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_SETMASK, &endings, nullptr);
    pollfd watched[] = {{STDIN_FILENO, POLLIN, 0}, {signalfd(-1, &endings, SFD_NONBLOCK), POLLIN, 0}};
    for (;;) {
      poll(watched, std::size(watched), -1);
      if (signalfd_siginfo ended{}; read(watched[1].fd, &ended, sizeof ended) > 0) report_endings(WNOHANG);
      if (watched[0].revents == 0) continue;
      format::request_packet packet;
      if (recvmsg(STDIN_FILENO, &packet.header, 0) <= 0) break;
      accept(packet.files());
    }
    for (const pid_t job : llvm::make_first_range(running_)) kill(job, SIGKILL);
    report_endings(0);
  }

private:
  struct kept_unit {
    std::string bitcode;
    opened_unit opened;
  };

  void report_endings(int options) {
    int status = 0;
    for (pid_t job = 0; (job = waitpid(-1, &status, options)) > 0;) {
      const int replies = running_.extract(job).mapped();
      send_reply(replies, {.status = status});
      close(replies);
    }
  }

  void accept(const format::request_files& files) {
    const auto input = value_or_refuse(
        llvm::errorOrToExpected(llvm::MemoryBuffer::getOpenFile(files.input, "a request", -1, false)),
        "read a request");
    auto request = format::decode<format::request>(input->getBuffer());
    if (!complete(request.job)) {
      send_reply(files.replies, {.kind = format::reply::lacks_units});
    } else {
      opened_unit& home = home_of(request.job);
      const pid_t job = fork();
      if (job == 0) {
        // Only our own are closed: tools such as compute-sanitizer keep files open in each process.
        for (const int replies : llvm::make_second_range(running_)) close(replies);
        settle_in(request, files);
        if (!request.command.empty()) run_command(request.command, request.job.bitcode.at(0));
        run_job(request.job, home);
      }
      if (job > 0) running_[job] = dup(files.replies);
    }
    for (const int file : {files.replies, files.output, files.log, files.input}) close(file);
  }

  /// Keeps the job's large units, and gives it those that were left out. Returns whether it now has all.
  bool complete(format::job& job) {
    if (units_.size() > most_kept_units) units_.clear();
    for (auto [content, bitcode] : llvm::zip(job.contents, job.bitcode)) {
      if (bitcode.size() >= format::smallest_kept_unit && !units_.contains(content.hex()))
        units_[content.hex()].bitcode = bitcode;
      if (const auto kept = units_.find(content.hex()); kept != units_.end()) bitcode = kept->second.bitcode;
    }
    return !llvm::is_contained(job.bitcode, "") || job.contents.empty();
  }

  /// If the unit cannot be opened, the job tries again and says why.
  opened_unit& home_of(const format::job& job) {
    const auto kept = job.contents.empty() ? units_.end() : units_.find(job.contents.front().hex());
    if (kept == units_.end()) return unopened_;
    opened_unit& home = kept->second.opened;
    if (!home.module) {
      auto module = llvm::getLazyBitcodeModule({kept->second.bitcode, "a unit's device code"}, *home.context);
      if (llvm::Error error = std::move(module).moveInto(home.module)) llvm::consumeError(std::move(error));
    }
    return home;
  }

  std::map<std::string, kept_unit> units_;
  opened_unit unopened_;
  /// Each job's process, and the socket for its replies.
  std::map<pid_t, int> running_;
};

}  // namespace

int serve() {
  int kind = 0;
  socklen_t size = sizeof kind;
  if (getsockopt(STDIN_FILENO, SOL_SOCKET, SO_TYPE, &kind, &size) != 0 || kind != SOCK_SEQPACKET)
    refuse("give a program, an object or an .ll file; --help lists the options");
  // As the program's child, the server would hold up a `wait` for all its children.
  const pid_t detached = fork();
  if (detached < 0) refuse(llvm::Twine("cannot start a process: ") + std::strerror(errno));
  if (detached == 0) server().run();
  std::_Exit(EXIT_SUCCESS);
}

}  // namespace spoke::codegen
