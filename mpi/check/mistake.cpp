#include "mpi/check/mistake.hpp"

#include <algorithm>

#include "mpi/comm/note.hpp"
#include "platform/little_endian.hpp"
#include "platform/places.hpp"
#include "platform/text.hpp"

namespace weft::check {
namespace {

std::string who(const Side& side) { return text("rank ", side.rank); }
std::string what(const Side& side) {
  return side.deed.empty() ? side.call : text(side.call, ' ', printable(side.deed));
}

std::string padded(std::string words, std::size_t width) {
  words.resize(width + 2, ' ');
  return words;
}

}  // namespace

std::string word_report(std::string_view headline, std::span<const Side> sides, std::string_view fix) {
  std::size_t who_width = 0;
  std::size_t what_width = 0;
  for (const Side& side : sides) {
    who_width = std::max(who_width, who(side).size());
    what_width = std::max(what_width, what(side).size());
  }
  std::string report = text("check: ", printable(headline));
  for (const Side& side : sides) {
    report += text("\n  ", padded(who(side), who_width), padded(what(side), what_width), "at ", side.place);
  }
  return text(report, "\n  ", fix);
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return text(count, ' ', noun, count == 1 ? "" : "s");
}

void put_number(std::string& note, std::uint64_t number) { note += note_of(Little<std::uint64_t>(number)); }

void put_text(std::string& note, std::string_view words) {
  put_number(note, words.size());
  note += words;
}

void put_side(std::string& note, const Side& side) {
  put_number(note, side.rank);
  for (const std::string* words : {&side.call, &side.deed, &side.place}) put_text(note, *words);
}

std::uint64_t take_number(std::string_view& note) { return take_from<Little<std::uint64_t>>(note); }

std::string_view take_text(std::string_view& note) {
  const std::uint64_t length = take_number(note);
  const std::string_view words = note.substr(0, length);
  note.remove_prefix(words.size());
  return words;
}

Side take_side(std::string_view& note) {
  Side side;
  side.rank = static_cast<int>(take_number(note));
  for (std::string* words : {&side.call, &side.deed, &side.place}) *words = take_text(note);
  return side;
}

}  // namespace weft::check
