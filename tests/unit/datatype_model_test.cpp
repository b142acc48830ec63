// Random nested datatypes against a naive model that lists every basic element, as the standard's definitions do.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <random>
#include <vector>

#include "mpi/datatype/buffer.hpp"
#include "mpi/datatype/constructors.hpp"
#include "mpi/datatype/queries.hpp"
#include "mpi/p2p/status.hpp"

namespace weft {
namespace {

using std::int64_t;

struct TypeMap {
  struct Entry {
    int64_t offset;
    int64_t size;  // also its alignment
  };

  int64_t true_lb() const { return entries.empty() ? 0 : std::ranges::min(entries, {}, &Entry::offset).offset; }
  int64_t true_ub() const {
    int64_t end = true_lb();
    for (const Entry& entry : entries) end = std::max(end, entry.offset + entry.size);
    return end;
  }

  void append(const TypeMap& old, int64_t offset, int64_t count = 1) {
    for (; count > 0; --count, offset += old.extent) {
      for (const Entry& entry : old.entries) entries.push_back({entry.offset + offset, entry.size});
      if (!old.entries.empty()) ends.push_back(offset + old.lb + old.extent);
      for (const int64_t marker : old.lb_markers) lb_markers.push_back(marker + offset);
      for (const int64_t marker : old.ub_markers) ub_markers.push_back(marker + offset);
    }
  }

  void resize(int64_t new_lb, int64_t new_extent) {
    lb_markers = {new_lb};
    ub_markers = {new_lb + new_extent};
  }

  std::vector<Entry> entries;
  std::vector<int64_t> ends;  // of the parts, with their padding, which counts as it does in a C struct
  std::vector<int64_t> lb_markers;
  std::vector<int64_t> ub_markers;
  int64_t lb = 0;
  int64_t extent = 0;
};

struct Sample {
  Sample(Ref<Datatype> its_type, TypeMap its_map) : type(std::move(its_type)), map(std::move(its_map)) {
    if (!map.lb_markers.empty()) {
      map.lb = std::ranges::min(map.lb_markers);
      map.extent = std::ranges::max(map.ub_markers) - map.lb;
      return;
    }
    map.lb = map.true_lb();
    map.extent = map.true_ub() - map.lb;
    for (const int64_t end : map.ends) map.extent = std::max(map.extent, end - map.lb);
    for (const TypeMap::Entry& entry : map.entries) {
      while (map.extent % entry.size != 0) ++map.extent;
    }
  }

  Ref<Datatype> type;
  TypeMap map;
};

class DatatypeModel : public testing::Test {
 protected:
  int64_t between(int64_t least, int64_t most) {
    return least + static_cast<int64_t>(random_() % static_cast<std::uint64_t>(most - least + 1));
  }

  // Mostly small, and now and then enough for the unrolled loops and the long runs.
  int64_t some(const Sample& old) {
    if (old.map.entries.size() + old.map.lb_markers.size() > 200) return between(1, 2);
    return between(0, 15) == 0 ? 0 : between(1, old.map.entries.size() < 8 && between(0, 2) == 0 ? 40 : 4);
  }

  Sample make(int depth) {
    if (depth == 0) return predefined();
    const Sample old = make(depth - 1);
    switch (between(0, 6)) {
      case 0: return contiguous(old);
      case 1: return vector(old);
      case 2: return indexed(old);
      case 3: return resized(old);
      case 4: return subarray(old);
      case 5: return darray(old);
      default: return structure(old, depth);
    }
  }

  std::vector<std::byte> noise(std::size_t size) {
    std::vector<std::byte> bytes(size);
    for (std::byte& byte : bytes) byte = static_cast<std::byte>(random_());
    return bytes;
  }

  // Covers the packed bytes with `move(offset, bytes)`.
  template <class Move>
  void in_pieces(int64_t total, Move move) {
    const int64_t longest = between(0, 1) == 0 ? 2 * total : between(1, 300);
    for (int64_t done = 0, piece = 0; done < total; done += piece) {
      piece = std::min(between(1, longest), total - done);
      move(done, piece);
    }
  }

  // Runs `check(sample, items, the map of all the items)` on many datatypes.
  template <class Check>
  void for_many_types(Check check) {
    for (int seed = 0; seed < 3000 && !HasFailure(); ++seed) {
      SCOPED_TRACE(seed);
      random_.seed(seed);
      const Sample sample = make(1 + seed % 4);
      sample.type->commit();
      const int64_t count = some(sample);
      TypeMap all;
      all.append(sample.map, 0, count);
      if (all.true_ub() - all.true_lb() < 100'000) check(sample, count, all);
    }
  }

 private:
  Sample predefined() {
    const std::pair<MPI_Datatype, std::vector<TypeMap::Entry>> choices[] = {
        {MPI_CHAR, {{0, 1}}},   {MPI_SHORT, {{0, 2}}},
        {MPI_INT, {{0, 4}}},    {MPI_SHORT_INT, {{0, 2}, {4, 4}}},
        {MPI_DOUBLE, {{0, 8}}}, {MPI_DOUBLE_INT, {{0, 8}, {8, 4}}}};
    const auto& [handle, entries] = choices[between(0, 5)];
    TypeMap map;
    map.entries = entries;
    return {make_predefined(handle), map};
  }

  Sample contiguous(const Sample& old) {
    const int64_t count = some(old);
    TypeMap map;
    map.append(old.map, 0, count);
    return {type_contiguous({count, false}, *old.type), map};
  }

  Sample vector(const Sample& old) {
    const bool in_bytes = between(0, 1) == 0;
    const int64_t count = some(old);
    const int64_t length = some(old);
    const int64_t stride = (length + between(0, 2)) * (in_bytes ? old.map.extent + between(0, 1) : 1) * sign();
    TypeMap map;
    for (int64_t block = 0; block < count; ++block) {
      map.append(old.map, block * stride * (in_bytes ? 1 : old.map.extent), length);
    }
    return {(in_bytes ? type_create_hvector : type_vector)({count, false}, length, stride, *old.type), map};
  }

  Sample indexed(const Sample& old) {
    const bool in_bytes = between(0, 1) == 0;
    const bool are_equal = between(0, 1) == 0;
    const BlockCount count{some(old), false};
    const int64_t length = some(old);
    const int64_t widest_gap = between(0, 3);
    Numbers lengths;
    Numbers offsets;
    TypeMap map;
    for (int64_t at = between(-5, 5); std::ssize(offsets) < count.value;
         at += lengths.back() + between(0, widest_gap)) {
      lengths.push_back(are_equal ? length : some(old));
      offsets.push_back(in_bytes ? at * old.map.extent + 3 : at);
      map.append(old.map, in_bytes ? offsets.back() : at * old.map.extent, lengths.back());
    }
    if (!are_equal) return {(in_bytes ? type_create_hindexed : type_indexed)(count, lengths, offsets, *old.type), map};
    return {(in_bytes ? type_create_hindexed_block : type_create_indexed_block)(count, length, offsets, *old.type),
            map};
  }

  Sample structure(const Sample& old, int depth) {
    Numbers lengths;
    Numbers offsets;
    std::vector<Ref<Datatype>> types;
    TypeMap map;
    for (int64_t left = between(1, 4); left > 0; --left) {
      const Sample part = between(0, 2) == 0 ? old : make(static_cast<int>(between(0, depth - 1)));
      lengths.push_back(between(0, 3));
      offsets.push_back(between(0, 4) == 0 ? map.true_lb() - lengths.back() * part.map.extent
                                           : map.true_ub() + between(0, 1) * between(1, 8));
      types.push_back(part.type);
      map.append(part.map, offsets.back(), lengths.back());
    }
    return {type_create_struct({std::ssize(types), false}, lengths, offsets, types), map};
  }

  Sample resized(const Sample& old) {
    const int64_t lb = between(-8, 8);
    const int64_t extent = (between(0, 2) == 0 ? between(0, 8) : old.map.extent + between(0, 8)) * sign();
    TypeMap map = old.map;
    map.resize(lb, extent);
    return {type_create_resized(*old.type, lb, extent), map};
  }

  // Tries every item of the array, in the order of memory.
  template <class IsWanted>
  static TypeMap array_part(const Sample& old, const Numbers& sizes, int order, IsWanted is_wanted) {
    int64_t items = 1;
    for (const int64_t size : sizes) items *= size;
    TypeMap map;
    for (int64_t item = 0; item < items; ++item) {
      bool wanted = true;
      for (int64_t step = 0, rest = item; step < std::ssize(sizes); ++step) {
        const int64_t dimension = order == MPI_ORDER_C ? std::ssize(sizes) - 1 - step : step;
        wanted = wanted && is_wanted(dimension, rest % sizes[dimension]);
        rest /= sizes[dimension];
      }
      if (wanted) map.append(old.map, item * old.map.extent);
    }
    map.resize(0, items * old.map.extent);
    return map;
  }

  Numbers array_sizes(const Sample& old) {
    Numbers sizes(old.map.entries.size() > 20 ? 1 : between(1, 3));
    for (int64_t& size : sizes) size = between(1, 7);
    return sizes;
  }

  Sample subarray(const Sample& old) {
    const Numbers sizes = array_sizes(old);
    const int order = any_order();
    Numbers subsizes;
    Numbers starts;
    for (const int64_t size : sizes) {
      subsizes.push_back(between(1, size));
      starts.push_back(between(0, size - subsizes.back()));
    }
    return {type_create_subarray(static_cast<int>(sizes.size()), {sizes, false}, subsizes, starts, order, *old.type),
            array_part(old, sizes, order, [&](int64_t dimension, int64_t row) {
              return row >= starts[dimension] && row < starts[dimension] + subsizes[dimension];
            })};
  }

  Sample darray(const Sample& old) {
    const Numbers sizes = array_sizes(old);
    const int order = any_order();
    Numbers distributions;
    Numbers arguments;
    Numbers blocks;
    Numbers grid;
    Numbers place;
    int64_t ranks = 1;
    int64_t rank = 0;
    for (const int64_t size : sizes) {
      const int64_t kind = between(MPI_DISTRIBUTE_NONE, MPI_DISTRIBUTE_CYCLIC);
      distributions.push_back(kind);
      grid.push_back(kind == MPI_DISTRIBUTE_NONE ? 1 : between(1, 3));
      place.push_back(between(0, grid.back() - 1));
      const int64_t more = between(0, 2);
      blocks.push_back((kind == MPI_DISTRIBUTE_CYCLIC ? 1 : (size + grid.back() - 1) / grid.back()) + more);
      arguments.push_back(more == 0 ? MPI_DISTRIBUTE_DFLT_DARG : blocks.back());
      ranks *= grid.back();
      rank = rank * grid.back() + place.back();
    }
    return {type_create_darray(static_cast<int>(ranks), static_cast<int>(rank), static_cast<int>(sizes.size()),
                               {sizes, false}, distributions, arguments, grid, order, *old.type),
            array_part(old, sizes, order, [&](int64_t dimension, int64_t row) {
              return row / blocks[dimension] % grid[dimension] == place[dimension];
            })};
  }

  int64_t sign() { return between(0, 4) == 0 ? -1 : 1; }
  int any_order() { return between(0, 1) == 0 ? MPI_ORDER_C : MPI_ORDER_FORTRAN; }

  std::mt19937_64 random_;
};

// For each packed byte, its distance from the lowest one.
std::vector<int64_t> places_of(const TypeMap& map) {
  std::vector<int64_t> places;
  const int64_t lowest = map.true_lb();
  for (const TypeMap::Entry& entry : map.entries) {
    for (int64_t byte = 0; byte < entry.size; ++byte) places.push_back(entry.offset - lowest + byte);
  }
  return places;
}

TEST_F(DatatypeModel, SizesAndBoundsAgree) {
  for_many_types([](const Sample& sample, int64_t /*count*/, const TypeMap& /*all*/) {
    EXPECT_EQ(sample.type->size, places_of(sample.map).size());
    EXPECT_EQ(sample.type->lb, sample.map.lb);
    EXPECT_EQ(sample.type->extent, sample.map.extent);
    EXPECT_EQ(sample.type->true_lb, sample.map.true_lb());
    EXPECT_EQ(sample.type->true_extent, sample.map.true_ub() - sample.map.true_lb());
  });
}

TEST_F(DatatypeModel, PackingInPiecesAgrees) {
  for_many_types([&](const Sample& sample, int64_t count, const TypeMap& all) {
    const std::vector<std::byte> memory = noise(all.true_ub() - all.true_lb());
    std::vector<std::byte> expected;
    for (const int64_t place : places_of(all)) expected.push_back(memory[place]);
    const Buffer buffer(displaced(memory.data(), -all.true_lb()), count, *sample.type);
    in_pieces(std::ssize(expected), [&](int64_t offset, int64_t bytes) {
      std::vector<std::byte> piece(bytes + 1, std::byte{0x55});
      buffer.pack(offset, piece.data(), bytes);
      EXPECT_TRUE(std::equal(piece.begin(), piece.end() - 1, expected.begin() + offset));
      EXPECT_EQ(piece.back(), std::byte{0x55});
    });
  });
}

TEST_F(DatatypeModel, UnpackingInPiecesAgreesAndSparesTheGaps) {
  for_many_types([&](const Sample& sample, int64_t count, const TypeMap& all) {
    std::vector<std::byte> memory = noise(all.true_ub() - all.true_lb());
    std::vector<std::byte> expected = memory;
    // Entries that overlap get the same bytes, so their order does not matter.
    const std::vector<std::byte> source = noise(memory.size());
    std::vector<std::byte> packed;
    for (const int64_t place : places_of(all)) packed.push_back(expected[place] = source[place]);
    const Buffer buffer(displaced(memory.data(), -all.true_lb()), count, *sample.type);
    in_pieces(std::ssize(packed),
              [&](int64_t offset, int64_t bytes) { buffer.unpack(offset, &packed[offset], bytes); });
    EXPECT_TRUE(memory == expected);
  });
}

TEST_F(DatatypeModel, ElementCountsAgree) {
  for_many_types([&](const Sample& sample, int64_t /*count*/, const TypeMap& all) {
    if (all.entries.empty()) return;
    const int64_t elements = between(0, std::ssize(all.entries) - 1);
    std::uint64_t bytes = 0;
    for (int64_t index = 0; index < elements; ++index) bytes += all.entries[index].size;
    MPI_Status status{};
    status_set_elements(status, *sample.type, elements);
    EXPECT_EQ(bytes_in(status), bytes);
    EXPECT_EQ(get_elements(status, *sample.type), elements);
    set_bytes(status, bytes + 1);
    EXPECT_EQ(get_elements(status, *sample.type).has_value(), all.entries[elements].size == 1);
  });
}

TEST(Layout, TransposesAMatrixWithLongRows) {
  constexpr int rows = 30;
  constexpr int columns = 256;
  const Ref<Datatype> column = type_vector({rows, false}, 1, columns, *make_predefined(MPI_INT32_T));
  const Ref<Datatype> narrow = type_create_resized(*column, 0, sizeof(std::int32_t));
  narrow->commit();
  std::vector<std::int32_t> matrix;
  std::vector<std::int32_t> transposed;
  for (int index = 0; index < rows * columns; ++index) {
    matrix.push_back(index);
    transposed.push_back(index % rows * columns + index / rows);
  }
  std::vector<std::int32_t> result(matrix.size());
  const Buffer plain(result.data(), result.size() * sizeof(std::int32_t));
  copy(Buffer(matrix.data(), columns, *narrow), plain);
  EXPECT_TRUE(result == transposed);
  copy(Buffer(transposed.data(), plain.bytes()), Buffer(result.data(), columns, *narrow));
  EXPECT_TRUE(result == matrix);
}

TEST(Layout, StaysSmallAndCanBeEnteredFarOut) {
  const Ref<Datatype> row = type_vector({5, false}, 1, 2, *make_predefined(MPI_CHAR));
  const Ref<Datatype> repeats = type_create_hvector({int64_t{1} << 50, true}, 1, 0, *row);
  repeats->commit();
  const Buffer buffer("a.b.c.d.e", 1, *repeats);
  std::string packed(8, ' ');
  buffer.pack((std::size_t{5} << 49) + 3, reinterpret_cast<std::byte*>(packed.data()), packed.size());
  EXPECT_EQ(packed, "deabcdea");
}

}  // namespace
}  // namespace weft
