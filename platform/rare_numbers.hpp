// The 2- and 16-byte numbers of Fortran, which C++20 lacks. Each is `void` where the compiler has no such type.
#pragma once

#include <limits>
#include <type_traits>

namespace weft {

#if defined(__SIZEOF_INT128__)
using Int128 = __int128;
using Uint128 = unsigned __int128;
#else
using Int128 = void;
using Uint128 = void;
#endif

#if defined(__FLT16_MAX__) && defined(__x86_64__)
using Float16 = _Float16;
#elif defined(__aarch64__)
using Float16 = __fp16;
#else
using Float16 = void;
#endif

#if defined(__SIZEOF_FLOAT128__) && defined(__x86_64__)
using Float128 = __float128;
#else
using Float128 = std::conditional_t<std::numeric_limits<long double>::digits == 113, long double, void>;
#endif

}  // namespace weft
