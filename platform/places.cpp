#include "platform/places.hpp"

#include <map>
#include <system_error>
#include <utility>

#include "platform/frames.hpp"
#include "platform/process.hpp"
#include "platform/text.hpp"

namespace weft {
namespace {

constexpr int most_frames = 8;
// So that a place still fits a ShortText with a few words around it.
constexpr std::size_t room_to_spare = 256;
// Keeps a command line within every system's limit.
constexpr std::size_t offsets_a_run = 500;

using Spot = std::pair<std::string, std::uint64_t>;  // a module and an offset

std::string hex(std::uint64_t number) {
  ShortText digits;
  digits.add_hex(number);
  return text("0x", digits.view());
}

// The path may be another system's.
std::string_view base_name(std::string_view path) { return path.substr(path.find_last_of("/\\") + 1); }

void add_frame(ShortText& text, const Frame& frame) {
  text.add_hex(frame.offset);
  text.add(' ');
  text.add(frame.module.view());
}

std::vector<Spot> spots_in(std::string_view place) {
  std::vector<Spot> spots;
  if (!is_known_place(place)) return spots;
  for (const std::string& frame : split(place.substr(1, place.size() - 2), next_frame)) {
    std::uint64_t offset = 0;
    std::from_chars(frame.data(), frame.data() + frame.size(), offset, 16);
    spots.emplace_back(frame.substr(frame.find(' ') + 1), offset);
  }
  return spots;
}

// Code that the compiler put into the program from a header of its own, or of ours.
bool is_borrowed(const SourceLine& line) {
  const std::string_view name = base_name(line.file);
  return name == "mpi.h" || name == "shmem.h" || line.file.starts_with("/usr/include/") ||
         line.file.find("/include/c++/") != std::string::npos;
}

SourceLine best_line(const std::vector<Spot>& spots, const std::map<Spot, InlinedLines>& known) {
  for (const Spot& spot : spots) {
    for (const SourceLine& line : known.at(spot)) {
      if (line.line != 0 && !is_borrowed(line)) return line;
    }
  }
  for (const Spot& spot : spots) {
    const InlinedLines& lines = known.at(spot);
    if (!lines.empty() && !lines.back().function.empty()) return {"", 0, lines.back().function};
  }
  if (spots.empty()) return {"", 0, "an unknown place"};
  return {"", 0, text(base_name(spots[0].first), '+', hex(spots[0].second))};
}

// "FILE:LINE", perhaps with " (discriminator N)". What addr2line does not know is "?" or 0.
SourceLine parse_line(const std::string& function, std::string_view where) {
  SourceLine parsed{"", 0, function == "??" ? "" : function};
  const std::size_t colon = where.rfind(':');
  std::from_chars(where.data() + (colon + 1), where.data() + where.size(), parsed.line);
  if (parsed.line != 0) parsed.file = where.substr(0, colon);
  return parsed;
}

}  // namespace

// A return address is that of the instruction after the call, which may belong to the next line.
std::string place_of(const void* site) {
  if (site == nullptr) return place_of_caller();
  ShortText place;
  add_frame(place, frame_at(static_cast<const char*>(site) - 1));
  return text(place_start, place.view(), place_end);
}

std::string printable(std::string_view words) {
  std::string clean(words);
  std::ranges::replace_if(clean, [](unsigned char letter) { return letter < ' ' || letter == 0x7F; }, '?');
  return clean;
}

std::string place_of_caller() {
  const void* room[64];
  ShortText place;
  add_place(place, capture_stack(room));
  return std::string(place.view());
}

void add_place(ShortText& text, std::span<const void* const> stack) {
  text.add(place_start);
  int frames = 0;
  for (const void* address : stack) {
    const Frame frame = frame_at(static_cast<const char*>(address) - 1);
    if (frame.owner != Frame::Owner::program) continue;
    if (frames == most_frames || frame.module.view().size() + room_to_spare > text.room()) break;
    if (frames++ != 0) text.add(next_frame);
    add_frame(text, frame);
  }
  text.add(place_end);
}

std::string SourceLine::label() const { return line != 0 ? text(base_name(file), ':', line) : function; }

std::vector<std::string> run_from_path(std::vector<std::string> command, const std::string& module) {
  command.push_back(module);
  std::string output;
  try {
    run_program(command, &output);
  } catch (const std::system_error&) {
    return {};
  }
  std::erase(output, '\r');
  return split(output, '\n');
}

std::vector<InlinedLines> ask_addr2line(const std::string& module, std::span<const std::uint64_t> offsets,
                                        std::uint64_t base, RunBinutil* run) {
  std::vector<std::string> command{"addr2line", "--addresses", "--functions", "--inlines", "--demangle"};
  for (const std::uint64_t offset : offsets) command.push_back(hex(base + offset));
  command.emplace_back("-e");
  std::vector<std::string> lines = run(std::move(command), module);
  std::erase_if(lines, [](const std::string& line) {
    return line.find("addr2line: ") != std::string::npos || line.find("addr2line.exe: ") != std::string::npos;
  });
  std::vector<InlinedLines> found;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    if (lines[index].starts_with("0x")) {
      found.emplace_back();
    } else if (!found.empty() && index + 1 < lines.size()) {
      found.back().push_back(parse_line(lines[index], lines[index + 1]));
      ++index;
    }
  }
  found.resize(offsets.size());
  return found;
}

std::vector<SourceLine> source_lines(std::span<const std::string> places) {
  std::map<Spot, InlinedLines> known;
  for (const std::string& place : places) {
    for (Spot& spot : spots_in(place)) known.try_emplace(std::move(spot));
  }
  for (auto next = known.begin(); next != known.end();) {
    auto first = next;
    std::vector<std::uint64_t> offsets;
    for (; next != known.end() && next->first.first == first->first.first && offsets.size() < offsets_a_run; ++next) {
      offsets.push_back(next->first.second);
    }
    for (InlinedLines& lines : look_up_lines(first->first.first, offsets)) (first++)->second = std::move(lines);
  }
  std::vector<SourceLine> lines;
  for (const std::string& place : places) lines.push_back(best_line(spots_in(place), known));
  return lines;
}

std::string with_source_lines(std::string_view text) {
  std::vector<std::string_view> between;
  std::vector<std::string> places;
  for (;;) {
    const std::size_t start = text.find(place_start);
    const std::size_t end = text.find(place_end, start);
    if (end == std::string_view::npos) break;
    between.push_back(text.substr(0, start));
    places.emplace_back(text.substr(start, end + 1 - start));
    text.remove_prefix(end + 1);
  }
  const std::vector<SourceLine> lines = source_lines(places);
  std::string shown;
  bool lacks_lines = false;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    shown.append(between[index]).append(lines[index].label());
    lacks_lines = lacks_lines || (lines[index].line == 0 && is_known_place(places[index]));
  }
  return shown.append(text).append(lacks_lines ? "\n  To see source lines, compile with -g." : "");
}

}  // namespace weft
