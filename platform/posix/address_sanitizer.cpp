#include "platform/address_sanitizer.hpp"

#include <dlfcn.h>

namespace weft {

PoisonSearch find_poison_search() {
  return reinterpret_cast<PoisonSearch>(dlsym(RTLD_DEFAULT, "__asan_region_is_poisoned"));
}

}  // namespace weft
