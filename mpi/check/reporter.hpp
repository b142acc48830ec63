// Names this rank's calls in reports, and ends the job with one.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "mpi/check/mistake.hpp"
#include "mpi/core/process.hpp"

namespace weft::check {

// What is told when MPI ends. Only the first three fail the job.
enum class Finding : std::uint8_t { request, message, access, overlapping_blocks, shared_room, handle };

class Reporter {
 public:
  explicit Reporter(Process& its_process) : process(its_process) {}

  Side side(Call call, std::string deed = {});
  [[noreturn]] void stop(std::string_view headline, std::initializer_list<Side> sides, std::string_view fix) const;

  // For what a correct program might do on purpose.
  void suspect(Finding finding, const Side& side) { suspicions.try_emplace({finding, side.place}, side); }

  Process& process;
  std::map<std::pair<Finding, std::string>, Side> suspicions;

 private:
  std::unordered_map<const void*, std::string> places_;
};

}  // namespace weft::check
