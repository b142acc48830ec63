// A program that runs under Wine was compiled on the host, so that is where its toolchain is.
#pragma once

#include "platform/frames.hpp"

namespace weft {

bool is_under_wine();
Addr2line addr2line_of_wine_host;

}  // namespace weft
