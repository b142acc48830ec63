/* Weft MPI's additions to the standard. */
#ifndef WEFT_MPI_EXT_H
#define WEFT_MPI_EXT_H

#include <mpi.h>

#define MPIX_WEFT_SIMULATOR 1

#ifdef __cplusplus
extern "C" {
#endif

/* Sets *flag to whether the job runs on a simulated network. */
int MPIX_Is_simulated(int* flag);

/* Moves a simulated rank's clock on as if it had computed for so long on a node of speed 1, even with --compute off.
 * In a real run it does nothing. Both calls are allowed before MPI_Init and after MPI_Finalize. */
int MPIX_Declare_computing(double seconds);

#ifdef __cplusplus
}
#endif

#endif
