#include "tools/mpiexec/config_file.hpp"

#include <algorithm>
#include <iterator>
#include <stdexcept>

#include "platform/text.hpp"
#include "platform/text_file.hpp"

namespace weft::launch {
namespace {

constexpr std::string_view blanks = " \t\r";

// A backslash is an ordinary letter, for the sake of Windows paths.
std::string take_word(std::string_view& line, std::string_view separators) {
  std::string word;
  while (!line.empty() && separators.find(line[0]) == std::string_view::npos) {
    const bool quoted = line[0] == '"' || line[0] == '\'';
    const std::size_t last = quoted ? line.find(line[0], 1) : 0;
    if (last == std::string_view::npos) throw std::invalid_argument("a quotation is not closed");
    word += quoted ? line.substr(1, last - 1) : line.substr(0, 1);
    line.remove_prefix(last + 1);
  }
  return word;
}

}  // namespace

std::vector<std::string> words_in(std::string_view line, std::string_view separators) {
  std::vector<std::string> words;
  for (;;) {
    line.remove_prefix(std::min(line.size(), line.find_first_not_of(separators)));
    if (line.empty() || line[0] == '#') return words;
    words.push_back(take_word(line, separators));
  }
}

std::vector<std::string> config_words(std::string_view content, std::string_view file) {
  if (content.find('\0') != std::string_view::npos) throw std::invalid_argument(text(file, " is not UTF-8 text"));
  if (content.starts_with("\xEF\xBB\xBF")) content.remove_prefix(3);
  std::vector<std::string> words;
  for (int number = 1; !content.empty(); ++number) {
    std::string_view line = content.substr(0, content.find('\n'));
    content.remove_prefix(std::min(content.size(), line.size() + 1));
    line = line.substr(0, line.find_last_not_of(blanks) + 1);
    const bool continued = line.ends_with('\\');
    if (continued) line.remove_suffix(1);
    try {
      std::ranges::move(words_in(line, blanks), std::back_inserter(words));
    } catch (const std::invalid_argument& fault) {
      throw std::invalid_argument(text(file, ':', number, ": ", fault.what()));
    }
    if (!continued && !words.empty() && words.back() != ":") words.emplace_back(":");
  }
  if (!words.empty() && words.back() == ":") words.pop_back();
  return words;
}

std::vector<std::string> read_config_file(const std::string& file) { return config_words(read_text_file(file), file); }

}  // namespace weft::launch
