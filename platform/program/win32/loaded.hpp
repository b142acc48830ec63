// A PE file as the loader has mapped it.
#pragma once

#include <cstddef>
#include <span>

#include "platform/win32/win32.hpp"

namespace weft {

class Loaded {
 public:
  explicit Loaded(HMODULE module = GetModuleHandleW(nullptr)) : base_(reinterpret_cast<std::byte*>(module)) {}

  template <class T>
  T* at(std::size_t offset) const {
    return reinterpret_cast<T*>(base_ + offset);
  }

  IMAGE_NT_HEADERS& headers() const { return *at<IMAGE_NT_HEADERS>(at<IMAGE_DOS_HEADER>(0)->e_lfanew); }

  std::span<const IMAGE_SECTION_HEADER> sections() const {
    return {IMAGE_FIRST_SECTION(&headers()), headers().FileHeader.NumberOfSections};
  }

 private:
  std::byte* base_;
};

// Whether each instance of a program needs a copy of its own.
inline bool holds_variables(const IMAGE_SECTION_HEADER& section) {
  const std::string_view name(reinterpret_cast<const char*>(section.Name), sizeof section.Name);
  return (section.Characteristics & IMAGE_SCN_MEM_WRITE) != 0 && !name.starts_with(".idata");
}

}  // namespace weft
