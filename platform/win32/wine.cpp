#include "platform/win32/wine.hpp"

#include <cstdio>
#include <memory>

#include "platform/text.hpp"
#include "platform/win32/exported.hpp"

namespace weft {
namespace {

auto spawn_on_host() {
  return exported<LONG WINAPI(const char* const*, int)>(GetModuleHandleW(L"ntdll"), "__wine_unix_spawnvp");
}

std::string path_on_host(const std::wstring& path) {
  char* found = exported<char*(const wchar_t*)>(GetModuleHandleW(L"kernel32"), "wine_get_unix_file_name")(path.c_str());
  std::string copy = found != nullptr ? found : "";
  HeapFree(GetProcessHeap(), 0, found);
  return copy;
}

}  // namespace

bool is_under_wine() { return spawn_on_host() != nullptr; }

// A program of the host cannot write to a Windows pipe.
std::vector<std::string> run_on_wine_host(std::vector<std::string> command, const std::string& module) {
  wchar_t folder[MAX_PATH + 1];
  wchar_t file[MAX_PATH];
  if (GetTempPathW(MAX_PATH + 1, folder) == 0 || GetTempFileNameW(folder, L"wef", 0, file) == 0) return {};
  const std::string output_path = path_on_host(file);
  command.push_back(path_on_host(widen(module)));
  std::vector<const char*> words{"sh", "-c", R"("$@" >"$0" 2>/dev/null)", output_path.c_str()};
  for (const std::string& word : command) words.push_back(word.c_str());
  words.push_back(nullptr);
  spawn_on_host()(words.data(), TRUE);
  std::string output;
  if (const std::unique_ptr<std::FILE, int (*)(std::FILE*)> written{_wfopen(file, L"rb"), std::fclose}) {
    for (int letter = 0; (letter = std::fgetc(written.get())) != EOF;) output += static_cast<char>(letter);
  }
  DeleteFileW(file);
  return split(output, '\n');
}

}  // namespace weft
