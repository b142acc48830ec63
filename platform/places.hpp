// Places in a program's code. A place is a short token that can stand inside any text and travel with it. Only whoever
// shows the text pays for finding the source line.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace weft {

// For a return address. Equal tokens mean the same place.
std::string place_of(const void* site);
// The innermost place on this thread's stack that is the program's own.
std::string place_of_caller();
// False for the place of a stack on which nothing was the program's.
inline bool is_known_place(std::string_view place) { return place.size() > 2; }

// Text that has a program's own words in it, made unable to pass for a place or a line of a report.
std::string printable(std::string_view words);

struct SourceLine {
  std::string file;  // as the compiler knew it; empty without debug information
  int line = 0;
  std::string function;  // or else the module and an offset

  // "ring.c:14", or the function.
  std::string label() const;
};

// One for each token. It runs a program for each module, so give it many at once.
std::vector<SourceLine> source_lines(std::span<const std::string> places);

// Puts its label for each token. If one has no line, adds a last line on how to get them.
std::string with_source_lines(std::string_view text);

}  // namespace weft
