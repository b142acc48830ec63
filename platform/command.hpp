// Describes a child process to start. All text is UTF-8.
#pragma once

#include <string>
#include <utility>
#include <vector>

namespace weft {

using Variables = std::vector<std::pair<std::string, std::string>>;

struct Command {
  std::string executable;              // an absolute path
  std::vector<std::string> arguments;  // starting with the program's name
  std::string directory;               // empty for ours
  Variables variables;                 // added to our environment; later entries win
  std::vector<int> processors;         // to bind it to; empty for no binding
  bool reads_input = false;            // it shares our standard input; otherwise it gets end-of-file
  bool wants_terminal = false;         // its standard output is a pseudo-terminal, if the system has one to give
  bool separate_errors = false;        // otherwise its standard error joins its standard output
};

}  // namespace weft
