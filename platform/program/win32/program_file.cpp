#include "platform/program/program_file.hpp"

#include <algorithm>
#include <cctype>

#include "platform/program/imports.hpp"
#include "platform/program/win32/loaded.hpp"

namespace weft {

const KnownImports known_imports{
    .mpi_library = "mpi_abi.dll",
// The replacements handle the program's streams with this library's C runtime, so the two must be the same one.
#if defined(__MINGW32__) && !defined(_UCRT)
    .libraries = "kernel32.dll msvcrt.dll",
#else
    .libraries = "kernel32.dll",
#endif
    .stateless_libraries = "",
    .stateless =
        // MinGW's start-up and the parts of its C library that it links in
    "DeleteCriticalSection EnterCriticalSection InitializeCriticalSection LeaveCriticalSection GetLastError "
    "SetLastError GetModuleHandleA GetModuleHandleW GetStartupInfoA GetStartupInfoW IsDBCSLeadByteEx "
    "MultiByteToWideChar WideCharToMultiByte SetUnhandledExceptionFilter TlsGetValue VirtualProtect VirtualQuery "
    "GetTimeZoneInformation GetEnvironmentVariableW __C_specific_handler ___lc_codepage_func ___mb_cur_max_func "
    "__lc_codepage __mb_cur_max __argv __getmainargs __initenv __iob_func __set_app_type __setusermatherr _acmdln "
    "_amsg_exit _cexit _commode _errno _fmode _initterm _lock _unlock _setjmp signal "
    // Memory, text, files and facts about the machine
    "_aligned_malloc _aligned_realloc _aligned_free _strdup _stricmp _strnicmp _strtoi64 _strtoui64 _atoi64 _snprintf "
    "_vsnprintf _vscprintf _scprintf _access _mkdir _unlink _fileno _stat _fstat _mktime _difftime "
    "GetSystemInfo GetComputerNameA "
    // Mathematics
    "acos acosf asin asinf atan atanf atan2 atan2f ceil ceilf cos cosf cosh coshf exp expf fabs floor floorf fmod "
    "fmodf log logf log10 log10f pow powf sin sinf sinh sinhf sqrt sqrtf tan tanf tanh tanhf _hypot _hypotf _isnan "
    "_finite _copysign",
    .revealing = "GetCurrentProcess GetCurrentProcessId GetCurrentThreadId _getpid GetProcessTimes raise system"};

namespace {

class PeReader {
 public:
  explicit PeReader(const std::filesystem::path& path) : file_(path) {
    const auto start = file_.one<IMAGE_DOS_HEADER>(0);
    if (start.e_magic != IMAGE_DOS_SIGNATURE) FileParts::reject();
    const auto headers = file_.one<IMAGE_NT_HEADERS>(start.e_lfanew);
    if (headers.OptionalHeader.Magic != IMAGE_NT_OPTIONAL_HDR_MAGIC) FileParts::reject();
    header_ = headers.OptionalHeader;
    sections_ = file_.array<IMAGE_SECTION_HEADER>(
        start.e_lfanew + offsetof(IMAGE_NT_HEADERS, OptionalHeader) + headers.FileHeader.SizeOfOptionalHeader,
        headers.FileHeader.NumberOfSections);
  }

  ProgramFile read() const {
    if (directory(IMAGE_DIRECTORY_ENTRY_DELAY_IMPORT) != 0) throw Unshareable("the program loads libraries as it runs");
    check_thread_variables();
    ProgramFile program;
    for (const IMAGE_SECTION_HEADER& section : sections_) {
      if (holds_variables(section)) program.variable_bytes += section.Misc.VirtualSize;
    }
    for (std::uint64_t next = directory(IMAGE_DIRECTORY_ENTRY_IMPORT);; next += sizeof(IMAGE_IMPORT_DESCRIPTOR)) {
      const auto library = file_.one<IMAGE_IMPORT_DESCRIPTOR>(offset_of(next));
      if (library.Name == 0) return program;
      add_library(library, program);
    }
  }

 private:
  std::uint64_t directory(int which) const { return header_.DataDirectory[which].VirtualAddress; }

  std::uint64_t offset_of(std::uint64_t address) const {
    for (const IMAGE_SECTION_HEADER& section : sections_) {
      const std::uint64_t within = address - section.VirtualAddress;
      if (within < section.SizeOfRawData) return section.PointerToRawData + within;
    }
    FileParts::reject();
  }

  // MinGW's start-up always has one pointer there.
  void check_thread_variables() const {
    if (directory(IMAGE_DIRECTORY_ENTRY_TLS) == 0) return;
    const auto storage = file_.one<IMAGE_TLS_DIRECTORY>(offset_of(directory(IMAGE_DIRECTORY_ENTRY_TLS)));
    if (storage.EndAddressOfRawData - storage.StartAddressOfRawData + storage.SizeOfZeroFill > sizeof(void*)) {
      throw Unshareable("the program has thread-local variables");
    }
  }

  void add_library(const IMAGE_IMPORT_DESCRIPTOR& library, ProgramFile& program) const {
    std::string name = file_.string(offset_of(library.Name));
    for (char& letter : name) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    program.libraries.push_back(name);
    for (std::uint64_t next = library.OriginalFirstThunk;; next += sizeof(ULONG_PTR)) {
      const auto entry = file_.one<ULONG_PTR>(offset_of(next));
      if (entry == 0) return;
      if (IMAGE_SNAP_BY_ORDINAL(entry)) throw Unshareable("the program imports functions by number");
      const std::string function = file_.string(offset_of(entry + sizeof(WORD)));
      program.imports.push_back({function, name, is_listed(variables, function)});
    }
  }

  // The file does not tell them from functions.
  static constexpr std::string_view variables =
      "_environ _wenviron _iob _timezone _daylight _tzname _pgmptr _sys_errlist _sys_nerr _pctype _HUGE __argc";

  FileParts file_;
  IMAGE_OPTIONAL_HEADER header_{};
  std::vector<IMAGE_SECTION_HEADER> sections_;
};

}  // namespace

ProgramFile read_program_file(const std::filesystem::path& executable) { return PeReader(executable).read(); }

}  // namespace weft
