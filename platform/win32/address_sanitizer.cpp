#include "platform/address_sanitizer.hpp"

#include <type_traits>

#include "platform/win32/exported.hpp"

namespace weft {

// MSVC and Clang give the sanitizer's library this name.
PoisonSearch find_poison_search() {
  HMODULE library = GetModuleHandleW(L"clang_rt.asan_dynamic-x86_64.dll");
  if (library == nullptr) return nullptr;
  return exported<std::remove_pointer_t<PoisonSearch>>(library, "__asan_region_is_poisoned");
}

}  // namespace weft
