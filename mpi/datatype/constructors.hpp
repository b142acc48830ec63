// The calls that make, commit and free derived datatypes.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <vector>

#include "mpi/core/handles.hpp"
#include "mpi/datatype/datatype.hpp"

namespace weft {

struct Process;

using Numbers = std::vector<std::int64_t>;

// An argument that also tells whether the call is a large-count form, which MPI_Type_get_contents has to know.
template <class T>
struct Counted {
  T value;
  bool is_large;
};
using BlockCount = Counted<std::int64_t>;

Ref<Datatype> type_contiguous(BlockCount count, Datatype& old);
Ref<Datatype> type_vector(BlockCount count, std::int64_t length, std::int64_t stride, Datatype& old);
Ref<Datatype> type_create_hvector(BlockCount count, std::int64_t length, std::int64_t stride, Datatype& old);
Ref<Datatype> type_indexed(BlockCount count, const Numbers& lengths, const Numbers& displacements, Datatype& old);
Ref<Datatype> type_create_hindexed(BlockCount count, const Numbers& lengths, const Numbers& displacements,
                                   Datatype& old);
Ref<Datatype> type_create_indexed_block(BlockCount count, std::int64_t length, const Numbers& displacements,
                                        Datatype& old);
Ref<Datatype> type_create_hindexed_block(BlockCount count, std::int64_t length, const Numbers& displacements,
                                         Datatype& old);
Ref<Datatype> type_create_struct(BlockCount count, const Numbers& lengths, const Numbers& displacements,
                                 const std::vector<Ref<Datatype>>& types);
Ref<Datatype> type_create_subarray(int dimensions, const Counted<Numbers>& sizes, const Numbers& subsizes,
                                   const Numbers& starts, int order, Datatype& old);
Ref<Datatype> type_create_darray(int size, int rank, int dimensions, const Counted<Numbers>& sizes,
                                 const Numbers& distributions, const Numbers& arguments, const Numbers& grid, int order,
                                 Datatype& old);
Ref<Datatype> type_create_resized(Datatype& old, MPI_Aint lb, MPI_Aint extent);
Ref<Datatype> type_create_resized_c(Datatype& old, MPI_Count lb, MPI_Count extent);
Ref<Datatype> type_dup(Process& process, Datatype& old);

inline void type_commit(Owned<Datatype, MPI_Datatype> type) { type.object.commit(); }
void type_free(Process& process, Owned<Datatype, MPI_Datatype> type);

}  // namespace weft
