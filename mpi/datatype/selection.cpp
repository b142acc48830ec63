#include "mpi/datatype/selection.hpp"

#include <algorithm>
#include <limits>

#include "mpi/core/process.hpp"
#include "mpi/datatype/contents.hpp"
#include "mpi/datatype/predefined.hpp"

namespace weft {
namespace {

MPI_Datatype handle_of(const Datatype& type) { return reinterpret_cast<MPI_Datatype>(type.handle); }

// The same arguments must always give the same handle.
MPI_Datatype unnamed_type(Process& process, const Ref<Contents>& contents, const Ref<Datatype>& fresh) {
  const auto address = [](const Ref<Datatype>& type) { return type.get(); };
  const Datatype* known = nullptr;
  process.datatypes.for_each([&](const Datatype& type) {
    if (type.contents && type.contents->combiner == contents->combiner &&
        type.contents->integers == contents->integers &&
        std::ranges::equal(type.contents->types, contents->types, {}, address, address)) {
      known = &type;
    }
  });
  if (known != nullptr) return handle_of(*known);
  fresh->name.clear();
  fresh->contents = contents;
  return process.datatypes.publish(*fresh);
}

MPI_Datatype f90_type(Process& process, int combiner, const std::vector<int>& arguments, MPI_Datatype like) {
  const Ref<Contents> contents = make_ref<Contents>(combiner);
  contents->integers = arguments;
  return unnamed_type(process, contents, make_predefined(like));
}

// As Fortran's SELECTED_REAL_KIND chooses. MPI_UNDEFINED is negative, and so asks for nothing.
MPI_Datatype f90_floating(Process& process, int combiner, int precision, int range) {
  struct Kind {
    int precision;
    int range;
    MPI_Datatype real;
    MPI_Datatype complex;
  };
  using Extended = std::numeric_limits<long double>;
  const Kind kinds[] = {{6, 37, MPI_REAL4, MPI_COMPLEX8},
                        {15, 307, MPI_REAL8, MPI_COMPLEX16},
                        {Extended::digits10, -Extended::min_exponent10, MPI_LONG_DOUBLE, MPI_C_LONG_DOUBLE_COMPLEX},
                        {33, 4931, MPI_REAL16, MPI_COMPLEX32}};
  if (precision == MPI_UNDEFINED && range == MPI_UNDEFINED) fail(MPI_ERR_ARG, "p and r cannot both be MPI_UNDEFINED");
  for (const Kind& kind : kinds) {
    if (precision > kind.precision || range > kind.range) continue;
    return f90_type(process, combiner, {precision, range},
                    combiner == MPI_COMBINER_F90_REAL ? kind.real : kind.complex);
  }
  fail(MPI_ERR_ARG, "p is ", precision, " and r is ", range, ", but the widest type has p = 33 and r = 4931");
}

}  // namespace

MPI_Datatype type_match_size(int type_class, int size) {
  struct Sizes {
    int type_class;
    int smallest;
    std::vector<MPI_Datatype> types;  // each twice as large as the last
  };
  const Sizes classes[] = {
      {MPI_TYPECLASS_INTEGER, 1, {MPI_INTEGER1, MPI_INTEGER2, MPI_INTEGER4, MPI_INTEGER8, MPI_INTEGER16}},
      {MPIX_TYPECLASS_LOGICAL, 1, {MPI_LOGICAL1, MPI_LOGICAL2, MPI_LOGICAL4, MPI_LOGICAL8, MPI_LOGICAL16}},
      {MPI_TYPECLASS_REAL, 2, {MPI_REAL2, MPI_REAL4, MPI_REAL8, MPI_REAL16}},
      {MPI_TYPECLASS_COMPLEX, 4, {MPI_COMPLEX4, MPI_COMPLEX8, MPI_COMPLEX16, MPI_COMPLEX32}}};
  for (const Sizes& sizes : classes) {
    if (sizes.type_class != type_class) continue;
    for (std::size_t index = 0; index < sizes.types.size(); ++index) {
      if (size == sizes.smallest << index) return sizes.types[index];
    }
    fail(MPI_ERR_ARG, "size is ", size, ", but for this class it must be a power of two from ", sizes.smallest, " to ",
         sizes.smallest << (sizes.types.size() - 1));
  }
  fail(MPI_ERR_ARG, "typeclass is ", type_class,
       ", but it must be MPI_TYPECLASS_INTEGER, MPI_TYPECLASS_REAL or MPI_TYPECLASS_COMPLEX");
}

MPI_Datatype type_create_f90_integer(Process& process, int range) {
  int size = 1;
  for (const int digits : {2, 4, 9, 18, 38}) {
    if (range <= digits) {
      return f90_type(process, MPI_COMBINER_F90_INTEGER, {range}, type_match_size(MPI_TYPECLASS_INTEGER, size));
    }
    size *= 2;
  }
  fail(MPI_ERR_ARG, "r is ", range, ", but the widest integer has r = 38");
}

MPI_Datatype type_create_f90_real(Process& process, int precision, int range) {
  return f90_floating(process, MPI_COMBINER_F90_REAL, precision, range);
}

MPI_Datatype type_create_f90_complex(Process& process, int precision, int range) {
  return f90_floating(process, MPI_COMBINER_F90_COMPLEX, precision, range);
}

MPI_Datatype type_get_value_index(Process& process, Datatype& value, Datatype& index) {
  for (const NamedPair& pair : named_pairs()) {
    if (pair.value == handle_of(value) && pair.index == handle_of(index)) return pair.handle;
  }
  const bool is_ordered = is_integer(value.element.family) || value.element.family == Family::floating;
  if (!is_ordered || !is_integer(index.element.family)) return MPI_DATATYPE_NULL;
  const Ref<Datatype> pair = make_pair_type(value, index);
  if (find_kernel(Operator::minloc, pair->element) == nullptr) return MPI_DATATYPE_NULL;
  const Ref<Contents> contents = make_ref<Contents>(MPI_COMBINER_VALUE_INDEX);
  contents->types = {&value, &index};
  return unnamed_type(process, contents, pair);
}

}  // namespace weft
