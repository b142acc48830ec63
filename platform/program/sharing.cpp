#include "platform/program/sharing.hpp"

#include "platform/program/clock_calls.hpp"
#include "platform/program/instance.hpp"
#include "platform/program/program_file.hpp"
#include "platform/text.hpp"

namespace weft {
namespace {

// These remember nothing between calls, or only what their arguments name.
constexpr std::string_view stateless_in_c =
    "malloc calloc realloc free aligned_alloc memchr memcmp memcpy memmove memset strcat strchr strcmp strcoll strcpy "
    "strcspn strdup strerror strlen strncat strncmp strncpy strndup strnlen strpbrk strrchr strspn strstr strxfrm "
    "atof atoi atol atoll strtod strtof strtol strtold strtoll strtoul strtoull strtoimax strtoumax abs labs llabs div "
    "ldiv lldiv qsort bsearch sprintf snprintf vsprintf vsnprintf sscanf vsscanf isalnum isalpha isblank iscntrl "
    "isdigit isgraph islower isprint ispunct isspace isupper isxdigit tolower toupper isw* towlower towupper wcs* "
    "wmem* "
    "wctype wctob btowc mbrtowc wcrtomb mbsrtowcs mbstowcs swprintf vswprintf localeconv remove rename "
    "difftime mktime strftime abort setjmp longjmp frexp ldexp modf";

// The little that the C++ library keeps for the whole process, other than the streams that each instance has a copy of.
constexpr std::string_view shared_in_cxx[] = {
    "_M_start_thread", "6locale6global", "set_terminate", "set_unexpected", "set_new_handler",      "4wcin",
    "5wcout",          "5wcerr",         "5wclog",        "current_path",   "set_default_resource", "__atomic_futex"};

bool is_stateless(const ProgramFile::Symbol& import) {
  const std::string_view name = import.name;
  if (is_listed("MPI_* PMPI_* MPIX_* shmem_* pshmem_*", name)) return true;
  if (import.library.starts_with("libstdc++")) {
    return std::ranges::none_of(shared_in_cxx, [&](std::string_view part) { return name.find(part) != name.npos; });
  }
  if (!import.is_variable && is_listed(known_imports.stateless_libraries, import.library)) {
    return !is_listed(known_imports.revealing, name);
  }
  // glibc has several names for one function.
  std::string_view plain = name;
  if (is_listed("__isoc99_* __isoc23_*", plain)) plain.remove_prefix(std::string_view("__isoc99_").size());
  if (plain.starts_with("__") && plain.ends_with("_chk")) plain = plain.substr(2, plain.size() - 6);
  if (plain.ends_with("64")) plain.remove_suffix(2);
  return is_listed(stateless_in_c, plain) || is_listed(known_imports.stateless, plain) ||
         is_listed(known_imports.stateless, name);
}

void check_libraries(const ProgramFile& file) {
  const auto is_mpi = [](const std::string& library) { return library == known_imports.mpi_library; };
  if (std::ranges::none_of(file.libraries, is_mpi))
    throw Unshareable("the program is not itself linked to this MPI library");
  for (const std::string& library : file.libraries) {
    if (!is_mpi(library) && !is_listed(known_imports.libraries, library))
      throw Unshareable(text("the program loads ", library));
  }
}

}  // namespace

Sharing examine_program(const std::filesystem::path& executable) try {
  const ProgramFile file = read_program_file(executable);
  check_libraries(file);
  const std::vector<Redirect> replaced = instance_redirects();
  const std::vector<Redirect> clocks = clock_calls().redirects;
  Sharing sharing{.variable_bytes = file.variable_bytes};
  for (const ProgramFile::Symbol& import : file.imports) {
    if (find_redirect(replaced, import.name) != nullptr || is_stateless(import)) {
      sharing.safe_calls.push_back(import.name);
      continue;
    }
    if (import.is_variable) throw Unshareable(text("the program uses the variable ", import.name));
    if (is_listed(known_imports.revealing, import.name)) {
      sharing.revealing_calls.push_back(import.name);
    } else if (find_redirect(clocks, import.name) == nullptr) {
      sharing.unsafe_calls.push_back(import.name);
    }
  }
  return sharing;
} catch (const Unshareable& reason) {
  return {.obstacle = reason.what()};
}

}  // namespace weft
