// Joins a job through PMI-1, which Slurm's `srun --mpi=pmi2` and MPICH's mpiexec speak.
#pragma once

#include <memory>

#include "bootstrap/bootstrap.hpp"

namespace weft {

// Null if no such launcher started this process. Returns once every rank of the job has come here.
std::unique_ptr<Bootstrap> join_pmi_job();

}  // namespace weft
