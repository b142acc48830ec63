// The collective operations, each written once. driver.hpp runs them as blocking, nonblocking or persistent calls.
//
// Each picks an algorithm and returns its task. In a blocking round it may do the work at once and return an empty
// task, so a caller awaits one task before it makes the next.
#pragma once

#include "mpi/coll/arguments.hpp"
#include "mpi/coll/round.hpp"
#include "mpi/coll/task.hpp"

namespace weft {

Task barrier(const Round& round);
Task bcast(const Round& round, const Buffer& data, int root);

Task gather(const Round& round, const Buffer& own, const Blocks& all, int root);
Task gatherv(const Round& round, const Buffer& own, const Blocks& all, int root);
Task scatter(const Round& round, const Blocks& all, const Buffer& own, int root);
Task scatterv(const Round& round, const Blocks& all, const Buffer& own, int root);
Task allgather(const Round& round, const Buffer& own, const Blocks& all);
Task alltoall(const Round& round, const Blocks& out, const Blocks& in);

Task reduce(const Round& round, const Reduction& reduction, int root);
Task allreduce(const Round& round, const Reduction& reduction);
Task reduce_scatter(const Round& round, const ScatteredReduction& reduction);
Task scan(const Round& round, const Reduction& reduction);
Task exscan(const Round& round, const Reduction& reduction);

}  // namespace weft
