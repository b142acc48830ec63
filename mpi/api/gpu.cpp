#include <mpi-ext.h>

#include "platform/compiler.hpp"

extern "C" WEFT_EXPORT int MPIX_Query_cuda_support() { return MPIX_CUDA_AWARE_SUPPORT; }
