// From the handles that a program holds to what they name. A handle is an index plus a generation, so one that was
// freed, or never made, is recognised instead of followed.
#pragma once

#include <cstdint>
#include <vector>

#include "mpi/core/object.hpp"
#include "platform/compiler.hpp"

namespace weft {

static_assert(sizeof(std::uintptr_t) == 8, "a handle holds 32 bits of index and 32 of generation");

// The ABI keeps the values below this for predefined handles.
inline constexpr std::uintptr_t predefined_handles = 4096;

// The index of a predefined handle is its distance from the null handle, so both sorts take the same look-up.
template <class T, class Handle>
class HandleTable {
 public:
  // `predefined` counts the values that the ABI sets aside for this kind, from `null` on.
  HandleTable(Handle null, std::uint32_t predefined)
      : base_(static_cast<std::uint32_t>(bits(null))), predefined_(predefined), slots_(predefined) {}

  static std::uintptr_t bits(Handle handle) { return reinterpret_cast<std::uintptr_t>(handle); }
  Handle null() const { return reinterpret_cast<Handle>(std::uintptr_t{base_}); }

  WEFT_INLINE T* find(Handle handle) const {
    const std::uint32_t index = index_of(handle);
    return index < size_ && slots_[index].handle == bits(handle) ? slots_[index].object : nullptr;
  }

  void define(Handle handle, T* object) { slots_[index_of(handle)] = {bits(handle), object}; }

  WEFT_INLINE Handle add(T* object) {
    if (first_free_ == no_slot) grow();
    const std::uint32_t index = first_free_;
    Slot& slot = slots_[index];
    first_free_ = slot.next_free;
    slot.object = object;
    return reinterpret_cast<Handle>(slot.handle);
  }

  WEFT_INLINE void remove(Handle handle) {
    const std::uint32_t index = index_of(handle);
    slots_[index] = {next_generation(bits(handle)), nullptr, first_free_};
    first_free_ = index;
  }

  // A handle in 32 bits, for Fortran and for the wire. This form cannot tell that a handle is stale.
  int to_int(Handle handle) const {
    return static_cast<int>(bits(handle) < predefined_handles ? bits(handle) : predefined_handles + index_of(handle));
  }
  Handle from_int(int number) const {
    const auto value = static_cast<std::uintptr_t>(number);
    const std::uintptr_t index = value - predefined_handles;
    const bool is_made = index >= predefined_ && index < size_ && slots_[index].object != nullptr;
    return reinterpret_cast<Handle>(is_made ? slots_[index].handle : value);
  }

  // Whether `handle` was made here and has been freed since.
  bool was_freed(Handle handle) const {
    const std::uint32_t index = index_of(handle);
    return index >= predefined_ && index < size_ && bits(handle) >> kind_shift == slots_[index].handle >> kind_shift;
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (const Slot& slot : slots_) {
      if (slot.object != nullptr) visit(*slot.object);
    }
  }

 private:
  struct Slot {
    std::uintptr_t handle = 0;
    T* object = nullptr;
    std::uint32_t next_free = 0;
  };

  static constexpr std::uint32_t no_slot = ~0U;
  // The top bits name the kind, so that a communicator is not taken for a datatype.
  static constexpr int kind_shift = 56;

  static std::uintptr_t next_generation(std::uintptr_t handle) {
    constexpr std::uintptr_t generation = (std::uintptr_t{1} << kind_shift) - (std::uintptr_t{1} << 32);
    return (handle & ~generation) | ((handle + (std::uintptr_t{1} << 32)) & generation);
  }

  std::uint32_t index_of(Handle handle) const { return static_cast<std::uint32_t>(bits(handle)) - base_; }

  WEFT_NOINLINE void grow() {
    slots_.push_back({std::uintptr_t{base_ / 8 + 1} << kind_shift | (base_ + size_), nullptr, no_slot});
    first_free_ = size_++;
  }

  std::uint32_t base_;
  std::uint32_t predefined_;
  std::uint32_t size_ = predefined_;
  std::uint32_t first_free_ = no_slot;
  std::vector<Slot> slots_;
};

// A table of Objects. It keeps each alive, under one handle, until the program has freed it as often as it got it.
template <class T, class Handle>
class Registry : public HandleTable<T, Handle> {
 public:
  using HandleTable<T, Handle>::HandleTable;

  static bool is_predefined(const T& object) { return object.handle != 0 && object.handle < predefined_handles; }

  T& define(Handle handle, const Ref<T>& object) {
    object->handle = this->bits(handle);
    object->retain();
    HandleTable<T, Handle>::define(handle, object.get());
    return *object;
  }

  void undefine(Handle handle) {
    T* object = this->find(handle);
    HandleTable<T, Handle>::define(handle, nullptr);
    object->release();
  }

  Handle publish(T& object) {
    if (object.handle == 0) {
      object.handle = this->bits(this->add(&object));
      object.retain();
    }
    ++object.handles_given;
    return reinterpret_cast<Handle>(object.handle);
  }

  void retire(T& object) {
    if (is_predefined(object) || --object.handles_given > 0) return;
    this->remove(reinterpret_cast<Handle>(object.handle));
    object.handle = 0;
    object.release();
  }
};

// The argument of a call that frees an object: the program's handle, and what it names.
template <class T, class Handle>
struct Owned {
  void free(Registry<T, Handle>& registry) const {
    handle = registry.null();
    registry.retire(object);
  }

  T& object;
  Handle& handle;
};

}  // namespace weft
