// Choosing the shape of a grid.
#pragma once

#include <span>

namespace weft {

// Replaces the zeros in `sizes`, largest first, so that the product of all is `nodes`. The largest and the smallest
// of the new sizes are as close as they can be; among equals, the smaller sizes are as large as they can be.
void dims_create(int nodes, std::span<int> sizes);

}  // namespace weft
