// Takes apart the stream of a process that hosts many ranks, by the marks in it.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include "bootstrap/output_mark.hpp"

namespace weft::launch {

class OutputSplitter {
 public:
  using OnBytes = std::function<void(int rank, std::string_view bytes)>;
  using OnEnd = std::function<void(int rank)>;

  OutputSplitter(std::uint32_t job, OnBytes on_bytes, OnEnd on_end)
      : mark_{.job = job}, on_bytes_(std::move(on_bytes)), on_end_(std::move(on_end)) {}

  // Bytes before the first mark count as rank 0's. What may be the start of a mark is held back.
  void feed(std::string_view bytes);
  // The stream has ended.
  void finish();

 private:
  void pass_on(std::string_view bytes) const;

  control::OutputMark mark_;  // the last one
  OnBytes on_bytes_;
  OnEnd on_end_;
  std::string held_;
};

}  // namespace weft::launch
