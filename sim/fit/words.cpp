#include "sim/fit/words.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

#include "platform/letter_case.hpp"
#include "platform/text.hpp"
#include "sim/quantity.hpp"

namespace weft::sim {
namespace {

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> any) {
  return std::ranges::find(any, word) != any.end();
}

void replace_all(std::string& letters, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = letters.find(from, at)) != std::string::npos; at += to.size()) {
    letters.replace(at, from.size(), to);
  }
}

bool is_second(std::string_view word) { return is_one_of(word, {"s", "sec", "secs", "second", "seconds"}); }

bool is_quantity(std::string_view word) {
  return is_one_of(word, {"latency", "time", "rtt", "bandwidth", "bw", "throughput", "size", "length"});
}

bool is_qualifier(std::string_view word) {
  return is_one_of(word, {"avg", "average", "mean", "median", "p", "one", "way", "oneway", "half", "round", "trip",
                          "roundtrip", "of", "per", "message", "msg"});
}

// Such as "kbit" or "MiB".
struct Amount {
  int power = 0;
  bool is_binary = false;
  bool is_bits = false;
};

std::optional<Amount> amount_of(std::string_view word) {
  constexpr auto prefixes = std::to_array<std::string_view>({"", "k", "m", "g", "t"});
  int power = 0;
  for (const std::string_view prefix : prefixes) {
    if (word.starts_with(prefix)) {
      std::string_view rest = word.substr(prefix.size());
      const bool is_binary = power > 0 && rest.starts_with('i');
      if (is_binary) rest.remove_prefix(1);
      const bool is_bits = is_one_of(rest, {"bit", "bits"});
      if (is_bits || is_one_of(rest, {"b", "byte", "bytes"})) return Amount{power, is_binary, is_bits};
    }
    ++power;
  }
  return std::nullopt;
}

}  // namespace

Words::Words(std::string_view written) {
  std::string letters(written);
  // "Mb" is bits and "MB" bytes. "mb" and "gb" have lost their case, and benchmarks count bytes.
  for (const std::string_view bits : {"kb/", "Kb/", "Mb/", "Gb/", "Tb/", "Kib/", "Mib/", "Gib/"}) {
    replace_all(letters, bits, text(bits.substr(0, bits.size() - 1), "it/"));
  }
  replace_all(letters, "Bps", "B/s");
  letters = lower_case(letters);
  replace_all(letters, "bps", "bit/s");
  replace_all(letters, "/", " per ");
  const std::size_t bracket = letters.find_first_of("([");
  has_factor_ = bracket != std::string::npos && letters.find_first_of("0123456789", bracket) == bracket + 1;
  for (char& letter : letters) {
    // The last byte of either sign for micro, and the only one in Windows' code page.
    if (letter == '\xB5' || letter == '\xBC') letter = 'u';
    if (letter < 'a' || letter > 'z') letter = ' ';
  }
  for (const std::string_view prefix : {"nano", "micro", "milli", "kilo", "mega", "giga", "tera"}) {
    const std::string_view symbol = prefix == "micro" ? "u" : prefix.substr(0, 1);
    replace_all(letters, text(prefix, ' '), symbol);
    replace_all(letters, prefix, symbol);
  }
  words_ = split(letters, ' ');
  std::erase(words_, "");
}

bool Words::has(std::initializer_list<std::string_view> any) const {
  return std::ranges::find_first_of(words_, any) != words_.end();
}

std::optional<double> Words::seconds() const {
  if (has_factor_) return std::nullopt;
  for (const std::string_view word : words_) {
    if (!is_second(word.substr(1))) continue;
    if (word.front() == 'n') return 1e-9;
    if (word.front() == 'u') return 1e-6;
    if (word.front() == 'm') return 1e-3;
  }
  return std::ranges::any_of(words_, is_second) ? std::optional(1.0) : std::nullopt;
}

std::optional<double> Words::bytes_a_second() const {
  if (has_factor_) return std::nullopt;
  for (const std::string& word : words_) {
    const std::optional<Amount> amount = amount_of(word);
    if (!amount || (!amount->is_bits && std::ranges::none_of(words_, is_second))) continue;
    // A bare "Mbit" is commonly a rate, but "Mbit/ms" is another.
    if (has({"per"}) && !is_rate()) continue;
    if (std::ranges::none_of(words_, is_second) && has({"size", "length"})) continue;
    return std::pow(amount->is_binary ? 1024 : 1000, amount->power) / (amount->is_bits ? 8 : 1);
  }
  return std::nullopt;
}

// Benchmarks double their sizes, so their K is 1,024.
std::optional<double> Words::bytes() const {
  if (has_factor_) return std::nullopt;
  std::optional<double> largest;
  for (const std::string& word : words_) {
    const std::optional<Amount> amount = amount_of(is_one_of(word, {"k", "m", "g"}) ? word + 'b' : word);
    if (amount && !amount->is_bits) largest = std::max(largest.value_or(1), std::pow(1024, amount->power));
  }
  return largest;
}

bool Words::is_rate() const {
  const auto is_per_second = [](std::string_view one, std::string_view next) {
    return one == "per" && is_second(next);
  };
  return std::ranges::adjacent_find(words_, is_per_second) != words_.end();
}

bool Words::has_no_unit() const {
  const auto quantity = std::ranges::find_if(words_, is_quantity);
  return !has_factor_ && quantity != words_.end() && std::all_of(quantity, words_.end(), [](std::string_view word) {
    return is_quantity(word) || is_qualifier(word);
  });
}

}  // namespace weft::sim
