// mpicc and mpicxx. The build says which, in WEFT_WRAPPER_SETTING and WEFT_WRAPPER_COMPILER.
#include <algorithm>
#include <exception>
#include <system_error>

#include "bootstrap/settings.hpp"
#include "platform/console.hpp"
#include "platform/process.hpp"
#include "platform/text.hpp"
#include "platform/tool_main.hpp"
#include "tools/wrappers/wrapper.hpp"

namespace weft {
namespace {

using wrapper::Words;

constexpr Setting compiler_setting = Setting::WEFT_WRAPPER_SETTING;
constexpr int compiler_not_found = 127;

// A path with spaces, or else words such as "ccache gcc".
Words chosen_compiler() {
  const std::string chosen = value_of(compiler_setting);
  const Words words = executable_at(to_path(chosen)) ? Words{chosen} : split(chosen, ' ');
  return words.empty() ? Words{WEFT_WRAPPER_COMPILER} : words;
}

// A linker says only that it skipped the library, or that it does not know the file's format.
void explain_failed_link(Words compiler, const Words& arguments) {
  const std::string ours = "this Weft MPI is for " WEFT_TARGET;
  if (sizeof(void*) == 8 && std::ranges::count(arguments, "-m32") != 0) {
    return report(text("-m32 builds a 32-bit program, but ", ours));
  }
  compiler.emplace_back("-dumpmachine");
  std::string target;
  if (run_program(compiler, &target) != 0) return;
  target.erase(target.find_last_not_of("\r\n") + 1);
  const bool is_triplet = target.find('-') != std::string::npos && target.find_first_of(" \n") == std::string::npos;
  if (!is_triplet || wrapper::same_target(target, WEFT_TARGET)) return;
  report(text("'", compiler[0], "' builds programs for ", target, ", but ", ours, "; name a matching compiler in ",
              name_of(compiler_setting)));
}

int wrap(const Words& arguments) {
  const wrapper::Toolchain toolchain{.compiler = chosen_compiler(),
                                     .prefix = own_executable().parent_path().parent_path(),
                                     .records_library_path = !conventions.libraries_on_path,
                                     .import_library = WEFT_IMPORT_LIBRARY};
  if (const std::optional<std::string> answer = wrapper::answer_query(toolchain, arguments)) {
    return write_all(Stream::out, encode_for(Stream::out, *answer + '\n')) ? EXIT_FAILURE : EXIT_SUCCESS;
  }
  try {
    const int status = run_program(wrapper::compiler_command(toolchain, arguments));
    if (status != 0 && wrapper::links(arguments)) explain_failed_link(toolchain.compiler, arguments);
    return status;
  } catch (const std::system_error& error) {
    report(text(error.what(), "; install that compiler, or name another in ", name_of(compiler_setting)));
    return compiler_not_found;
  }
}

}  // namespace

int tool_main(const Words& arguments) {
  try {
    return wrap(arguments);
  } catch (const std::exception& error) {
    report(error.what());
    return EXIT_FAILURE;
  }
}

}  // namespace weft
