// What a device that checks programs needs to know beyond the backend interface: the order that the program
// asked for, which is less than a stream gives, and the names of things.
#pragma once

#include <spoke/call_site.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace spoke {

/// Counts from 1 in the order of submission. 0 is the runtime's own work, which is ordered with everything.
using command_id = std::uint32_t;

namespace backend {

/// A command as the program submitted it.
struct command_note {
  /// Every command that the program or a buffer made it follow.
  std::vector<command_id> after;
  /// Whether it follows all earlier commands of its stream, and whether all later ones follow it.
  bool after_all = false;
  bool before_all = false;
  std::string label;
  // For a kernel.
  bool is_kokkos = false;
  unsigned dimensions = 1;
  std::vector<std::size_t> local_accessor_bytes;
  std::size_t scratch_bytes = 0;
};

/// This base ignores all that it is told, and serves the devices that check nothing. Any thread may call,
/// with any of the runtime's mutexes held.
class checker {
public:
  virtual ~checker() = default;

  /// Streams go by numbers that no other has had lately.
  virtual command_id note_submitted(std::uint32_t /*stream*/, command_note&& /*command*/) { return 0; }
  /// What this thread gives to a stream from now on is part of the command.
  virtual void note_issuing(command_id /*command*/) {}
  /// The host has seen the end of a command, or of all that a stream was given.
  virtual void note_finished(command_id /*command*/) {}
  virtual void note_drained(std::uint32_t /*stream*/) {}

  /// The runtime's own memory has a purpose in place of a label.
  virtual void note_label(const void* /*allocation*/, const std::string& /*label*/, bool /*is_purpose*/) {}
  /// Ordinary host memory that has a label, such as a View in Kokkos::HostSpace.
  virtual void note_host_block(const void* /*address*/, std::size_t /*bytes*/, const char* /*label*/) {}
  virtual void forget_host_block(const void* /*address*/) {}
  /// The program is freeing memory. Returns false if it has freed it before.
  virtual bool note_freeing(const void* /*address*/, call_site /*site*/) { return true; }
};

}  // namespace backend
}  // namespace spoke
