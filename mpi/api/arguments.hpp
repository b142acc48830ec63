// The checks and conversions that the API table names for its kinds of parameter. Each takes the Process, the C
// parameters of its kind, and then any other arguments that it depends on.
#pragma once

#include <mpi.h>

#include <concepts>
#include <cstddef>
#include <limits>
#include <optional>
#include <type_traits>
#include <utility>

#include "mpi/core/process.hpp"

namespace weft::arg {

template <class T>
struct Named {
  T value;
  const char* name;
};
template <class T>
Named(T, const char*) -> Named<T>;

struct HandleKind {
  int error_class;
  const char* noun;
};
constexpr HandleKind kind_of(MPI_Comm /*handle*/) { return {MPI_ERR_COMM, "a communicator"}; }
constexpr HandleKind kind_of(MPI_Datatype /*handle*/) { return {MPI_ERR_TYPE, "a datatype"}; }
constexpr HandleKind kind_of(MPI_Errhandler /*handle*/) { return {MPI_ERR_ERRHANDLER, "an error handler"}; }
constexpr HandleKind kind_of(MPI_Group /*handle*/) { return {MPI_ERR_GROUP, "a group"}; }
constexpr HandleKind kind_of(MPI_Info /*handle*/) { return {MPI_ERR_INFO, "an info object"}; }
constexpr HandleKind kind_of(MPI_Session /*handle*/) { return {MPI_ERR_SESSION, "a session"}; }
constexpr HandleKind kind_of(MPI_Op /*handle*/) { return {MPI_ERR_OP, "an operation"}; }
constexpr HandleKind kind_of(MPI_Message /*handle*/) { return {MPI_ERR_REQUEST, "a message"}; }
constexpr HandleKind kind_of(MPI_Request /*handle*/) { return {MPI_ERR_REQUEST, "a request"}; }
constexpr HandleKind kind_of(MPI_Win /*handle*/) { return {MPI_ERR_WIN, "a window"}; }

[[noreturn]] void fail_handle(HandleKind kind, const char* name, const void* handle, bool was_freed);

// Most predefined objects are made on first use, so that an idle rank is small.
template <class Handle>
WEFT_COLD auto& define_or_fail(Process& process, Handle handle, const char* name) {
  auto& table = process.table(handle);
  if constexpr (requires { make_predefined(handle); }) {
    if (const auto made = make_predefined(handle)) return table.define(handle, made);
  } else if constexpr (requires { make_predefined(process, handle); }) {
    if (const auto made = make_predefined(process, handle)) return table.define(handle, made);
  }
  fail_handle(kind_of(handle), name, handle, table.was_freed(handle));
  return *table.find(handle);
}

template <class Handle>
WEFT_INLINE auto guard_table(Process& process) {
  if constexpr (std::is_same_v<Handle, MPI_Info> || std::is_same_v<Handle, MPI_Errhandler>) {
    return process.lock.guard_common_tables();
  } else {
    return nullptr;
  }
}

template <class Handle>
WEFT_INLINE auto& object(Process& process, Named<Handle> handle) {
  [[maybe_unused]] const auto guard = guard_table<Handle>(process);
  auto* found = process.table(handle.value).find(handle.value);
  return found != nullptr ? *found : define_or_fail(process, handle.value, handle.name);
}

template <class T>
WEFT_INLINE T* pointer(Process& /*process*/, Named<T*> pointer) {
  if (pointer.value == nullptr) fail(MPI_ERR_ARG, pointer.name, " is a null pointer");
  return pointer.value;
}

template <class T>
WEFT_INLINE T& output(Process& process, Named<T*> place) {
  return *pointer(process, place);
}

// The place for a new handle, which is null if the call fails. The entry point checks it before the other arguments.
template <class Handle>
Handle& cleared(Process& process, Named<Handle*> place) {
  return output(process, place) = process.table(Handle{}).null();
}

// The standard types a pointer to a pointer as `void*`, to spare the caller a cast.
inline void*& output_address(Process& process, Named<void*> place) {
  return *static_cast<void**>(pointer(process, place));
}

template <class Handle>
auto owned(Process& process, Named<Handle*> place) {
  Handle& handle = output(process, place);
  auto& found = object(process, Named{handle, place.name});
  return Owned<std::remove_reference_t<decltype(found)>, Handle>{found, handle};
}

template <class Handle>
Errhandler& errhandler_for(Process& process, Named<MPI_Errhandler> handle) {
  Errhandler& found = object(process, handle);
  if (!found.fits(Handle{})) fail(MPI_ERR_ERRHANDLER, handle.name, " was not made for ", kind_of(Handle{}).noun);
  return found;
}

template <std::integral T>
WEFT_INLINE std::size_t not_negative(Named<T> number, int error_class) {
  if (number.value < 0) fail(error_class, number.name, " is ", number.value, ", but it must be 0 or more");
  return static_cast<std::size_t>(number.value);
}

inline std::size_t memory_size(Process& /*process*/, Named<MPI_Aint> size) { return not_negative(size, MPI_ERR_SIZE); }

int thread_level(Process& process, Named<int> level);
int color(Process& process, Named<int> color);
// MPI_INFO_NULL gives an object with no keys.
const Info& hints(Process& process, Named<MPI_Info> info);

// What an operation returns goes to its row's result through one of these.
template <class T>
void store(Process& /*process*/, T& place, std::type_identity_t<T> value)
  requires(!std::integral<T>)
{
  place = value;
}

// The standard has a count that does not fit reported as MPI_UNDEFINED.
template <std::integral T, std::integral Value>
void store(Process& /*process*/, T& place, Value value) {
  place = std::in_range<T>(+value) ? static_cast<T>(value) : MPI_UNDEFINED;
}

template <std::integral T, class Value>
void store(Process& process, T& place, std::optional<Value> value) {
  place = MPI_UNDEFINED;
  if (value) store(process, place, *value);
}

template <class Handle, class T>
void store(Process& process, Handle& place, const Ref<T>& made) {
  [[maybe_unused]] const auto guard = guard_table<Handle>(process);
  auto& table = process.table(Handle{});
  place = made ? table.publish(*made) : table.null();
}

inline void store(Process& process, MPI_Group& place, const Ref<Group>& made) {
  place = made->size() > 0 ? process.groups.publish(*made) : MPI_GROUP_EMPTY;
}

WEFT_INLINE void store(Process& process, MPI_Request& place, Request* request) {
  place = request == &process.finished_send ? process.finished_send_handle : process.requests.add(request);
}

}  // namespace weft::arg
