#include "platform/program/imports.hpp"

#include "platform/program/win32/loaded.hpp"

// After windows.h.
#include <psapi.h>

namespace weft {
namespace {

std::wstring path_of(HMODULE module) {
  std::wstring path(32768, L'\0');
  path.resize(GetModuleFileNameW(module, path.data(), static_cast<DWORD>(path.size())));
  return path;
}

bool is_of_the_system(const std::wstring& path) {
  wchar_t folder[MAX_PATH];
  const UINT length = GetSystemDirectoryW(folder, MAX_PATH);
  return _wcsnicmp(path.c_str(), folder, length) == 0;
}

HMODULE own_module() {
  static const wchar_t inside = 0;
  HMODULE module = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT, &inside,
                     &module);
  return module;
}

std::vector<Import> imports_of(const Loaded& loaded) {
  std::vector<Import> imports;
  const DWORD table = loaded.headers().OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
  if (table == 0) return imports;
  for (const auto* library = loaded.at<IMAGE_IMPORT_DESCRIPTOR>(table); library->Name != 0; ++library) {
    if (library->OriginalFirstThunk == 0) continue;
    void** slot = loaded.at<void*>(library->FirstThunk);
    for (const auto* name = loaded.at<ULONG_PTR>(library->OriginalFirstThunk); *name != 0; ++name, ++slot) {
      if (!IMAGE_SNAP_BY_ORDINAL(*name)) imports.push_back({loaded.at<const char>(*name + sizeof(WORD)), slot});
    }
  }
  return imports;
}

}  // namespace

std::vector<Module> program_modules() {
  std::vector<HMODULE> handles(1024);
  DWORD bytes = 0;
  if (!EnumProcessModules(GetCurrentProcess(), handles.data(), static_cast<DWORD>(std::span(handles).size_bytes()),
                          &bytes)) {
    throw_system_error("cannot list the program's libraries");
  }
  handles.resize(std::min<std::size_t>(handles.size(), bytes / sizeof(HMODULE)));
  std::vector<Module> modules;
  for (HMODULE handle : handles) {
    const std::wstring path = path_of(handle);
    const bool is_executable = handle == GetModuleHandleW(nullptr);
    if (!is_executable && (handle == own_module() || is_of_the_system(path))) continue;
    modules.push_back({narrow(path.substr(path.rfind(L'\\') + 1)), is_executable, imports_of(Loaded(handle))});
  }
  return modules;
}

std::span<std::byte> executable_variables() {
  const Loaded executable;
  std::span<std::byte> all;
  for (const IMAGE_SECTION_HEADER& section : executable.sections()) {
    if (!holds_variables(section)) continue;
    auto* const start = executable.at<std::byte>(section.VirtualAddress);
    all = {all.empty() ? start : all.data(), start + section.Misc.VirtualSize};
  }
  return all;
}

void redirect(const Import& import, void* replacement) {
  void* const place = static_cast<void*>(import.slot);
  DWORD access = 0;
  if (!VirtualProtect(place, sizeof replacement, PAGE_READWRITE, &access)) {
    throw_system_error("cannot redirect the program's calls");
  }
  *import.slot = replacement;
  VirtualProtect(place, sizeof replacement, access, &access);
}

void* c_library_function(const char* name) {
  return reinterpret_cast<void*>(GetProcAddress(GetModuleHandleW(L"msvcrt.dll"), name));
}

}  // namespace weft
