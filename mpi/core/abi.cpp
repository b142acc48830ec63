#include "mpi/core/abi.hpp"

#include <bit>
#include <cstring>
#include <string>
#include <utility>

namespace weft {

struct FortranFacts : Object {
  Ref<Info> info;
  unsigned logical_sizes = 0;  // those whose values have been set; each is a power of two
};

namespace {

FortranFacts& facts(Process& process) {
  if (!process.fortran) process.fortran = make_ref<FortranFacts>();
  return *process.fortran;
}

unsigned logical_size(int size) {
  if (size > 0 && size <= 16 && std::has_single_bit(static_cast<unsigned>(size))) return size;
  fail(MPI_ERR_ARG, "logical_size is ", size, ", but it must be 1, 2, 4, 8 or 16");
}

// As the logical reductions write it.
std::string logical_bytes(unsigned size, bool value) {
  std::string bytes(size, '\0');
  (std::endian::native == std::endian::little ? bytes.front() : bytes.back()) = value ? 1 : 0;
  return bytes;
}

}  // namespace

Ref<Info> abi_get_info() {
  Ref<Info> info = info_create();
  info->set("mpi_aint_size", text(sizeof(MPI_Aint)));
  info->set("mpi_count_size", text(sizeof(MPI_Count)));
  info->set("mpi_offset_size", text(sizeof(MPI_Offset)));
  return info;
}

void abi_set_fortran_info(Process& process, const Info& info) {
  if (facts(process).info) fail(MPI_ERR_ABI, "the Fortran info was set before, and can be set only once");
  for (const auto& [key, type] :
       {std::pair("mpi_logical_size", MPI_LOGICAL), std::pair("mpi_integer_size", MPI_INTEGER),
        std::pair("mpi_real_size", MPI_REAL), std::pair("mpi_double_precision_size", MPI_DOUBLE_PRECISION)}) {
    const std::string ours = text(make_predefined(type)->size);
    const std::string_view theirs = info.find(key).value_or(ours);
    if (theirs != ours) fail(MPI_ERR_ABI, key, " is ", theirs, ", but this library supports only ", ours);
  }
  facts(process).info = info_dup(info);
}

void abi_set_fortran_booleans(Process& process, int size, const void* truth, const void* falsehood) {
  const unsigned bytes = logical_size(size);
  unsigned& sizes = facts(process).logical_sizes;
  if ((sizes & bytes) != 0) fail(MPI_ERR_ABI, "the values of a logical of ", bytes, " bytes can be set only once");
  if (std::memcmp(truth, logical_bytes(bytes, true).data(), bytes) != 0 ||
      std::memcmp(falsehood, logical_bytes(bytes, false).data(), bytes) != 0) {
    fail(MPI_ERR_ABI, "this library supports only 1 for .TRUE. and 0 for .FALSE.");
  }
  sizes |= bytes;
}

Ref<Info> abi_get_fortran_info(Process& process) {
  const Ref<Info>& info = facts(process).info;
  return info ? info_dup(*info) : info;
}

bool abi_get_fortran_booleans(Process& process, int size, void* truth, void* falsehood) {
  const unsigned bytes = logical_size(size);
  if ((facts(process).logical_sizes & bytes) == 0) return false;
  std::memcpy(truth, logical_bytes(bytes, true).data(), bytes);
  std::memcpy(falsehood, logical_bytes(bytes, false).data(), bytes);
  return true;
}

}  // namespace weft
