#include "mpi/core/names.hpp"

#include <algorithm>
#include <span>

namespace weft {
namespace {

constexpr NamedValue handles[] = {
#include "handle_names.inc"
};

constexpr NamedValue error_classes[] = {
#include "error_names.inc"
};

const NamedValue* find(std::span<const NamedValue> table, std::uintptr_t value) {
  const auto found = std::ranges::find(table, value, &NamedValue::value);
  return found != table.end() ? &*found : nullptr;
}

}  // namespace

const NamedValue* find_predefined_handle(const void* handle) {
  return find(handles, reinterpret_cast<std::uintptr_t>(handle));
}

const NamedValue* find_error_class(int error_class) { return find(error_classes, error_class); }

}  // namespace weft
