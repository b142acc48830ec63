// How this build lays out C's types.
#pragma once

#include <bit>
#include <limits>
#include <string>

#include "platform/text.hpp"

namespace weft {

// For people to read. Processes whose texts are equal can exchange the bytes of any C type.
inline std::string data_format() {
  return text(std::endian::native == std::endian::little ? "little" : "big", "-endian, ", sizeof(void*),
              "-byte pointers, ", sizeof(long), "-byte long, ", sizeof(wchar_t), "-byte wchar_t, ", sizeof(long double),
              "-byte long double with ", std::numeric_limits<long double>::digits, " bits of precision");
}

}  // namespace weft
