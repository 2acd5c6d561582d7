#pragma once

#include <array>
#include <cstdlib>
#include <optional>
#include <utility>

namespace spoke::tools {

struct job_rank {
  long rank;
  long size;
};

/// This process's place in a parallel job, as Open MPI, MPICH or Slurm's srun gives it.
inline std::optional<job_rank> find_job_rank() {
  static constexpr std::array variables{std::pair{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                        std::pair{"PMI_RANK", "PMI_SIZE"},
                                        std::pair{"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}};
  for (const auto& [rank_variable, size_variable] : variables) {
    const char* const rank = std::getenv(rank_variable);
    const char* const size = std::getenv(size_variable);
    if (rank && size) return job_rank{std::strtol(rank, nullptr, 10), std::strtol(size, nullptr, 10)};
  }
  return std::nullopt;
}

}  // namespace spoke::tools
