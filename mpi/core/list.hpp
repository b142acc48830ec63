// A doubly linked list whose links lie in the elements, so that joining and leaving it never allocates.
#pragma once

namespace weft {

template <class T>
struct ListLinks {  // set on joining
  T* next;
  T* previous;
};

template <class T, auto Links>
class List {
 public:
  bool empty() const { return first_ == nullptr; }
  T* front() const { return first_; }
  static T* after(T& element) { return (element.*Links).next; }

  void push_back(T& element) {
    element.*Links = {nullptr, last_};
    (last_ != nullptr ? (last_->*Links).next : first_) = &element;
    last_ = &element;
  }

  void remove(T& element) {
    const auto [next, previous] = element.*Links;
    (previous != nullptr ? (previous->*Links).next : first_) = next;
    (next != nullptr ? (next->*Links).previous : last_) = previous;
  }

  T* pop_front() {
    T* element = first_;
    if (element != nullptr) remove(*element);
    return element;
  }

 private:
  T* first_ = nullptr;
  T* last_ = nullptr;
};

}  // namespace weft
