#include "mpi/api/object_arguments.hpp"

namespace weft::arg {
namespace {

std::string_view bounded_text(Named<const char*> given, std::size_t capacity, int error_class) {
  if (given.value == nullptr) fail(error_class, given.name, " is a null pointer");
  const std::string_view whole = given.value;
  if (whole.size() < capacity) return whole;
  fail(error_class, given.name, " has ", whole.size(), " characters, but it may have at most ", capacity - 1);
}

}  // namespace

std::string_view info_key(Process& /*process*/, Named<const char*> key) {
  const std::string_view checked = bounded_text(key, MPI_MAX_INFO_KEY, MPI_ERR_INFO_KEY);
  if (checked.empty()) fail(MPI_ERR_INFO_KEY, key.name, " is empty");
  return checked;
}

std::string_view info_value(Process& /*process*/, Named<const char*> value) {
  return bounded_text(value, MPI_MAX_INFO_VAL, MPI_ERR_INFO_VALUE);
}

Info& writable_info(Process& process, Named<MPI_Info> info) {
  if (info.value == MPI_INFO_ENV) fail(MPI_ERR_INFO, "MPI_INFO_ENV cannot be changed; change a copy from MPI_Info_dup");
  return object(process, info);
}

std::span<char* const> program_arguments(Process& process, Named<int> count, Named<char**> arguments) {
  const std::size_t size = not_negative(count, MPI_ERR_ARG);
  if (size == 0) return {};
  const std::span<char* const> all(pointer(process, arguments), size);
  for (std::size_t index = 0; index < size; ++index) {
    if (all[index] == nullptr) fail(MPI_ERR_ARG, arguments.name, '[', index, "] is a null pointer");
  }
  return all;
}

SizedText sized_text(Process& process, Named<int*> length, Named<char*> buffer) {
  int& capacity = output(process, length);
  if (not_negative(Named{capacity, length.name}, MPI_ERR_ARG) > 0) pointer(process, buffer);
  return {buffer.value, capacity};
}

Keyval& any_keyval(Process& process, Named<int> number) {
  const auto found = process.keyvals.by_number.find(number.value);
  if (found != process.keyvals.by_number.end()) return *found->second;
  if (number.value == MPI_KEYVAL_INVALID) fail(MPI_ERR_KEYVAL, number.name, " is MPI_KEYVAL_INVALID");
  fail(MPI_ERR_KEYVAL, number.name, " is ", number.value,
       is_predefined_comm_key(number.value) ? ", a predefined key, which can only be read from a communicator"
                                            : ", which is no attribute key; was it freed, or never made?");
}

}  // namespace weft::arg
