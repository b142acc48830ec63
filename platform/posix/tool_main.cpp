#include "platform/tool_main.hpp"

#include <fcntl.h>
#include <unistd.h>

int main(int argc, char** argv) {
  // A closed standard stream must not lend its number to a file opened later.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDWR);
  }
  return weft::tool_main({argv + 1, argv + argc});
}
