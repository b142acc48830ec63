// The keys of attributes, and the calls on attributes, for any class with an `attributes` member.
#pragma once

#include <mpi.h>

#include <cstdint>

#include "mpi/core/attributes.hpp"
#include "mpi/core/process.hpp"

namespace weft {

class Keyval : public Object {
 public:
  explicit Keyval(Process& its_process);
  ~Keyval() override;

  // These run the program's functions for the object whose handle is `owner`, and return what they do.
  virtual int copy(std::uintptr_t owner, void* value, void*& copied, int& is_kept) const = 0;
  virtual int erase(std::uintptr_t owner, void* value) const = 0;

  Process& process;
  const int number;
  bool is_freed = false;
};

// A key for the objects that `Handle` names.
template <class Handle>
class KeyvalFor final : public Keyval {
 public:
  using Copy = int(Handle, int, void*, void*, void*, int*);
  using Delete = int(Handle, int, void*, void*);

  KeyvalFor(Process& its_process, Copy* on_copy, Delete* on_delete, void* state)
      : Keyval(its_process), on_copy_(on_copy), on_delete_(on_delete), state_(state) {}

  int copy(std::uintptr_t owner, void* value, void*& copied, int& is_kept) const override {
    // The ABI's null and dup functions are the addresses 0 and 1.
    if (const auto address = reinterpret_cast<std::uintptr_t>(on_copy_); address <= 1) {
      copied = value;
      is_kept = static_cast<int>(address);
      return MPI_SUCCESS;
    }
    const Unlocked unlocked(process.lock);
    return on_copy_(reinterpret_cast<Handle>(owner), number, state_, value, static_cast<void*>(&copied), &is_kept);
  }

  int erase(std::uintptr_t owner, void* value) const override {
    if (on_delete_ == nullptr) return MPI_SUCCESS;
    const Unlocked unlocked(process.lock);
    return on_delete_(reinterpret_cast<Handle>(owner), number, value, state_);
  }

 private:
  Copy* const on_copy_;
  Delete* const on_delete_;
  void* const state_;
};

template <class Handle>
int create_keyval(Process& process, int (*on_copy)(Handle, int, void*, void*, void*, int*),
                  int (*on_delete)(Handle, int, void*, void*), void* state) {
  const Ref<Keyval> key = new KeyvalFor<Handle>(process, on_copy, on_delete, state);
  key->retain();  // the program's reference
  return key->number;
}

// The argument of a call that frees a key.
struct OwnedKeyval {
  Keyval& key;
  int& number;
};
void free_keyval(OwnedKeyval keyval);

// Returns whether there is such an attribute.
bool find_attribute(const Attributes& attributes, const Keyval& key, void*& value);
// Does nothing if there is no such attribute.
void delete_attribute(Attributes& attributes, std::uintptr_t owner, const Keyval& key);

template <class Owner>
bool get_attr(const Owner& owner, const Keyval& key, void*& value) {
  return find_attribute(owner.attributes, key, value);
}

template <class Owner>
void delete_attr(Owner& owner, const Keyval& key) {
  delete_attribute(owner.attributes, owner.handle, key);
}

template <class Owner>
void set_attr(Owner& owner, Keyval& key, void* value) {
  const Ref<Keyval> kept = &key;  // the old value may be all that uses it
  // A delete function, or another thread meanwhile, may set the attribute again.
  for (void* old = nullptr; get_attr(owner, key, old);) delete_attr(owner, key);
  owner.attributes.push_back({kept, value});
}

// Communicators have the predefined attributes besides, whose keys are no Keyval.
struct AnyCommKey {
  int number;
  const Keyval* made;  // null for a predefined one
};
constexpr bool is_predefined_comm_key(int number) { return number >= MPI_TAG_UB && number <= MPI_UNIVERSE_SIZE; }
bool comm_get_attr(const Comm& comm, AnyCommKey key, void*& value);

}  // namespace weft
