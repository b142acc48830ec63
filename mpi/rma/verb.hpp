// What an access does to the bytes of its target, and the doing of it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "mpi/core/pool.hpp"
#include "mpi/datatype/op.hpp"
#include "mpi/rma/piece.hpp"

namespace weft::rma {

// The source of a compare-and-swap is the new element and then the expected one.
enum class Action : std::uint8_t { put, get, accumulate, get_accumulate, compare_and_swap };

struct Verb {
  bool is_atomic() const { return action != Action::put && action != Action::get; }
  bool fetches() const { return action != Action::put && action != Action::accumulate; }
  bool writes() const { return action != Action::get && what != Operator::no_op; }
  std::size_t source_bytes(std::size_t bytes) const {
    return action == Action::compare_and_swap ? 2 * bytes : writes() ? bytes : 0;
  }

  Action action;
  Operator what = Operator::replace;
  Element element{};
  std::size_t element_bytes = 1;  // when packed
  Kernel kernel = nullptr;        // none to replace or to do nothing
};

std::size_t packed_size(Element element);

// Some rank's window, by offsets.
class Memory {
 public:
  virtual void read(const Piece& piece, std::byte* to) const = 0;
  virtual void write(const Piece& piece, const std::byte* from) const = 0;
  // Null unless the piece is one run that this process can address.
  virtual std::byte* address_of(const Piece& /*piece*/) const { return nullptr; }

 protected:
  ~Memory() = default;
};

class MappedMemory final : public Memory {
 public:
  explicit MappedMemory(std::byte* base) : base_(base) {}

  void read(const Piece& piece, std::byte* to) const override;
  void write(const Piece& piece, const std::byte* from) const override;
  std::byte* address_of(const Piece& piece) const override;

 private:
  std::byte* at(const Segment& segment) const { return displaced(base_, static_cast<std::ptrdiff_t>(segment.offset)); }

  std::byte* base_;
};

// In both, `source` and `result` are packed, and are ignored by a verb that has none. The caller keeps other atomic
// verbs out meanwhile.
void perform(const Verb& verb, std::byte* packed, std::size_t bytes, const std::byte* source, std::byte* result);
void perform(const Verb& verb, const Memory& memory, const Piece& piece, const std::byte* source, std::byte* result,
             Pool& pool);

}  // namespace weft::rma
