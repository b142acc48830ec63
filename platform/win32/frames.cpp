#include "platform/frames.hpp"

#include <charconv>
#include <cwchar>
#include <map>
#include <memory>
#include <optional>

#include "platform/win32/exported.hpp"
#include "platform/win32/win32.hpp"
#include "platform/win32/wine.hpp"

// It needs windows.h first.
#include <dbghelp.h>

namespace weft {
namespace {

constexpr DWORD longest_path = 1000;

HMODULE module_at(const void* address) {
  HMODULE module = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                     static_cast<LPCWSTR>(address), &module);
  return module;
}

bool is_of_windows(const wchar_t* path) {
  wchar_t folder[MAX_PATH];
  const UINT length = GetSystemWindowsDirectoryW(folder, MAX_PATH);
  return length != 0 && length < MAX_PATH && _wcsnicmp(path, folder, length) == 0 && path[length] == L'\\';
}

// Loaded on first use, as every rank would otherwise pay for it at its start.
template <class Function>
Function* dbghelp(const char* name) {
  static const HMODULE library = LoadLibraryExW(L"dbghelp.dll", nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32);
  return exported<Function>(library, name);
}
#define WEFT_DBGHELP(name) dbghelp<decltype(name)>(#name)

SourceLine ask_dbghelp(HANDLE session, DWORD64 address) {
  SourceLine found;
  struct {
    SYMBOL_INFO info;
    char rest_of_name[256];
  } symbol{};
  symbol.info.SizeOfStruct = sizeof symbol.info;
  symbol.info.MaxNameLen = sizeof symbol.rest_of_name;
  DWORD64 into_symbol = 0;
  if (WEFT_DBGHELP(SymFromAddr)(session, address, &into_symbol, &symbol.info)) found.function = symbol.info.Name;
  IMAGEHLP_LINEW64 line{};
  line.SizeOfStruct = sizeof line;
  DWORD into_line = 0;
  if (WEFT_DBGHELP(SymGetLineFromAddrW64)(session, address, &into_line, &line)) {
    found.file = narrow(line.FileName);
    found.line = static_cast<int>(line.LineNumber);
  }
  return found;
}

// By address. Unlike an ELF file's, a Windows file's table of symbols is not read by addr2line.
std::map<std::uint64_t, std::string> functions_of(const std::string& module, RunBinutil* run) {
  std::map<std::uint64_t, std::string> functions;
  for (const std::string& line : run({"nm", "--demangle"}, module)) {
    std::uint64_t address = 0;
    const std::string_view rest = std::from_chars(line.data(), line.data() + line.size(), address, 16).ptr;
    const bool is_code = rest.starts_with(" t ") || rest.starts_with(" T ");
    if (is_code && !rest.substr(3).starts_with('.')) functions[address] = rest.substr(3);
  }
  return functions;
}

}  // namespace

Frame frame_at(const void* address) {
  Frame frame;
  const HMODULE module = module_at(address);
  wchar_t wide[longest_path] = {};
  const DWORD units = module != nullptr ? GetModuleFileNameW(module, wide, longest_path) : 0;
  if (units == 0) return frame;
  char path[3 * longest_path];
  const int bytes = WideCharToMultiByte(CP_UTF8, 0, wide, static_cast<int>(units), path, sizeof path, nullptr, nullptr);
  frame.module.add({path, static_cast<std::size_t>(bytes)});
  frame.offset = reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(module);
  if (module != GetModuleHandleW(nullptr) && module == module_at(reinterpret_cast<const void*>(&frame_at))) {
    frame.owner = Frame::Owner::weft;
  } else if (module == GetModuleHandleW(nullptr) || !is_of_windows(wide)) {
    frame.owner = Frame::Owner::program;
  }
  return frame;
}

std::span<const void*> capture_stack(std::span<const void*> room) {
  return room.first(
      CaptureStackBackTrace(0, static_cast<DWORD>(room.size()), const_cast<void**>(room.data()), nullptr));
}

// DbgHelp reads PDB files, and addr2line the DWARF of MinGW.
std::vector<InlinedLines> look_up_lines(const std::string& module, std::span<const std::uint64_t> offsets) {
  // Any unique value will do for a session that looks at no process.
  char identity = 0;
  HANDLE session = &identity;
  if (!WEFT_DBGHELP(SymInitialize)(session, nullptr, FALSE)) return std::vector<InlinedLines>(offsets.size());
  const std::unique_ptr<void, decltype(&SymCleanup)> ending(session, WEFT_DBGHELP(SymCleanup));
  const DWORD options = WEFT_DBGHELP(SymGetOptions)();
  WEFT_DBGHELP(SymSetOptions)(SYMOPT_LOAD_LINES | SYMOPT_UNDNAME | SYMOPT_FAIL_CRITICAL_ERRORS | SYMOPT_NO_PROMPTS);
  const DWORD64 base =
      WEFT_DBGHELP(SymLoadModuleExW)(session, nullptr, widen(module).c_str(), nullptr, 0, 0, nullptr, 0);
  RunBinutil* const run = is_under_wine() ? run_on_wine_host : run_from_path;
  std::vector<InlinedLines> found = ask_addr2line(module, offsets, base, run);
  std::optional<std::map<std::uint64_t, std::string>> functions;
  for (std::size_t index = 0; index < found.size(); ++index) {
    InlinedLines& lines = found[index];
    if (!lines.empty() && lines.front().line != 0) continue;
    SourceLine& line = (lines = {ask_dbghelp(session, base + offsets[index])}).front();
    if (line.line != 0) continue;
    if (!functions) functions = functions_of(module, run);
    const auto next = functions->upper_bound(base + offsets[index]);
    if (next != functions->begin()) line.function = std::prev(next)->second;
  }
  WEFT_DBGHELP(SymSetOptions)(options);
  return found;
}

}  // namespace weft
