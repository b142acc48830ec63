#include "mpi/datatype/constructors.hpp"

#include <algorithm>

#include "mpi/core/process.hpp"
#include "mpi/datatype/builder.hpp"
#include "mpi/datatype/contents.hpp"

namespace weft {
namespace {

// Records a constructor's arguments. The large-count forms keep their counts and addresses in an array of their own.
class Recipe {
 public:
  Recipe(int combiner, bool is_large) : contents_(make_ref<Contents>(combiner)), is_large_(is_large) {}
  Recipe(int combiner, BlockCount count) : Recipe(combiner, count.is_large) { counts({count.value}); }

  Recipe& integers(const Numbers& numbers) { return append(contents_->integers, numbers); }
  Recipe& counts(const Numbers& numbers) {
    return is_large_ ? append(contents_->large_counts, numbers) : integers(numbers);
  }
  Recipe& addresses(const Numbers& numbers) {
    return is_large_ ? counts(numbers) : append(contents_->addresses, numbers);
  }

  Ref<Datatype> of(const std::vector<Ref<Datatype>>& types, Ref<Datatype> made) {
    contents_->types = types;
    made->contents = contents_;
    return made;
  }

 private:
  template <class T>
  Recipe& append(std::vector<T>& to, const Numbers& numbers) {
    for (const std::int64_t number : numbers) to.push_back(static_cast<T>(number));
    return *this;
  }

  Ref<Contents> contents_;
  bool is_large_;
};

// The displacements count `unit` bytes. One length stands for all.
Ref<Datatype> listed_blocks(const Numbers& lengths, const Numbers& displacements, std::int64_t unit, Datatype& old) {
  TypeBuilder builder;
  builder.add(old, 0);
  for (std::size_t block = 0; block < displacements.size(); ++block) {
    builder.add(old, lengths[lengths.size() == 1 ? 0 : block], checked_product(displacements[block], unit));
  }
  return builder.finish();
}

Ref<Datatype> resized(Datatype& old, std::int64_t lb, std::int64_t extent, bool is_large) {
  return Recipe(MPI_COMBINER_RESIZED, is_large)
      .addresses({lb, extent})
      .of({&old}, TypeBuilder().add(old, 1).resize(lb, extent).finish());
}

// Makes a part of an array, from the dimension whose items are neighbours outwards. `select(builder, row, dimension)`
// adds the wanted rows of one dimension.
template <class Select>
Ref<Datatype> array_part(const Numbers& sizes, int order, Datatype& old, Select select) {
  Ref<Datatype> row(&old);
  for (std::size_t step = 0; step < sizes.size(); ++step) {
    const std::size_t dimension = order == MPI_ORDER_C ? sizes.size() - 1 - step : step;
    const std::int64_t extent = checked_product(sizes[dimension], row->extent);
    TypeBuilder builder;
    select(builder, *row, dimension);
    row = builder.resize(0, extent).finish();
  }
  return row;
}

void require_within(const char* array, const Numbers& numbers, std::size_t index, std::int64_t least,
                    std::int64_t most) {
  if (numbers[index] >= least && numbers[index] <= most) return;
  fail(MPI_ERR_ARG, array, '[', index, "] is ", numbers[index], ", but it must be ", least, " to ", most);
}

// Every distribution is a cyclic one with blocks of this many rows.
std::int64_t rows_in_block(std::size_t dimension, std::int64_t size, std::int64_t distribution, std::int64_t argument,
                           std::int64_t ranks) {
  if (distribution == MPI_DISTRIBUTE_NONE) return size;
  if (distribution != MPI_DISTRIBUTE_BLOCK && distribution != MPI_DISTRIBUTE_CYCLIC) {
    fail(MPI_ERR_ARG, "array_of_distribs[", dimension, "] is ", distribution,
         ", but it must be MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC or MPI_DISTRIBUTE_NONE");
  }
  const std::int64_t least = distribution == MPI_DISTRIBUTE_BLOCK ? (size - 1) / ranks + 1 : 1;
  if (argument == MPI_DISTRIBUTE_DFLT_DARG) return least;
  if (argument < least) {
    fail(MPI_ERR_ARG, "array_of_dargs[", dimension, "] is ", argument, ", but it must be ", least,
         " or more, or MPI_DISTRIBUTE_DFLT_DARG");
  }
  return argument;
}

// The grid of ranks is in row-major order, whatever the order of the array.
Numbers place_in_grid(int size, int rank, const Numbers& grid) {
  if (size < 1) fail(MPI_ERR_ARG, "size is ", size, ", but it must be 1 or more");
  if (rank < 0 || rank >= size) fail(MPI_ERR_RANK, "rank is ", rank, ", but it must be 0 to ", size - 1);
  Numbers place(grid.size());
  std::int64_t ranks = 1;
  for (std::size_t dimension = grid.size(); dimension-- > 0 && ranks <= size;) {
    require_within("array_of_psizes", grid, dimension, 1, size);
    place[dimension] = rank / ranks % grid[dimension];
    ranks *= grid[dimension];
  }
  if (ranks != size) fail(MPI_ERR_ARG, "the product of array_of_psizes must be the size, which is ", size);
  return place;
}

}  // namespace

Ref<Datatype> type_contiguous(BlockCount count, Datatype& old) {
  return Recipe(MPI_COMBINER_CONTIGUOUS, count).of({&old}, TypeBuilder().add(old, count.value).finish());
}

Ref<Datatype> type_vector(BlockCount count, std::int64_t length, std::int64_t stride, Datatype& old) {
  const std::int64_t stride_bytes = count.value > 1 ? checked_product(stride, old.extent) : 0;
  return Recipe(MPI_COMBINER_VECTOR, count)
      .counts({length, stride})
      .of({&old}, TypeBuilder().add(old, length, 0, count.value, stride_bytes).finish());
}

Ref<Datatype> type_create_hvector(BlockCount count, std::int64_t length, std::int64_t stride, Datatype& old) {
  return Recipe(MPI_COMBINER_HVECTOR, count)
      .counts({length})
      .addresses({stride})
      .of({&old}, TypeBuilder().add(old, length, 0, count.value, stride).finish());
}

Ref<Datatype> type_indexed(BlockCount count, const Numbers& lengths, const Numbers& displacements, Datatype& old) {
  return Recipe(MPI_COMBINER_INDEXED, count)
      .counts(lengths)
      .counts(displacements)
      .of({&old}, listed_blocks(lengths, displacements, old.extent, old));
}

Ref<Datatype> type_create_hindexed(BlockCount count, const Numbers& lengths, const Numbers& displacements,
                                   Datatype& old) {
  return Recipe(MPI_COMBINER_HINDEXED, count)
      .counts(lengths)
      .addresses(displacements)
      .of({&old}, listed_blocks(lengths, displacements, 1, old));
}

Ref<Datatype> type_create_indexed_block(BlockCount count, std::int64_t length, const Numbers& displacements,
                                        Datatype& old) {
  return Recipe(MPI_COMBINER_INDEXED_BLOCK, count)
      .counts({length})
      .counts(displacements)
      .of({&old}, listed_blocks({length}, displacements, old.extent, old));
}

Ref<Datatype> type_create_hindexed_block(BlockCount count, std::int64_t length, const Numbers& displacements,
                                         Datatype& old) {
  return Recipe(MPI_COMBINER_HINDEXED_BLOCK, count)
      .counts({length})
      .addresses(displacements)
      .of({&old}, listed_blocks({length}, displacements, 1, old));
}

Ref<Datatype> type_create_struct(BlockCount count, const Numbers& lengths, const Numbers& displacements,
                                 const std::vector<Ref<Datatype>>& types) {
  TypeBuilder builder;
  for (std::size_t block = 0; block < types.size(); ++block) {
    builder.add(*types[block], lengths[block], displacements[block]);
  }
  return Recipe(MPI_COMBINER_STRUCT, count).counts(lengths).addresses(displacements).of(types, builder.finish());
}

Ref<Datatype> type_create_subarray(int dimensions, const Counted<Numbers>& sizes, const Numbers& subsizes,
                                   const Numbers& starts, int order, Datatype& old) {
  const auto select = [&](TypeBuilder& builder, Datatype& row, std::size_t dimension) {
    require_within("array_of_subsizes", subsizes, dimension, 0, sizes.value[dimension]);
    require_within("array_of_starts", starts, dimension, 0, sizes.value[dimension] - subsizes[dimension]);
    builder.add(row, subsizes[dimension], starts[dimension] * row.extent);
  };
  return Recipe(MPI_COMBINER_SUBARRAY, sizes.is_large)
      .integers({dimensions})
      .counts(sizes.value)
      .counts(subsizes)
      .counts(starts)
      .integers({order})
      .of({&old}, array_part(sizes.value, order, old, select));
}

Ref<Datatype> type_create_darray(int size, int rank, int dimensions, const Counted<Numbers>& sizes,
                                 const Numbers& distributions, const Numbers& arguments, const Numbers& grid, int order,
                                 Datatype& old) {
  const Numbers place = place_in_grid(size, rank, grid);
  const auto select = [&](TypeBuilder& builder, Datatype& row, std::size_t dimension) {
    const std::int64_t rows = sizes.value[dimension];
    const std::int64_t ranks = grid[dimension];
    const std::int64_t block = rows_in_block(dimension, rows, distributions[dimension], arguments[dimension], ranks);
    // The whole blocks are dealt out in turn, and the next rank gets the rows that are left.
    const std::int64_t dealt = rows / block;
    const std::int64_t own = dealt / ranks + (place[dimension] < dealt % ranks ? 1 : 0);
    builder.add(row, block, own > 0 ? place[dimension] * block * row.extent : 0, own,
                own > 1 ? ranks * block * row.extent : 0);
    if (place[dimension] == dealt % ranks) builder.add(row, rows % block, dealt * block * row.extent);
  };
  return Recipe(MPI_COMBINER_DARRAY, sizes.is_large)
      .integers({size, rank, dimensions})
      .counts(sizes.value)
      .integers(distributions)
      .integers(arguments)
      .integers(grid)
      .integers({order})
      .of({&old}, array_part(sizes.value, order, old, select));
}

Ref<Datatype> type_create_resized(Datatype& old, MPI_Aint lb, MPI_Aint extent) {
  return resized(old, lb, extent, false);
}

Ref<Datatype> type_create_resized_c(Datatype& old, MPI_Count lb, MPI_Count extent) {
  return resized(old, lb, extent, true);
}

Ref<Datatype> type_dup(Process& process, Datatype& old) {
  Ref<Datatype> made = Recipe(MPI_COMBINER_DUP, false).of({&old}, TypeBuilder().add(old, 1).finish());
  if (old.is_committed()) made->commit();
  copy_attributes(process, old, *made);
  return made;
}

void type_free(Process& process, Owned<Datatype, MPI_Datatype> type) {
  if (type.object.is_predefined) fail(MPI_ERR_TYPE, type.object.label(), " is predefined, and cannot be freed");
  delete_attributes(process, type.object);
  type.free(process.datatypes);
}

}  // namespace weft
