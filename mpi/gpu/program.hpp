// A datatype's loop program in the form that the GPU runs.
#pragma once

#include <cstddef>

#include "devices/cuda/context.hpp"
#include "mpi/datatype/buffer.hpp"
#include "mpi/gpu/work.hpp"

namespace weft::gpu {

// For `bytes` of the packed form of `buffer`, from `offset` on. A program is copied to the GPU on first use.
Side side_of(cuda::Context& context, const Buffer& buffer, std::size_t offset, std::size_t bytes);

inline Side run_at(const void* start) { return {.base = cuda::address_of(start)}; }

// The widest item in which `bytes` can be moved.
Word widest_item(const Side& one, const Side& other, std::size_t bytes);

}  // namespace weft::gpu
