// Reads text that a person saved. Notepad and PowerShell put a byte-order mark first, and may write UTF-16.
#pragma once

#include <cstddef>
#include <filesystem>
#include <fstream>
#include <istream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "platform/process.hpp"
#include "platform/text.hpp"

namespace weft {

// As UTF-8 with no mark. `name` is for messages.
inline std::string decode_text(std::string bytes, std::string_view name) {
  const bool is_big_endian = bytes.starts_with("\xFE\xFF");
  if (is_big_endian || bytes.starts_with("\xFF\xFE")) {
    std::u16string units;
    for (std::size_t i = 0; i + 1 < bytes.size(); i += 2) {
      const auto byte = [&](bool is_second) { return static_cast<unsigned char>(bytes[is_second ? i + 1 : i]); };
      units += static_cast<char16_t>(byte(!is_big_endian) << 8 | byte(is_big_endian));
    }
    try {
      const std::u8string utf8 = std::filesystem::path(units).u8string();
      bytes.assign(utf8.begin(), utf8.end());
    } catch (const std::system_error&) {
      throw std::invalid_argument(text(name, " is not valid UTF-16 text"));
    }
  }
  if (bytes.find('\0') != std::string::npos) throw std::invalid_argument(text(name, " is not UTF-8 text"));
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  return bytes;
}

inline std::string read_text(std::istream& input, std::string_view name) {
  constexpr std::size_t piece = std::size_t{64} << 10;
  constexpr std::size_t most = std::size_t{16} << 20;
  std::string bytes;
  while (input) {
    const std::size_t before = bytes.size();
    if (before >= most) throw std::invalid_argument(text(name, " is over the limit of 16 MiB"));
    bytes.resize(before + piece);
    bytes.resize(before + static_cast<std::size_t>(input.read(&bytes[before], piece).gcount()));
  }
  return decode_text(std::move(bytes), name);
}

inline std::string read_text_file(std::string_view name) {
  std::error_code ignored;
  std::ifstream file(to_path(name), std::ios::binary);
  if (!file || is_directory(to_path(name), ignored)) {
    throw std::invalid_argument(text("cannot read the file '", name, "'"));
  }
  return read_text(file, name);
}

}  // namespace weft
