#include "platform/console.hpp"

#include <cstdio>
#include <cstring>

#include "platform/win32/exported.hpp"
#include "platform/win32/win32.hpp"

namespace weft {
namespace {

HANDLE handle_of(Stream stream) { return GetStdHandle(stream == Stream::out ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE); }

bool identify(HANDLE file, FILE_ID_INFO& id) {
  return GetFileType(file) == FILE_TYPE_DISK && GetFileInformationByHandleEx(file, FileIdInfo, &id, sizeof id);
}

bool same_disk_file(HANDLE left, HANDLE right) {
  FILE_ID_INFO one{};
  FILE_ID_INFO other{};
  return identify(left, one) && identify(right, other) && std::memcmp(&one, &other, sizeof one) == 0;
}

// CompareObjectHandles is in no import library that MinGW and MSVC share.
bool same_object(HANDLE left, HANDLE right) {
  const auto compare =
      exported<BOOL WINAPI(HANDLE, HANDLE)>(GetModuleHandleW(L"kernelbase.dll"), "CompareObjectHandles");
  return compare != nullptr && compare(left, right);
}

}  // namespace

bool is_terminal(Stream stream) {
  DWORD mode = 0;
  return GetConsoleMode(handle_of(stream), &mode) != 0;
}

bool streams_are_joined() {
  HANDLE out = handle_of(Stream::out);
  HANDLE err = handle_of(Stream::err);
  return (is_terminal(Stream::out) && is_terminal(Stream::err)) || same_object(out, err) || same_disk_file(out, err);
}

std::error_code write_all(Stream stream, std::string_view bytes) {
  HANDLE handle = handle_of(stream);
  if (handle == nullptr) return {};  // started without the stream, as by a windowed program
  while (!bytes.empty()) {
    DWORD written = 0;
    if (!WriteFile(handle, bytes.data(), static_cast<DWORD>(bytes.size()), &written, nullptr)) {
      const DWORD error = GetLastError();
      if (error == ERROR_BROKEN_PIPE || error == ERROR_NO_DATA || error == ERROR_PIPE_NOT_CONNECTED) {
        return std::make_error_code(std::errc::broken_pipe);
      }
      return {static_cast<int>(error), std::system_category()};
    }
    bytes.remove_prefix(written);
  }
  return {};
}

std::size_t read_input(std::span<char> buffer) {
  DWORD got = 0;
  ReadFile(GetStdHandle(STD_INPUT_HANDLE), buffer.data(), static_cast<DWORD>(buffer.size()), &got, nullptr);
  return got;
}

std::string encode_for(Stream stream, std::string_view utf8) {
  if (!is_terminal(stream)) return std::string(utf8);
  const std::wstring wide = widen(utf8);
  std::string bytes(wide.size() * 4, '\0');
  bytes.resize(WideCharToMultiByte(GetConsoleOutputCP(), 0, wide.data(), static_cast<int>(wide.size()), bytes.data(),
                                   static_cast<int>(bytes.size()), nullptr, nullptr));
  return bytes;
}

// Microsoft's C library has no line buffering. On a console it holds nothing back.
void flush_output_at_each_line() {
  if (GetFileType(handle_of(Stream::out)) != FILE_TYPE_PIPE) return;
  std::fflush(stdout);
  std::setvbuf(stdout, nullptr, _IONBF, 0);
}

}  // namespace weft
