#include "mpi/core/attributes.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "mpi/core/keyval.hpp"
#include "mpi/rma/window.hpp"

namespace weft {
namespace {

int next_number(Keyvals& keyvals) {
  if (keyvals.last_number == std::numeric_limits<int>::max()) fail(MPI_ERR_OTHER, "all attribute keys have been used");
  return ++keyvals.last_number;
}

auto find_key(auto& attributes, const Keyval& key) {
  return std::ranges::find(attributes, &key, [](const Attribute& attribute) { return attribute.key.get(); });
}

void delete_all(Attributes& attributes, std::uintptr_t owner) {
  while (!attributes.empty()) delete_attribute(attributes, owner, *attributes.back().key);
}

template <class T, class Handle>
void copy_all(Process& process, Registry<T, Handle>& registry, T& from, T& to) {
  const Attributes originals = from.attributes;  // a copy function may change them
  for (const Attribute& original : originals) {
    void* value = nullptr;
    if (!get_attr(from, *original.key, value)) continue;
    void* copied = nullptr;
    int is_kept = 0;
    if (const int code = original.key->copy(from.handle, value, copied, is_kept); code != MPI_SUCCESS) {
      registry.publish(to);
      // The first failure is the one to report.
      for (const Attribute& made : std::exchange(to.attributes, {})) made.key->erase(to.handle, made.value);
      registry.retire(to);
      throw callback_error(process, code, text("the copy function of attribute key ", original.key->number));
    }
    if (is_kept != 0) to.attributes.push_back({original.key, copied});
  }
}

int predefined_attribute(Process& process, int key) {
  const Job& job = process.join().job();
  switch (key) {
    case MPI_TAG_UB: return std::numeric_limits<int>::max();
    case MPI_IO: return MPI_ANY_SOURCE;
    case MPI_HOST: return MPI_PROC_NULL;
    case MPI_WTIME_IS_GLOBAL: return job.device != DeviceKind::tcp && !job.spans_nodes() ? 1 : 0;
    case MPI_APPNUM: return job.app_number;
    case MPI_LASTUSEDCODE: return process.error_codes.last_used();
    default: return job.cores;
  }
}

}  // namespace

Keyval::Keyval(Process& its_process) : process(its_process), number(next_number(process.keyvals)) {
  process.keyvals.by_number[number] = this;
}

Keyval::~Keyval() { process.keyvals.by_number.erase(number); }

void free_keyval(OwnedKeyval keyval) {
  keyval.number = MPI_KEYVAL_INVALID;
  // Libraries free a key from its own delete function, which runs once for each object that has the attribute.
  if (!std::exchange(keyval.key.is_freed, true)) keyval.key.release();
}

bool find_attribute(const Attributes& attributes, const Keyval& key, void*& value) {
  const auto found = find_key(attributes, key);
  if (found != attributes.end()) value = found->value;
  return found != attributes.end();
}

void delete_attribute(Attributes& attributes, std::uintptr_t owner, const Keyval& key) {
  const auto found = find_key(attributes, key);
  if (found == attributes.end()) return;
  // Taken out first, so that it is deleted once whatever the delete function and other threads do.
  const std::ptrdiff_t place = found - attributes.begin();
  const Attribute attribute = *found;  // NOLINT(performance-unnecessary-copy-initialization)
  attributes.erase(found);
  if (const int code = key.erase(owner, attribute.value); code != MPI_SUCCESS) {
    attributes.insert(attributes.begin() + std::min(place, std::ssize(attributes)), attribute);
    throw callback_error(key.process, code, text("the delete function of attribute key ", key.number));
  }
}

bool comm_get_attr(const Comm& comm, AnyCommKey key, void*& value) {
  if (key.made != nullptr) return get_attr(comm, *key.made, value);
  // Programs take a universe no larger than their job to forbid a spawn, and mpiexec has no such limit.
  const Job& job = comm.process.join().job();
  if (key.number == MPI_UNIVERSE_SIZE && job.cores <= job.size) return false;
  int& shown = comm.process.predefined_attributes[key.number - MPI_TAG_UB];
  // Another thread may be reading through the pointer that it got earlier.
  if (const int current = predefined_attribute(comm.process, key.number); shown != current) shown = current;
  value = &shown;
  return true;
}

void copy_attributes(Process& process, Comm& from, Comm& to) { copy_all(process, process.comms, from, to); }

void copy_attributes(Process& process, Datatype& from, Datatype& to) { copy_all(process, process.datatypes, from, to); }

void delete_attributes(Process& /*process*/, Comm& owner) { delete_all(owner.attributes, owner.handle); }

void delete_attributes(Process& /*process*/, Window& owner) { delete_all(owner.attributes, owner.handle); }

void delete_attributes(Process& /*process*/, Datatype& owner) {
  if (owner.handles_given <= 1) delete_all(owner.attributes, owner.handle);
}

}  // namespace weft
