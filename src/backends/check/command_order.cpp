#include "backends/check/command_order.hpp"

#include <algorithm>
#include <utility>

namespace spoke::backend::check {

command_id command_order::add(stream_record& stream, std::vector<command_id> after, bool after_all,
                              bool before_all) {
  const auto id = static_cast<command_id>(nodes_.size());
  after.push_back(stream.gate_);
  if (after_all) {
    after.insert(after.end(), stream.latest_.begin(), stream.latest_.end());
    stream.latest_.clear();
  }
  stream.latest_.push_back(id);
  if (before_all) stream.gate_ = id;

  node& added = nodes_.emplace_back();
  added.chain = id;
  for (const command_id earlier : after) {
    for (const auto& [chain, last] : nodes_[earlier].follows) {
      if (!is_finished(last)) added.follows[chain] = std::max(added.follows[chain], last);
    }
  }
  for (const auto& [chain, last] : added.follows) {
    if (!std::exchange(nodes_[last].ends_chain, false)) continue;
    added.chain = chain;
    added.previous = last;
    break;
  }
  added.follows[added.chain] = id;
  return id;
}

void command_order::note_finished(command_id command) {
  for (const auto& [chain, last] : std::exchange(nodes_[command].follows, {})) {
    for (command_id each = last; !is_finished(each); each = nodes_[each].previous) {
      nodes_[each].finished = true;
      nodes_[each].follows.clear();
    }
  }
}

void command_order::note_finished(stream_record& stream) {
  for (const command_id command : std::exchange(stream.latest_, {})) note_finished(command);
}

bool command_order::precedes(command_id earlier, command_id running) const {
  if (running == 0 || is_finished(earlier)) return true;
  const auto known = nodes_[running].follows.find(nodes_[earlier].chain);
  return known != nodes_[running].follows.end() && known->second >= earlier;
}

}  // namespace spoke::backend::check
