#include "mpi/rma/hints.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <optional>

namespace weft {
namespace {

constexpr std::string_view granularity_key = "mpi_accumulate_granularity";
constexpr std::string_view gaps_key = "alloc_shared_noncontig";
constexpr std::string_view alignment_key = "mpi_minimum_memory_alignment";

std::optional<std::size_t> number_in(std::string_view value) {
  std::size_t number = 0;
  const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), number);
  return error == std::errc() && end == value.data() + value.size() ? std::optional(number) : std::nullopt;
}

bool is_boolean(std::string_view value) { return value == "true" || value == "false"; }
bool is_number(std::string_view value) { return number_in(value).has_value(); }
bool is_choice_of_operations(std::string_view value) { return value == "same_op" || value == "same_op_no_op"; }

bool is_ordering(std::string_view value) {
  if (value == "none") return true;
  for (;; value.remove_prefix(4)) {
    const std::string_view word = value.substr(0, value.find(','));
    if (word != "rar" && word != "raw" && word != "war" && word != "waw") return false;
    if (word == value) return true;
  }
}

struct Hint {
  std::string_view key;
  std::string_view initial;
  bool (*is_valid)(std::string_view);
  bool shapes_window = false;
};
constexpr std::array known_hints{
    Hint{"no_locks", "false", is_boolean},
    Hint{"accumulate_ordering", "rar,raw,war,waw", is_ordering},
    Hint{"accumulate_ops", "same_op_no_op", is_choice_of_operations},
    Hint{"same_size", "false", is_boolean},
    Hint{"same_disp_unit", "false", is_boolean},
    Hint{granularity_key, "0", is_number, true},
    Hint{gaps_key, "false", is_boolean, true},
};

std::optional<std::string_view> valid_value(const Info& info, const Hint& hint) {
  const std::optional<std::string_view> value = info.find(hint.key);
  return value && hint.is_valid(*value) ? value : std::nullopt;
}

}  // namespace

void win_set_info(Window& window, const Info& info) {
  for (const Hint& hint : known_hints) {
    if (const auto value = valid_value(info, hint); value && !hint.shapes_window) window.hints->set(hint.key, *value);
  }
}

bool win_get_attr(Window& window, AnyWinKey key, void*& value) {
  if (key.made != nullptr) return get_attr(window, *key.made, value);
  switch (key.number) {
    case MPI_WIN_BASE: value = window.base; break;
    case MPI_WIN_SIZE: value = &window.shown.size; break;
    case MPI_WIN_DISP_UNIT: value = &window.shown.unit; break;
    case MPI_WIN_CREATE_FLAVOR: value = &window.shown.flavor; break;
    default: value = &window.shown.model;
  }
  return true;
}

Ref<Info> rma::initial_hints(const Info& given, int flavor) {
  Ref<Info> hints = info_create();
  for (const Hint& hint : known_hints) hints->set(hint.key, valid_value(given, hint).value_or(hint.initial));
  if (flavor != MPI_WIN_FLAVOR_SHARED) hints->erase(gaps_key);
  hints->set(memory_kinds_key, memory_kinds);
  return hints;
}

std::size_t rma::accumulate_granularity(const Info& hints) {
  return number_in(hints.find(granularity_key).value_or("")).value_or(0);
}

bool rma::allows_gaps(const Info& hints) { return hints.find(gaps_key) == "true"; }

std::size_t rma::alignment_in(const Info& hints) {
  constexpr std::size_t largest = std::size_t{1} << 40;
  const std::size_t asked = number_in(hints.find(alignment_key).value_or("")).value_or(0);
  return std::has_single_bit(asked) && asked <= largest ? asked : 1;
}

}  // namespace weft
