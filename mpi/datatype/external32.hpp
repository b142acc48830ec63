// The standard's portable representation: big-endian, IEEE, with a fixed size for each basic datatype.
#pragma once

#include <cstddef>

#include "mpi/datatype/buffer.hpp"

namespace weft {

// A `datarep` argument that has been found to name it.
struct External32 {};

// An item takes its datatype's `external_size`. An integer that is narrower there loses its high bytes.
void to_external32(const Buffer& items, const Buffer& external);
void from_external32(const Buffer& external, const Buffer& items);

}  // namespace weft
