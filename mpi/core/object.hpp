// Shared ownership of the things that handles name. An object lives on after its handle is freed for as long as an
// operation or another object uses it.
#pragma once

#include <cstdint>
#include <utility>

namespace weft {

class Object {
 public:
  Object() = default;
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  virtual ~Object() = default;

  void retain() const { ++references_; }
  void release() const {
    if (--references_ == 0) delete this;
  }

  std::uintptr_t handle = 0;        // 0 while the program has none
  std::uint32_t handles_given = 0;  // how many times the program has yet to free it

 private:
  mutable std::uint32_t references_ = 0;
};

// Holds an Object, so that T need not be complete where a Ref is only kept or dropped.
template <class T>
class Ref {
 public:
  Ref() = default;
  Ref(T* object) : object_(object) {
    if (object_ != nullptr) object_->retain();
  }
  Ref(const Ref& other) : object_(other.object_) {
    if (object_ != nullptr) object_->retain();
  }
  Ref(Ref&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Ref() {
    if (object_ != nullptr) object_->release();
  }

  T* get() const { return static_cast<T*>(const_cast<Object*>(object_)); }
  T& operator*() const { return *get(); }
  T* operator->() const { return get(); }
  explicit operator bool() const { return object_ != nullptr; }

 private:
  const Object* object_ = nullptr;
};

template <class T, class... Arguments>
Ref<T> make_ref(Arguments&&... arguments) {
  return Ref<T>(new T(std::forward<Arguments>(arguments)...));
}

}  // namespace weft
