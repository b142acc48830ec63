// The one-sided accesses to one rank's window that nothing has put in order yet, and the search for two that conflict.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "mpi/check/footprint.hpp"
#include "mpi/check/reporter.hpp"

namespace weft::check {

// A peek is an atomic access that changes nothing.
enum class Effect : std::uint8_t { put, get, update, peek };

class AccessLog {
 public:
  // Two puts with the same `detail` store the same bytes, and two updates with the same have one type of element.
  void add(const Side& caller, Effect effect, std::uint64_t detail, const Footprint& offsets);

  // For sending it to the target, which adds it to those of the other origins.
  std::string note() const;
  void add(std::string_view note);

  void require_no_conflict(const Reporter& reporter, int target);
  // For a target that has promised that nobody writes to it.
  void require_no_write(const Reporter& reporter, const Side& promise) const;

  // Drops what may be over at the target, now that some access has fetched its result.
  void keep_only_puts();
  std::size_t size() const { return touches_.size(); }

 private:
  struct Touch {
    Run run;
    std::uint64_t detail;
    std::size_t caller;
    Effect effect;
  };

  static bool conflict(const Touch& one, const Touch& other);
  Side side_of(const Touch& touch) const;

  std::vector<Side> callers_;
  std::vector<Touch> touches_;
};

}  // namespace weft::check
