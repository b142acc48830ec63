// Describes a child process to start. All text is UTF-8.
#pragma once

#include <string>
#include <utility>
#include <vector>

namespace weft {

using Variables = std::vector<std::pair<std::string, std::string>>;

enum class Input {
  none,    // it gets end-of-file
  shared,  // our own standard input
  piped,   // what we write to it
};

struct Command {
  std::string executable;              // an absolute path
  std::vector<std::string> arguments;  // starting with the program's name
  std::string directory;               // empty for ours
  Variables variables;                 // added to our environment; later entries win
  std::vector<int> processors;         // to bind it to; empty for no binding
  Input input = Input::none;
  bool wants_terminal = false;   // its standard output is a pseudo-terminal, if the system has one to give
  bool separate_errors = false;  // otherwise its standard error joins its standard output
  bool is_helper = false;        // it carries our words to others, so interrupts and kill_all() spare it
};

}  // namespace weft
