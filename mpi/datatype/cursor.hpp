// Runs a datatype's loop program, from any packed byte to any other. Entering costs a division for each loop and a
// binary search for each uneven list, so nothing has to be remembered between the packets of a message.
#pragma once

#include <algorithm>
#include <cstddef>

#include "mpi/datatype/buffer.hpp"
#include "mpi/datatype/layout.hpp"
#include "mpi/datatype/run_copies.hpp"

namespace weft {

enum class Direction { pack, unpack };

template <Direction Way>
class Cursor {
 public:
  explicit Cursor(std::byte* packed) : packed_(packed) {}

  // Moves `bytes` of the packed form of `layout`, from byte `skip` on. It does not stop at the layout's count.
  void move(const Layout& layout, std::byte* base, std::size_t skip, std::size_t bytes) {
    std::byte* at = displaced(base, layout.offset);
    if (skip >= layout.block) {
      at = stepped(at, skip / layout.block, layout.stride);
      skip %= layout.block;
    }
    if (skip > 0) {
      const std::size_t head = std::min(layout.block - skip, bytes);
      move_within(layout, at, skip, head);
      bytes -= head;
      at = displaced(at, layout.stride);
    }
    const std::size_t whole = bytes / layout.block;
    const std::size_t tail = bytes % layout.block;
    if (whole > 0) move_repetitions(layout, at, whole);
    if (tail > 0) move_within(layout, stepped(at, whole, layout.stride), 0, tail);
  }

 private:
  // How many repetitions of a sequence are best moved side by side, a field at a time. None if that does not pay.
  static std::size_t tile_of(const Layout& layout) {
    const Sequence& fields = *layout.sequence;
    // Short records: each field's loop knows its length, and the tile stays in the nearest cache.
    if (fields.total_runs <= 16 && layout.block <= 256) return 2048 / layout.block;
    // Neighbouring columns of a matrix whose rows compete for a few cache sets: each line is then fetched only once.
    const bool are_columns = fields.parts.size() == 1 && static_cast<std::size_t>(layout.stride) <= cache_line / 4;
    return are_columns && fields.parts[0].stride % 1024 == 0 ? 8 : 0;
  }

  static std::byte* stepped(std::byte* at, std::size_t steps, std::ptrdiff_t stride) {
    return displaced(at, static_cast<std::ptrdiff_t>(steps * static_cast<std::size_t>(stride)));
  }

  WEFT_INLINE void move_run(std::byte* run, std::size_t bytes) {
    copy_bytes(Way == Direction::pack ? packed_ : run, Way == Direction::pack ? run : packed_, bytes);
    packed_ += bytes;
  }

  // The runs are `apart` in the packed form. Steps over the first only.
  template <class Runs>
  void move_column(Runs runs, std::size_t count, std::size_t bytes, std::size_t apart) {
    const Strided packed{packed_, static_cast<std::ptrdiff_t>(apart)};
    if constexpr (Way == Direction::pack) {
      copy_runs(packed, runs, count, bytes);
    } else {
      copy_runs(runs, packed, count, bytes);
    }
    packed_ += bytes;
  }

  template <class Runs>
  void move_runs(Runs runs, std::size_t count, std::size_t bytes) {
    std::byte* end = packed_ + count * bytes;
    move_column(runs, count, bytes, bytes);
    packed_ = end;
  }

  void move_within(const Layout& layout, std::byte* at, std::size_t skip, std::size_t bytes) {
    if (!layout.sequence) return move_run(displaced(at, static_cast<std::ptrdiff_t>(skip)), bytes);
    const Sequence& sequence = *layout.sequence;
    if (sequence.form == Sequence::Form::equal_runs) return move_equal_runs(sequence, at, skip, bytes);
    const std::size_t* starts = sequence.starts.data();
    std::size_t index = skip == 0 ? 0 : std::upper_bound(starts, starts + sequence.starts.size(), skip) - starts - 1;
    if (sequence.form == Sequence::Form::runs) return move_uneven_runs(sequence, at, index, skip, bytes);
    for (skip -= starts[index]; bytes > 0; ++index, skip = 0) {
      const Layout& part = sequence.parts[index];
      const std::size_t taken = std::min(part.bytes() - skip, bytes);
      if (taken == part.bytes()) {
        move_repetitions(part, displaced(at, part.offset), part.count);
      } else {
        move(part, at, skip, taken);
      }
      bytes -= taken;
    }
  }

  void move_equal_runs(const Sequence& sequence, std::byte* at, std::size_t skip, std::size_t bytes) {
    const std::size_t each = sequence.run_bytes;
    const std::ptrdiff_t* offset = sequence.offsets.data() + skip / each;
    if (const std::size_t into = skip % each; into > 0) {
      const std::size_t head = std::min(each - into, bytes);
      move_run(displaced(at, *offset++) + into, head);
      bytes -= head;
    }
    move_runs(Listed{at, offset}, bytes / each, each);
    if (bytes % each > 0) move_run(displaced(at, offset[bytes / each]), bytes % each);
  }

  // Works on a copy of the cursor, which the compiler can keep in a register while bytes are stored.
  void move_uneven_runs(const Sequence& sequence, std::byte* at, std::size_t index, std::size_t skip,
                        std::size_t bytes) {
    Cursor local = *this;
    const std::size_t* start = &sequence.starts[index];
    const std::ptrdiff_t* offset = &sequence.offsets[index];
    for (const std::size_t end = skip + bytes; skip < end; skip = *++start) {
      local.move_run(displaced(at, *offset++) + (skip - *start), std::min(start[1], end) - skip);
    }
    *this = local;
  }

  void move_repetitions(const Layout& layout, std::byte* at, std::size_t count) {
    if (!layout.sequence) {
      return count == 1 ? move_run(at, layout.block) : move_runs(Strided{at, layout.stride}, count, layout.block);
    }
    if (const std::size_t tile = count >= 4 ? tile_of(layout) : 0; tile > 0) return move_tiles(layout, at, count, tile);
    for (; count > 0; --count, at = displaced(at, layout.stride)) move_within(layout, at, 0, layout.block);
  }

  void move_tiles(const Layout& layout, std::byte* at, std::size_t count, std::size_t tile) {
    for (std::size_t done = 0; done < count; done += tile) {
      const std::size_t records = std::min(tile, count - done);
      std::byte* end = packed_ + records * layout.block;
      move_fields(*layout.sequence, stepped(at, done, layout.stride), layout, records);
      packed_ = end;
    }
  }

  void move_fields(const Sequence& fields, std::byte* at, const Layout& record, std::size_t records) {
    const auto move_field = [&](std::byte* first, std::size_t bytes) {
      move_column(Strided{first, record.stride}, records, bytes, record.block);
    };
    for (std::size_t index = 0; index < fields.offsets.size(); ++index) {
      move_field(displaced(at, fields.offsets[index]),
                 fields.starts.empty() ? fields.run_bytes : fields.starts[index + 1] - fields.starts[index]);
    }
    for (const Layout& part : fields.parts) {
      for (std::size_t index = 0; index < part.count; ++index) {
        std::byte* first = stepped(displaced(at, part.offset), index, part.stride);
        part.sequence ? move_fields(*part.sequence, first, record, records) : move_field(first, part.block);
      }
    }
  }

  std::byte* packed_;
};

}  // namespace weft
