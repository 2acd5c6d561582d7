#include "runtime/graphs/step.hpp"

#include "runtime/commands/preparation.hpp"
#include "runtime/kernels/kernel.hpp"

#include <algorithm>

namespace spoke {

recorded_command::recorded_command(const command& given) {
  work_.action = given.action;
  work_.payload = given.payload;
  work_.detach_from_submitter();
  work_.further_copies = given.further_copies;
  work_.requirements = given.requirements;
  work_.local_memory = given.local_memory;
  work_.local_accessor_bytes = given.local_accessor_bytes;
  if (given.label) work_.label = label_.assign(given.label).c_str();
  if (given.constants) work_.constants = &(constants_ = *given.constants);
}

std::shared_ptr<const recorded_command> keep(command& work, device& target) {
  prepare(work, target);
  // Other variants may be compiled after its library has been closed.
  if (const auto* launch = std::get_if<kernel_command>(&work.action)) keep_bitcode(launch->source->linked());
  return std::make_shared<recorded_command>(work);
}

void sort_without_repeats(std::vector<std::uint32_t>& positions) {
  std::ranges::sort(positions);
  positions.erase(std::ranges::unique(positions).begin(), positions.end());
}

}  // namespace spoke
