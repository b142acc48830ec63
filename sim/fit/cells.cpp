#include "sim/fit/cells.hpp"

#include <algorithm>
#include <regex>
#include <stdexcept>
#include <utility>

#include "platform/letter_case.hpp"
#include "platform/text.hpp"
#include "sim/quantity.hpp"

namespace weft::sim {
namespace {

// Also keeps the recursion of std::regex shallow.
constexpr std::size_t longest_number = 64;

Cells split_at(std::string_view line, char separator) {
  std::vector<std::string> cells(1);
  bool is_quoted = false;
  for (const char letter : line) {
    if (letter == '"') {
      is_quoted = !is_quoted;
    } else if (!is_quoted && (letter == separator || (separator == ' ' && letter == '\t'))) {
      cells.emplace_back();
    } else {
      cells.back() += letter;
    }
  }
  for (std::string& cell : cells) cell = std::string(trim(cell));
  std::vector<std::string> fields = cells;
  if (separator == ' ' || separator == '\t') std::erase(cells, "");
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  cells.erase(cells.begin(), std::ranges::find_if_not(cells, &std::string::empty));
  return {std::move(cells), std::move(fields)};
}

// Captures the digits with their marks, the exponent and the unit.
bool match_number(std::string_view cell, std::cmatch& parts) {
  static const std::regex number(
      "([-+]?(?:[0-9]{1,3}(?:(?:[ ']|\u202f)[0-9]{3})+(?:[.,][0-9]+)?|[.,]?[0-9][0-9.,]*))([eE][-+]?[0-9]+)? ?"
      "([^ 0-9.,:;-]{0,7})");
  return cell.size() <= longest_number && std::regex_match(cell.data(), cell.data() + cell.size(), parts, number);
}

bool is_thousands(std::string_view digits, char mark) {
  static const std::regex with_commas("[-+]?[1-9][0-9]{0,2}(,[0-9]{3})+");
  static const std::regex with_points("[-+]?[1-9][0-9]{0,2}(\\.[0-9]{3})+");
  return std::regex_match(digits.begin(), digits.end(), mark == ',' ? with_commas : with_points);
}

// "4 KiB" and "Latency (us)" are one cell each, even where blanks separate the cells.
std::vector<std::string> join_words(const std::vector<std::string>& words) {
  static const std::regex unit("[(\\[].*|[kKmMgG]?i?B|(n|u|m|\u00b5|\u03bc)s|[kMG]B/s");
  static const std::regex qualifier(
      "#?(avg\\.?|average|mean|min|max|message|msg|one-way|round|trip|round-trip|p[0-9]+|tail)");
  std::vector<std::string> cells;
  bool wants_more = false;
  for (const std::string& word : words) {
    const bool is_short = word.size() <= longest_number;
    const bool is_unit = !cells.empty() && is_short && std::regex_match(word, unit) &&
                         (looks_numeric(cells.back()) || word[0] == '(' || word[0] == '[');
    if (wants_more || is_unit) {
      cells.back() += ' ' + word;
    } else {
      cells.push_back(word);
    }
    wants_more = is_short && std::regex_match(lower_case(word), qualifier);
  }
  return cells;
}

}  // namespace

Cells cells_of(std::string_view line) {
  std::string plain(line);
  for (std::size_t at = 0; (at = plain.find("\u00a0", at)) != std::string::npos;) plain.replace(at, 2, " ");
  if (plain.find_first_not_of(" \t;|,\"") == std::string::npos) return {};
  for (const char separator : {';', '|', '\t'}) {
    if (auto cells = split_at(plain, separator); cells.texts.size() > 1) return cells;
  }
  // Commas may instead be within the numbers.
  auto words = join_words(split_at(plain, ' ').texts);
  const bool are_numbers = words.size() > 1 && std::ranges::all_of(words, [](const std::string& word) {
                             return looks_numeric(word) && !word.ends_with(',') && !word.starts_with(',');
                           });
  auto cells = split_at(plain, ',');
  return are_numbers || cells.texts.size() <= 1 ? Cells{words, words} : cells;
}

bool looks_numeric(std::string_view cell) {
  std::cmatch parts;
  return match_number(cell, parts);
}

std::optional<char> decimal_mark_of(std::string_view cell) {
  std::cmatch parts;
  if (!match_number(cell, parts)) return std::nullopt;
  const std::string digits = parts[1];
  const std::size_t last = digits.find_last_of(".,");
  if (last == std::string::npos || is_thousands(digits, digits[last])) return std::nullopt;
  return digits[last];
}

CellNumber number_in(std::string_view cell, std::optional<char> decimal_mark) {
  const auto refusal = [&](std::string_view cause) { return std::invalid_argument(text('\'', cell, "' ", cause)); };
  std::cmatch parts;
  if (!match_number(cell, parts)) throw refusal("is not a number");
  std::string digits = parts[1];
  if (!decimal_mark && is_thousands(digits, ',')) {
    throw refusal("could have decimals or thousands; write decimals with a point, and thousands without a mark");
  }
  const char mark = decimal_mark_of(cell).value_or(decimal_mark.value_or('.'));
  const char thousands = mark == '.' ? ',' : '.';
  const std::string whole = digits.substr(0, digits.find(mark));
  if (whole.find(thousands) != std::string::npos && !is_thousands(whole, thousands)) throw refusal("is not a number");
  std::erase_if(digits, [&](char letter) { return letter != mark && letter != '-' && (letter < '0' || letter > '9'); });
  std::ranges::replace(digits, mark, '.');
  const std::optional<double> value = parse_number(digits + parts.str(2));
  if (!value) throw refusal("is not a number");
  if (*value < 0) throw refusal("is negative");
  return {*value, parts[3]};
}

}  // namespace weft::sim
