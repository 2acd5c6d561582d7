// How a program talks to spoke-codegen. Both ends come from one build, so this may change freely.
//
// Started with no arguments, spoke-codegen detaches itself and serves the packet socket that is its standard
// input, until that is shut. Each packet is one byte and `request_files`. It forks for each, so that jobs run
// side by side, a crash costs only one, and a large unit is read once for all its kernels.
#pragma once

#include "format/job.hpp"

#include <sys/socket.h>

#include <array>
#include <cstring>

namespace spoke::format {

/// A unit of at least this size stays with the server, and later requests may leave its bitcode empty.
inline constexpr std::size_t smallest_kept_unit = 64 << 10;

struct request {
  /// If its kernel has no symbol, its bitcode is an object for LTO, and the result holds the images in that.
  format::job job;
  /// Where the job may run.
  std::vector<std::uint32_t> cores;
  /// Whether it yields to other work.
  bool is_background = false;
  /// If given, this program runs instead, with the job's one unit as its input. Its output is not sealed.
  std::vector<std::string> command = {};

  static void fields(auto& self, auto& visit) {
    visit(self.job, self.cores, self.is_background, self.command);
  }
};

struct request_files {
  /// A packet socket for `reply`.
  int replies;
  /// Receives one sealed `kernel_binary`.
  int output;
  int log;
  /// Holds the encoded `request`.
  int input;
};

struct reply {
  enum : int {
    /// The request must be sent again, whole.
    lacks_units,
    /// The job goes on when it is sent a byte, and ends if the socket is shut.
    identified,
    ended,
  } kind = ended;
  /// As `waitpid` gives it.
  int status = 0;
  /// Equal for jobs that give the same code, even from different builds of a program.
  digest content = {};
};

/// A message for `sendmsg` or `recvmsg`.
class request_packet {
public:
  explicit request_packet(const request_files& files = {-1, -1, -1, -1}) {
    cmsghdr* const rights = CMSG_FIRSTHDR(&header);
    *rights = {.cmsg_len = CMSG_LEN(sizeof files), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    std::memcpy(CMSG_DATA(rights), &files, sizeof files);
  }
  request_packet(const request_packet&) = delete;
  request_packet& operator=(const request_packet&) = delete;
  ~request_packet() = default;

  request_files files() const {
    request_files found{};
    std::memcpy(&found, control_.data() + CMSG_LEN(0), sizeof found);
    return found;
  }

private:
  char byte_ = 0;
  iovec text_{&byte_, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(request_files))> control_{};

public:
  msghdr header{nullptr, 0, &text_, 1, control_.data(), control_.size(), 0};
};

}  // namespace spoke::format
