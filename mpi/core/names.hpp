// The standard's names for predefined handles and error classes.
#pragma once

#include <cstdint>

namespace weft {

struct NamedValue {
  std::uintptr_t value;
  const char* name;
  const char* meaning;
};

// Both give null for a value that the standard does not name.
const NamedValue* find_predefined_handle(const void* handle);
const NamedValue* find_error_class(int error_class);

}  // namespace weft
