// The order of commands that the program asked for. A stream gives more, since it runs them one after
// another, and the checking device must not be misled by that.
#pragma once

#include "backends/interface/checker.hpp"

#include <deque>
#include <map>
#include <vector>

namespace spoke::backend::check {

/// The host's threads count as one: what any has seen finish precedes all that runs later.
class command_order {
public:
  /// What it needs to remember about one stream.
  class stream_record {
    friend command_order;
    /// All later commands follow this one.
    command_id gate_ = 0;
    /// Every command of the stream is one of these, precedes one, or has been seen to finish.
    std::vector<command_id> latest_;
  };

  command_id add(stream_record& stream, std::vector<command_id> after, bool after_all, bool before_all);

  /// The host has seen it finish, and so all that it follows.
  void note_finished(command_id command);
  void note_finished(stream_record& stream);

  bool is_finished(command_id command) const { return nodes_[command].finished; }
  /// Whether `earlier` precedes a command that runs now. A command precedes itself.
  bool precedes(command_id earlier, command_id running) const;

private:
  /// Commands are strung into chains in which each follows the last, so one id stands for a chain's whole
  /// start.
  using chain_id = command_id;

  struct node {
    chain_id chain = 0;
    /// The one before it in its chain.
    command_id previous = 0;
    bool ends_chain = true;
    bool finished = false;
    /// The last command of each chain that it follows, apart from those already finished.
    std::map<chain_id, command_id> follows;
  };

  std::deque<node> nodes_{node{.finished = true, .follows = {}}};
};

}  // namespace spoke::backend::check
