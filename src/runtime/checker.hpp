// What the checking device needs to know beyond the backend interface: the order that the program asked for,
// which is less than a stream gives, and the names of things.
#pragma once

#include <spoke/call_site.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace spoke {

struct allocation;
struct command;
class timeline;

/// Counts from 1 in the order of submission. 0 is the runtime's own work, which is ordered with everything.
using command_id = std::uint32_t;

/// Any thread may call, with any of the runtime's mutexes held.
class checker {
public:
  /// Returns the offset from __spoke_dynamic_local() for the local accessor that `work` reserves next.
  virtual std::size_t place_local_accessor(command& work, std::size_t bytes) = 0;

  /// `work.after` holds every command that the program or a buffer made it follow.
  virtual command_id note_submitted(const timeline& line, const command& work) = 0;
  /// What this thread gives to a stream from now on is part of `work`.
  virtual void note_issuing(const command& work) = 0;
  /// The host has seen the end of a command, or of all that a queue holds.
  virtual void note_finished(command_id command) = 0;
  virtual void note_finished(const timeline& line) = 0;

  virtual void note_allocated(const allocation& made) = 0;
  /// Ordinary host memory that has a label, such as a View in Kokkos::HostSpace.
  virtual void note_host_block(const void* address, std::size_t bytes, const char* label) = 0;
  virtual void forget_host_block(const void* address) = 0;
  /// The program is freeing USM. Returns false if it has freed it before.
  virtual bool note_freeing(const void* address, call_site site) = 0;

protected:
  ~checker() = default;
};

/// Null unless the checking device has been opened.
inline constinit std::atomic<checker*> active_checker{nullptr};

}  // namespace spoke
