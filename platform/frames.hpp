// What places.hpp needs from the system. Writing a place allocates nothing, so that a signal handler can do it.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "platform/places.hpp"

namespace weft {

// A token is one or more frames, innermost first. A frame is an offset in hexadecimal, a space and a module's path.
inline constexpr char place_start = '\x1c';
inline constexpr char next_frame = '\x1d';
inline constexpr char place_end = '\x1e';

// Text in a fixed space. What does not fit is dropped.
class ShortText {
 public:
  void add(std::string_view part) { size_ += part.copy(letters_ + size_, sizeof letters_ - size_); }
  void add(char letter) { add({&letter, 1}); }
  void add_hex(std::uint64_t number) {
    char digits[16];
    add({digits, std::to_chars(digits, digits + sizeof digits, number, 16).ptr});
  }
  std::size_t room() const { return sizeof letters_ - size_; }
  std::string_view view() const { return {letters_, size_}; }

 private:
  char letters_[3000];
  std::size_t size_ = 0;
};

struct Frame {
  enum class Owner { program, weft, system };

  Owner owner = Owner::system;
  std::uint64_t offset = 0;  // as the module's file counts
  ShortText module;
};

Frame frame_at(const void* address);

// Return addresses, innermost first. Gives the part of `room` that it has filled.
std::span<const void*> capture_stack(std::span<const void*> room);

// Adds the token for the frames of `stack` that are the program's.
void add_place(ShortText& text, std::span<const void* const> stack);

// For each offset, the lines that were inlined there, innermost first. Empty where nothing is known.
using InlinedLines = std::vector<SourceLine>;
std::vector<InlinedLines> look_up_lines(const std::string& module, std::span<const std::uint64_t> offsets);

// Runs one of binutils' programs with the module as its last argument. Gives its lines, or none if it is not installed.
using RunBinutil = std::vector<std::string>(std::vector<std::string> command, const std::string& module);
RunBinutil run_from_path;
// As look_up_lines, from DWARF, by the toolchain's addr2line, which wants `base` added to each offset.
std::vector<InlinedLines> ask_addr2line(const std::string& module, std::span<const std::uint64_t> offsets,
                                        std::uint64_t base, RunBinutil* run = run_from_path);

}  // namespace weft
