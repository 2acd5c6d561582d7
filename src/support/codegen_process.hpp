// Jobs for spoke-codegen, which is started at the first and stopped when the program ends.
#pragma once

#include "format/service.hpp"
#include "support/file.hpp"

#include <optional>
#include <string>

namespace spoke {

/// Any thread may have one. Its members throw errc::build if spoke-codegen is missing, fails, crashes or is
/// killed.
class codegen_job {
public:
  /// Returns when the kernel has been loaded. The job is abandoned unless `finish` is called.
  explicit codegen_job(const format::job& job, bool is_background = false);
  explicit codegen_job(format::request request);
  codegen_job(const codegen_job&) = delete;
  codegen_job& operator=(const codegen_job&) = delete;
  ~codegen_job();

  /// See format::reply.
  const format::digest& content() const { return content_; }

  /// Returns the sealed binary.
  std::string finish();

  /// What a command wrote.
  std::string output() const { return output_->read_all(); }

private:
  void submit(const format::request& request);
  void await_reply();
  std::string messages_if_successful() const;

  const std::string subject_;
  std::optional<file> output_;
  std::optional<file> log_;
  std::optional<file> replies_;
  /// Empty if the server has gone.
  std::optional<format::reply> last_;
  format::digest content_;
};

inline std::string run_codegen(const format::job& job) { return codegen_job(job).finish(); }

/// Runs a program as a job, so that it is no child of this one's and does not outlast it. Returns its output.
std::string run_beside_codegen(std::vector<std::string> command, std::string_view input, bool is_background);

}  // namespace spoke
