// Before a collective call, its ranks compare what each of them was given.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mpi/check/footprint.hpp"
#include "mpi/check/reporter.hpp"

namespace weft::check {

// The same data for, or from, each of `ranks` neighbouring ranks.
struct Flow {
  int first;
  int ranks;
  KeptBuffer data;
};

// One rank's view of a collective call.
struct Stance {
  Side side;
  std::optional<int> root = {};
  std::string operation = {};  // empty if the call has none, or it is of no account on this rank
  std::vector<Flow> out = {};
  std::vector<Flow> in = {};
};

// Another job may not be checked, and would then not answer.
bool is_within_job(const Comm& comm);

// Both end the job unless all agree. The first returns when all ranks have come, the second at once.
void agree(Comm& comm, const Stance& stance);
void agree_in_background(Comm& comm, Stance stance);

inline constexpr std::size_t longest_note = 8192;
using Merge = std::function<std::string(std::string_view, std::string_view)>;

// Collective. Gives every rank the merger of all their notes.
std::string merge_all(Comm& comm, std::string note, const Merge& merge);

// Collective. Calls `balance` on every rank, again and again, until its values add up to zero.
void settle(Comm& comm, const std::function<std::uint64_t()>& balance);

}  // namespace weft::check
