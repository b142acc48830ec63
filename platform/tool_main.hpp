// The entry point of Weft's command-line programs, which link weft_tool_main and define this in place of main.
#pragma once

#include <string>
#include <vector>

namespace weft {

// `arguments` follow the program's name and are UTF-8: Windows gives main only what fits its ANSI code page.
int tool_main(const std::vector<std::string>& arguments);

}  // namespace weft
