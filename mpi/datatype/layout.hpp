// The loop program of a datatype: where its bytes lie, in the order in which they are packed. It is never longer than
// the arguments that made the datatype, and neighbouring runs and loops that continue each other are merged.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "mpi/core/object.hpp"

namespace weft {

class Sequence;
namespace gpu {
class Program;
}

// `count` repetitions, `stride` apart and from `offset` on, of a sequence or else of one run of bytes.
struct Layout {
  static Layout run(std::ptrdiff_t offset, std::size_t bytes) { return {offset, 1, 0, bytes, {}}; }

  bool is_run() const { return count == 1 && !sequence; }
  std::size_t bytes() const { return count * block; }

  std::ptrdiff_t offset = 0;
  std::size_t count = 1;
  std::ptrdiff_t stride = 0;
  std::size_t block = 0;  // the packed bytes of one repetition
  Ref<Sequence> sequence;
};

// Layouts that are packed one after the other. None is empty.
class Sequence : public Object {
 public:
  enum class Form : std::uint8_t { equal_runs, runs, nested };

  Form form = Form::nested;
  std::size_t total_runs = 0;           // with all loops unrolled
  std::size_t run_bytes = 0;            // of equal runs
  std::vector<std::ptrdiff_t> offsets;  // unless nested
  std::vector<Layout> parts;            // if nested
  std::vector<std::size_t> starts;      // of each part when packed, and then the end; equal runs need none
  Ref<gpu::Program> on_gpus;            // made on first use there
};

// Their callers have made sure that the bytes and the bounds of the result fit.
Layout shifted(Layout layout, std::ptrdiff_t distance);
Layout repeated(Layout layout, std::size_t count, std::ptrdiff_t stride);
Layout joined(std::vector<Layout> parts);

}  // namespace weft
