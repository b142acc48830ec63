// What OpenSHMEM's typed functions come down to. These know only sizes, so each entry point stays a few
// instructions. Each enters the library by itself, and an error ends the job, as OpenSHMEM has no handlers.
#pragma once

#include <mpi.h>
#include <shmem.h>

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "platform/compiler.hpp"

namespace weft::shmem {

struct Call {
  const char* name;
  shmem_ctx_t context;
};

// A product that overflows is too large for any symmetric object, and is refused as that.
constexpr std::size_t bytes_in(std::size_t count, std::size_t size) {
  return size > 0 && count > PTRDIFF_MAX / size ? PTRDIFF_MAX : count * size;
}

// Strides count elements.
struct Strided {
  void* dest;
  const void* source;
  std::ptrdiff_t dest_stride;
  std::ptrdiff_t source_stride;
  std::size_t count;
  std::size_t element_bytes;
};

// setup.cpp
int init(Call call, int requested, int* provided);
void finalize(Call call);
void global_exit(Call call, int status);
void query_thread(Call call, int* provided);
void info_get_version(Call call, int* major, int* minor);
void info_get_name(Call call, char* name);
// It exists for a profiling library to replace.
inline void pcontrol(int /*level*/) {}

// memory.cpp
void* allocate(Call call, std::size_t bytes, std::size_t alignment);
void* allocate_zeros(Call call, std::size_t count, std::size_t size);
void* reallocate(Call call, void* block, std::size_t bytes);
bool pe_accessible(Call call, int pe);
bool addr_accessible(Call call, const void* address, int pe);
void* team_ptr(Call call, shmem_team_t team, const void* address, int pe);

// teams.cpp
struct NewTeam {
  const shmem_team_config_t* config;
  long mask;
  shmem_team_t* handle;
};
int team_my_pe(Call call, shmem_team_t team);
int team_n_pes(Call call, shmem_team_t team);
int team_get_config(Call call, shmem_team_t team, long mask, shmem_team_config_t* config);
int team_translate_pe(Call call, shmem_team_t from, int pe, shmem_team_t to);
int team_split_strided(Call call, shmem_team_t parent, int start, int stride, int size, const NewTeam& made);
int team_split_2d(Call call, shmem_team_t parent, int columns, const NewTeam& row, const NewTeam& column);
void team_destroy(Call call, shmem_team_t team);
int team_create_ctx(Call call, shmem_team_t team, shmem_ctx_t* context);
void ctx_destroy(Call call, shmem_ctx_t context);
int ctx_get_team(Call call, shmem_ctx_t context, shmem_team_t* team);

// access.cpp. What start_put(), start_get() and update() begin is complete after quiet().
void put(Call call, void* dest, const void* source, std::size_t bytes, int pe);
void get(Call call, void* dest, const void* source, std::size_t bytes, int pe);
void start_put(Call call, void* dest, const void* source, std::size_t bytes, int pe);
void start_get(Call call, void* dest, const void* source, std::size_t bytes, int pe);
void put_strided(Call call, const Strided& data, int pe);
void get_strided(Call call, const Strided& data, int pe);
void quiet(Call call);

struct Signal {
  std::uint64_t* address;
  std::uint64_t value;
  int operation;
};
void put_signal(Call call, void* dest, const void* source, std::size_t bytes, const Signal& signal, int pe);

enum class Atomic : std::uint8_t { fetch, set, add, bit_and, bit_or, bit_xor, set_if_equal };
struct Update {
  Atomic what;
  std::size_t bytes;
  const void* operand;
  const void* expected = nullptr;
  void* result = nullptr;
  bool awaits_result = false;
};
void update(Call call, const void* address, const Update& change, int pe);

template <class T>
T get_value(Call call, const T* source, int pe) {
  T value;
  get(call, &value, source, sizeof value, pe);
  return value;
}

template <class T>
void apply(Call call, Atomic what, const T* address, int pe, T operand, T expected = 0, T* result = nullptr) {
  update(call, address, {what, sizeof(T), &operand, &expected, result}, pe);
}

template <class T>
T fetched(Call call, Atomic what, const T* address, int pe, T operand = 0, T expected = 0) {
  T before;
  update(call, address, {what, sizeof(T), &operand, &expected, &before, true}, pe);
  return before;
}

// locks.cpp
void set_lock(Call call, long* lock);
void clear_lock(Call call, long* lock);
int test_lock(Call call, long* lock);

// collectives.cpp. They return 0.
struct ActiveSet {
  int start;
  int log_stride;
  int size;
  const long* work;
};
struct Members {
  Members(shmem_team_t its_team) : team(its_team) {}
  Members(const ActiveSet& its_set) : set(&its_set) {}

  shmem_team_t team = SHMEM_TEAM_INVALID;
  const ActiveSet* set = nullptr;
};
int barrier(Call call, Members members);
int sync(Call call, Members members);
int broadcast(Call call, Members members, void* dest, const void* source, std::size_t bytes, int root);
int collect(Call call, Members members, void* dest, const void* source, std::size_t bytes);
int fcollect(Call call, Members members, void* dest, const void* source, std::size_t bytes);
int alltoall(Call call, Members members, const Strided& data);
int reduce(Call call, Members members, void* dest, const void* source, std::size_t count, MPI_Datatype type, MPI_Op op);

// waiting.cpp
struct Watch {
  // Reads a variable, and says whether it is below (-1), at (0) or above its value.
  using Compare = int (*)(const Watch& watch, std::size_t index);

  const void* variables;
  std::size_t count;
  std::size_t element_bytes;
  const int* is_left_out;
  int comparison;
  const void* values;
  bool has_value_for_each;
  Compare compare;
};

template <class T>
int compare_as(const Watch& watch, std::size_t index) {
  T& variable = const_cast<T*>(static_cast<const T*>(watch.variables))[index];
  const T seen = std::atomic_ref(variable).load(std::memory_order_acquire);
  const T value = static_cast<const T*>(watch.values)[watch.has_value_for_each ? index : 0];
  return (seen > value) - (seen < value);
}

template <class T>
Watch watch_each(const T* variables, std::size_t count, const int* is_left_out, int comparison, const T* values) {
  return {variables, count, sizeof(T), is_left_out, comparison, values, true, compare_as<T>};
}

template <class T>
Watch watch(const T* variables, std::size_t count, const int* is_left_out, int comparison, const T& value) {
  return {variables, count, sizeof(T), is_left_out, comparison, &value, false, compare_as<T>};
}

// The answer is whether all hold, the index of one that does or SIZE_MAX, or how many have gone into `indices`.
enum class Wanted : std::uint8_t { all, any, some };
std::size_t wait_until(Call call, Wanted wanted, const Watch& watch, std::size_t* indices = nullptr);
std::size_t test(Call call, Wanted wanted, const Watch& watch, std::size_t* indices = nullptr);
std::uint64_t signal_wait_until(Call call, const std::uint64_t* signal, int comparison, std::uint64_t value);
std::uint64_t signal_fetch(Call call, const std::uint64_t* signal);

}  // namespace weft::shmem
