// Ranks that share a process share its standard output and standard error. A mark in the stream tells mpiexec whose
// bytes follow. It contains the job's random id, so nothing that a program prints is taken for one.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "platform/little_endian.hpp"

namespace weft::control {

struct OutputMark {
  std::array<char, 8> lead{'\x1c', '\xff', 'w', 'e', 'f', 't', '\xfe', '\x1d'};
  Little<std::uint32_t> job = 0;
  Little<std::int32_t> rank = 0;
  Little<std::uint32_t> has_ended = 0;  // no more of this rank's bytes will come

  std::string_view bytes() const { return {reinterpret_cast<const char*>(this), sizeof *this}; }
  // What all the marks of a job start with.
  std::string_view opening() const { return bytes().substr(0, sizeof lead + sizeof job); }
};

}  // namespace weft::control
