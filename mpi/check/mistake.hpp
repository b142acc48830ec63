// How a mistake is worded, and how its parts travel between ranks.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace weft::check {

// One call's part in a mistake.
struct Side {
  Side doing(std::string_view its_deed) const { return {rank, call, std::string(its_deed), place}; }

  int rank = 0;  // in its job
  std::string call;
  std::string deed;  // follows the call's name
  std::string place;
};

// A headline, a row for each side, and a sentence on the fix.
std::string word_report(std::string_view headline, std::span<const Side> sides, std::string_view fix);

// "1 byte", "2 bytes".
std::string counted(std::uint64_t count, std::string_view noun);

// Each take removes what it returns from the front of the note.
void put_number(std::string& note, std::uint64_t number);
void put_text(std::string& note, std::string_view words);
void put_side(std::string& note, const Side& side);
std::uint64_t take_number(std::string_view& note);
std::string_view take_text(std::string_view& note);
Side take_side(std::string_view& note);

}  // namespace weft::check
