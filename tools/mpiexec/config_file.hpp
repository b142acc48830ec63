// The file of -configfile: one part of `A : B` on each line.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace weft::launch {

// The words of one line, up to a comment. Throws std::invalid_argument if a quotation is left open.
std::vector<std::string> words_in(std::string_view line, std::string_view separators);

// The command line that the text stands for. Throws std::invalid_argument, naming `file` and the line.
std::vector<std::string> config_words(std::string_view content, std::string_view file);

std::vector<std::string> read_config_file(const std::string& file);

}  // namespace weft::launch
