// The checks of info keys, attribute keys and texts that go to and from a program.
#pragma once

#include <span>
#include <string_view>

#include "mpi/api/arguments.hpp"
#include "mpi/core/keyval.hpp"
#include "mpi/core/names.hpp"

namespace weft::arg {

std::string_view info_key(Process& process, Named<const char*> key);
std::string_view info_value(Process& process, Named<const char*> value);
Info& writable_info(Process& process, Named<MPI_Info> info);
std::span<char* const> program_arguments(Process& process, Named<int> count, Named<char**> arguments);

inline std::size_t text_length(Process& /*process*/, Named<int> length) { return not_negative(length, MPI_ERR_ARG); }
SizedText sized_text(Process& process, Named<int*> length, Named<char*> buffer);

Keyval& any_keyval(Process& process, Named<int> number);

template <class Handle>
Keyval& keyval(Process& process, Named<int> number) {
  Keyval& key = any_keyval(process, number);
  if (dynamic_cast<KeyvalFor<Handle>*>(&key) != nullptr) return key;
  fail(MPI_ERR_KEYVAL, number.name, " is ", number.value, ", a key that was not made for ", kind_of(Handle{}).noun);
}

template <class Handle>
OwnedKeyval owned_keyval(Process& process, Named<int*> place) {
  int& number = output(process, place);
  return {keyval<Handle>(process, {number, place.name}), number};
}

inline AnyCommKey any_comm_key(Process& process, Named<int> number) {
  return {number.value, is_predefined_comm_key(number.value) ? nullptr : &keyval<MPI_Comm>(process, number)};
}

// An object whose name is asked for. The standard lets that be the null handle.
struct NameHolder {
  std::string_view name;
};
template <class Handle>
NameHolder name_holder(Process& process, Named<Handle> handle) {
  if (handle.value == process.table(handle.value).null()) return {find_predefined_handle(handle.value)->name};
  return {object(process, handle).name};
}

}  // namespace weft::arg
