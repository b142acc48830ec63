#include "platform/tool_main.hpp"

#include "platform/win32/win32.hpp"

extern "C" int wmain(int argc, wchar_t** argv) {
  std::vector<std::string> arguments;
  for (int index = 1; index < argc; ++index) arguments.push_back(weft::narrow(argv[index]));
  return weft::tool_main(arguments);
}
