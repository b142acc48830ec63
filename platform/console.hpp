// This process's standard streams.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <tuple>

namespace weft {

enum class Stream { out, err };

bool is_terminal(Stream stream);

// Whether both streams lead to one terminal, pipe or file.
bool streams_are_joined();

// Blocks until all is written. A reader that has gone gives std::errc::broken_pipe.
std::error_code write_all(Stream stream, std::string_view bytes);

// Waits for standard input, and returns how many bytes came: 0 at its end.
std::size_t read_input(std::span<char> buffer);

// The bytes that make `utf8` read correctly on the stream.
std::string encode_for(Stream stream, std::string_view utf8);

// If the C library's standard output is a pipe, makes it hold back no more than it would on a terminal.
void flush_output_at_each_line();

// Weft's own words, as they go to standard error.
inline std::string report_line(std::string_view message) {
  return encode_for(Stream::err, "weft: " + std::string(message) + "\n");
}

// If this fails, there is nowhere left to say so.
inline void report(std::string_view message) { std::ignore = write_all(Stream::err, report_line(message)); }

}  // namespace weft
