// The work of the two kernels, an item at a time. It is constexpr, which lets nvcc compile it for the GPU.
#pragma once

#include <cstdint>

#include "mpi/datatype/arithmetic.hpp"

namespace weft::gpu {

using Word = std::uint64_t;

// A Layout in words, which wrap as addresses do. As it starts, it is one run.
struct Loop {
  Word offset = 0;
  Word stride = 0;
  Word block = ~Word{0};
  Word list = 0;  // where its sequence starts in the program, if it has one
};

// A sequence is its length and the bytes of each run, and then their offsets. If those bytes are 0, its parts differ,
// and there follow where each starts when packed, and then their Loops.
inline constexpr Word words_in_a_loop = sizeof(Loop) / sizeof(Word);

// One side of a copy.
struct Side {
  constexpr bool is_run() const { return loop.block == Loop().block; }

  // Of a byte of the packed form, counted from `skip`.
  constexpr Word address(Word at) const {
    Word found = base;
    at += skip;
    if (is_run()) return found + at;
    for (Loop inner = loop;;) {
      found += inner.offset + at / inner.block * inner.stride;
      at %= inner.block;
      if (inner.list == 0) return found + at;
      const Word length = program[inner.list];
      const Word run_bytes = program[inner.list + 1];
      const Word* const items = program + inner.list + 2;
      if (run_bytes != 0) return found + items[at / run_bytes] + at % run_bytes;
      Word part = 0;
      for (Word beyond = length; beyond - part > 1;) {
        const Word middle = (part + beyond) / 2;
        (items[middle] <= at ? part : beyond) = middle;
      }
      at -= items[part];
      const Word* const words = items + length + part * words_in_a_loop;
      inner = {words[0], words[1], words[2], words[3]};
    }
  }

  Word base = 0;
  Word skip = 0;
  Loop loop = {};
  const Word* program = nullptr;
  Word program_bits = 0;  // all its offsets and lengths, or-ed together
};

struct Move {
  Side to;
  Side from;
  Word width;  // of an item: a power of two that divides every address and length
};

struct alignas(16) Wide {
  Word low;
  Word high;
};

template <class T>
constexpr T& at_address(Word address) {
  return *reinterpret_cast<T*>(address);
}

constexpr void perform(const Move& move, Word item) {
  const Word to = move.to.address(item * move.width);
  const Word from = move.from.address(item * move.width);
  switch (move.width) {
    case 1: at_address<std::uint8_t>(to) = at_address<std::uint8_t>(from); break;
    case 2: at_address<std::uint16_t>(to) = at_address<std::uint16_t>(from); break;
    case 4: at_address<std::uint32_t>(to) = at_address<std::uint32_t>(from); break;
    case 8: at_address<Word>(to) = at_address<Word>(from); break;
    default: at_address<Wide>(to) = at_address<Wide>(from);
  }
}

// Over aligned arrays of one element.
struct Combine {
  Word left;
  Word right;
  Word out;
  Operator what;
  Element element;
};

constexpr bool can_combine(Element element) {
  const bool is_usual =
      element.format == Format::float32 || element.format == Format::float64 ||
      (element.format >= Format::int8 && element.format <= Format::uint64 && element.format != Format::int128);
  return is_usual && (element.family != Family::pair || element.index == Format::int32);
}

template <Operator What, class T>
constexpr void combine_as(const Combine& work, Word item) {
  const Word at = item * sizeof(T);
  at_address<T>(work.out + at) = operate<What>(at_address<T>(work.left + at), at_address<T>(work.right + at));
}

template <class T, class Bits = T>
constexpr void combine_numbers(const Combine& work, Word item) {
  using Pair = ValueAndIndex<T, std::int32_t>;
  if (work.element.family == Family::pair) {
    const Word at = item * sizeof(Pair);
    const Pair winner = winner_of(work.what, at_address<Pair>(work.left + at), at_address<Pair>(work.right + at));
    at_address<Pair>(work.out + at).value = winner.value;
    at_address<Pair>(work.out + at).index = winner.index;
    return;
  }
  if constexpr (std::is_integral_v<T>) {
    if (work.what == Operator::band) return combine_as<Operator::band, Bits>(work, item);
    if (work.what == Operator::bor) return combine_as<Operator::bor, Bits>(work, item);
    if (work.what == Operator::bxor) return combine_as<Operator::bxor, Bits>(work, item);
    if (work.what == Operator::land) return combine_as<Operator::land, Bits>(work, item);
    if (work.what == Operator::lor) return combine_as<Operator::lor, Bits>(work, item);
    if (work.what == Operator::lxor) return combine_as<Operator::lxor, Bits>(work, item);
  } else if (work.element.family == Family::complex) {
    if (work.what == Operator::sum) return combine_as<Operator::sum, PlainComplex<T>>(work, item);
    return combine_as<Operator::prod, PlainComplex<T>>(work, item);
  }
  if (work.what == Operator::min) return combine_as<Operator::min, T>(work, item);
  if (work.what == Operator::max) return combine_as<Operator::max, T>(work, item);
  if (work.what == Operator::sum) return combine_as<Operator::sum, Bits>(work, item);
  combine_as<Operator::prod, Bits>(work, item);
}

constexpr void perform(const Combine& work, Word item) {
  switch (work.element.format) {
    case Format::int8: return combine_numbers<std::int8_t, std::uint8_t>(work, item);
    case Format::int16: return combine_numbers<std::int16_t, std::uint16_t>(work, item);
    case Format::int32: return combine_numbers<std::int32_t, std::uint32_t>(work, item);
    case Format::int64: return combine_numbers<std::int64_t, std::uint64_t>(work, item);
    case Format::uint8: return combine_numbers<std::uint8_t>(work, item);
    case Format::uint16: return combine_numbers<std::uint16_t>(work, item);
    case Format::uint32: return combine_numbers<std::uint32_t>(work, item);
    case Format::uint64: return combine_numbers<std::uint64_t>(work, item);
    case Format::float32: return combine_numbers<float>(work, item);
    default: return combine_numbers<double>(work, item);
  }
}

inline constexpr const char* move_kernel = "weft_move";
inline constexpr const char* combine_kernel = "weft_combine";

}  // namespace weft::gpu
