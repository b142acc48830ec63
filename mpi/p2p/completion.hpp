// Starting, waiting for, testing and freeing requests. The handles given here are valid or MPI_REQUEST_NULL.
// Flags and counts are written through references, because they hold also when a request has failed.
#pragma once

#include <mpi.h>

#include <span>

#include "mpi/core/process.hpp"

namespace weft {

void wait(Process& process, MPI_Request& handle, MPI_Status* status);
void test(Process& process, MPI_Request& handle, int& flag, MPI_Status* status);

void waitall(Process& process, std::span<MPI_Request> handles, MPI_Status* statuses);
void testall(Process& process, std::span<MPI_Request> handles, int& flag, MPI_Status* statuses);

void waitany(Process& process, std::span<MPI_Request> handles, int& index, MPI_Status* status);
void testany(Process& process, std::span<MPI_Request> handles, int& index, int& flag, MPI_Status* status);

void waitsome(Process& process, std::span<MPI_Request> handles, int& count, int* indices, MPI_Status* statuses);
void testsome(Process& process, std::span<MPI_Request> handles, int& count, int* indices, MPI_Status* statuses);

void request_get_status(Process& process, MPI_Request handle, int& flag, MPI_Status* status);
void request_get_status_any(Process& process, std::span<const MPI_Request> handles, int& index, int& flag,
                            MPI_Status* status);
void request_get_status_all(Process& process, std::span<const MPI_Request> handles, int& flag, MPI_Status* statuses);
void request_get_status_some(Process& process, std::span<const MPI_Request> handles, int& count, int* indices,
                             MPI_Status* statuses);

void request_free(Process& process, MPI_Request& handle);
void cancel(Process& process, MPI_Request handle);
void start(Process& process, MPI_Request handle);
void startall(Process& process, std::span<MPI_Request> handles);

}  // namespace weft
