#include "bootstrap/rank_table.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "platform/text.hpp"

namespace weft {
namespace {

constexpr char number_mark = '\x01';
constexpr std::size_t most_runs = 4;
constexpr std::size_t most_entries = 12;
constexpr std::size_t widest_names = 24;
// Plain numbers are easier to read than a formula.
constexpr std::size_t most_ranks_shown_apart = 3;

}  // namespace

void Phrase::add_part(std::string_view words) {
  for (const char letter : words) words_ += letter == number_mark ? '?' : letter;
}

void Phrase::add_part(int number) {
  words_ += number_mark;
  numbers_.push_back(number);
}

void Phrase::add_part(const Phrase& other) {
  words_ += other.words_;
  numbers_.insert(numbers_.end(), other.numbers_.begin(), other.numbers_.end());
}

std::string list_of_ranks(const std::vector<int>& ranks) {
  std::string list;
  std::size_t runs = 0;
  for (std::size_t first = 0, end = 1; first < ranks.size(); first = end++) {
    if (runs++ == most_runs) return text(list, ", ... (", ranks.size(), " in all)");
    while (end < ranks.size() && ranks[end] == ranks[end - 1] + 1) ++end;
    list += text(first == 0 ? "" : ", ", ranks[first], end - first > 1 ? text('-', ranks[end - 1]) : "");
  }
  return list;
}

void RankTable::add(const std::string& job, int job_size, int rank, const Phrase& state) {
  const auto [found, is_new] = entry_for_.try_emplace({job, state.words_}, entries_.size());
  if (is_new) entries_.push_back({job, job_size, state.words_, {}, {}});
  entries_[found->second].ranks.push_back(rank);
  entries_[found->second].numbers.push_back(state.numbers_);
}

// A constant, a formula in the rank r that may wrap around the job, or the first few values.
std::string RankTable::shared_number(const Entry& entry, std::size_t slot) {
  const auto value = [&](std::size_t index) { return std::int64_t{entry.numbers[index][slot]}; };
  const auto offset = [&](std::size_t index) { return value(index) - entry.ranks[index]; };
  const auto is_constant = [&](auto function) {
    for (std::size_t index = 1; index < entry.ranks.size(); ++index) {
      if (function(index) != function(0)) return false;
    }
    return true;
  };
  const auto plus = [](std::int64_t step) { return step == 0 ? "r" : text('r', step < 0 ? '-' : '+', std::abs(step)); };
  const std::int64_t size = entry.job_size;
  const auto step_in_ring = [&](std::size_t index) { return (offset(index) + size + size / 2) % size - size / 2; };
  if (is_constant(value)) return text(value(0));
  if (is_constant(offset)) return plus(offset(0));
  if (is_constant(step_in_ring)) return text('(', plus(step_in_ring(0)), ")%", size);
  return text(value(0), '|', value(1), '|', value(2), "|...");
}

std::pair<std::string, std::string> RankTable::show(const Entry& entry) {
  std::string state;
  bool has_formula = false;
  std::size_t slot = 0;
  for (const char letter : entry.words) {
    const std::string part = letter == number_mark ? shared_number(entry, slot++) : std::string(1, letter);
    has_formula = has_formula || (letter == number_mark && part.find('r') != std::string::npos);
    state += part;
  }
  const char* const ranks = entry.ranks.size() == 1 ? "rank " : has_formula ? "ranks r = " : "ranks ";
  return {text(entry.job, ranks, list_of_ranks(entry.ranks)), state};
}

std::string RankTable::lines() const {
  std::vector<Entry> entries;
  for (const Entry& entry : entries_) {
    const bool are_alike = std::ranges::count(entry.numbers, entry.numbers[0]) == std::ssize(entry.numbers);
    if (are_alike || entry.ranks.size() > most_ranks_shown_apart) {
      entries.push_back(entry);
      continue;
    }
    for (std::size_t index = 0; index < entry.ranks.size(); ++index) {
      entries.push_back({entry.job, entry.job_size, entry.words, {entry.ranks[index]}, {entry.numbers[index]}});
    }
  }
  std::ranges::stable_sort(entries, {}, [](const Entry& entry) { return std::pair(entry.job, entry.ranks[0]); });

  std::vector<std::pair<std::string, std::string>> shown;
  std::size_t width = 0;
  std::size_t ranks_left_out = 0;
  for (const Entry& entry : entries) {
    if (shown.size() == most_entries) {
      ranks_left_out += entry.ranks.size();
    } else if (const std::size_t name = shown.emplace_back(show(entry)).first.size(); name <= widest_names) {
      width = std::max(width, name);
    }
  }
  std::string lines;
  for (const auto& [names, state] : shown) {
    std::string start = names.size() <= width ? names : "";
    if (start.empty()) lines += text("\n  ", names);
    for (const std::string& line : split(state, '\n')) {
      lines += text("\n  ", start, std::string(width - start.size() + 2, ' '), line);
      start.clear();
    }
  }
  if (ranks_left_out == 0) return lines;
  return text(lines, "\n  and ", ranks_left_out, " more in ", entries.size() - shown.size(), " other states");
}

}  // namespace weft
