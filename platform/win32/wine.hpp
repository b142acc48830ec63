// A program that runs under Wine was compiled on the host, so that is where its toolchain is.
#pragma once

#include "platform/frames.hpp"

namespace weft {

bool is_under_wine();
RunBinutil run_on_wine_host;

}  // namespace weft
