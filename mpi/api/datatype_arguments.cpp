#include "mpi/api/datatype_arguments.hpp"

#include <string>
#include <string_view>

namespace weft::arg {

Numbers each_at_least(std::int64_t least, const char* name, Numbers values) {
  for (std::size_t index = 0; index < values.size(); ++index) {
    if (values[index] >= least) continue;
    fail(MPI_ERR_ARG, name, '[', index, "] is ", values[index], ", but it must be ", least, " or more");
  }
  return values;
}

std::vector<Ref<Datatype>> block_types(Process& process, Named<const MPI_Datatype*> array, BlockCount count) {
  std::vector<Ref<Datatype>> types;
  for (std::int64_t index = 0; index < count.value; ++index) {
    MPI_Datatype handle = pointer(process, array)[index];
    Datatype* found = process.datatypes.find(handle);
    if (found == nullptr) found = &define_or_fail(process, handle, text(array.name, '[', index, ']').c_str());
    types.emplace_back(found);
  }
  return types;
}

int array_dimensions(Process& /*process*/, Named<int> dimensions) {
  if (dimensions.value >= 1) return dimensions.value;
  fail(MPI_ERR_ARG, dimensions.name, " is ", dimensions.value, ", but it must be 1 or more");
}

int array_order(Process& /*process*/, Named<int> order) {
  if (order.value == MPI_ORDER_C || order.value == MPI_ORDER_FORTRAN) return order.value;
  fail(MPI_ERR_ARG, order.name, " is ", order.value, ", but it must be MPI_ORDER_C or MPI_ORDER_FORTRAN");
}

External32 external_representation(Process& process, Named<const char*> name) {
  if (std::string_view(pointer(process, name)) == "external32") return {};
  fail(MPI_ERR_UNSUPPORTED_DATAREP, name.name, " is \"", name.value, "\", but it must be \"external32\"");
}

}  // namespace weft::arg
