#include "support/node_rank.hpp"

#include "support/environment.hpp"

#include <charconv>

namespace spoke {
namespace {

struct launcher {
  const char* number;
  const char* count;
};

// Slurm comes last, because an mpirun inside its jobs inherits its variables. It sets the count only under
// srun, and lists it for each machine, as in `4(x2),3`. The first is the largest.
constexpr launcher launchers[] = {{"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"},
                                  {"MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE"},
                                  {"MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
                                  {"PMI_LOCAL_RANK", "PMI_LOCAL_SIZE"},
                                  {"SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE"}};

std::optional<unsigned> leading_number(const char* variable) {
  const std::string_view text = environment::text(variable).value_or("");
  unsigned number = 0;
  if (std::from_chars(text.begin(), text.end(), number).ec != std::errc()) return std::nullopt;
  return number;
}

}  // namespace

std::optional<node_rank> find_node_rank() {
  for (const launcher& candidate : launchers) {
    if (const auto number = leading_number(candidate.number))
      return node_rank{*number, leading_number(candidate.count)};
  }
  return std::nullopt;
}

}  // namespace spoke
