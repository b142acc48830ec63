// An ELF file as the dynamic loader has mapped it.
#pragma once

#include <link.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace weft {

using Segment = ElfW(Phdr);
using Relocation = ElfW(Rela);
using Symbol = ElfW(Sym);

class Loaded {
 public:
  // The executable comes first.
  static std::vector<Loaded> all() {
    std::vector<Loaded> found;
    dl_iterate_phdr(
        [](dl_phdr_info* info, std::size_t /*size*/, void* list) {
          static_cast<std::vector<Loaded>*>(list)->push_back(Loaded(*info));
          return 0;
        },
        &found);
    return found;
  }

  std::string_view file_name() const {
    const std::string_view path = info_.dlpi_name;
    return path.substr(path.rfind('/') + 1);
  }

  std::span<const Segment> segments() const { return {info_.dlpi_phdr, info_.dlpi_phnum}; }
  std::byte* at(std::uintptr_t offset) const { return reinterpret_cast<std::byte*>(info_.dlpi_addr + offset); }
  std::span<std::byte> memory_of(const Segment& segment) const { return {at(segment.p_vaddr), segment.p_memsz}; }

  // Empty if there is no such segment.
  std::span<std::byte> memory_of(std::uint32_t type) const {
    for (const Segment& segment : segments()) {
      if (segment.p_type == type) return memory_of(segment);
    }
    return {};
  }

  // This thread's variables.
  std::span<std::byte> thread_memory() const {
    if (info_.dlpi_tls_data == nullptr) return {};
    return {static_cast<std::byte*>(info_.dlpi_tls_data), memory_of(PT_TLS).size()};
  }

  const Segment* segment_with(const void* address) const {
    for (const Segment& segment : segments()) {
      const std::span<std::byte> memory = memory_of(segment);
      if (segment.p_type == PT_LOAD && address >= memory.data() && address < memory.data() + memory.size()) {
        return &segment;
      }
    }
    return nullptr;
  }

  // An entry of the dynamic section, or 0.
  std::uintptr_t entry(std::int64_t tag) const {
    const auto* next = reinterpret_cast<const ElfW(Dyn)*>(memory_of(PT_DYNAMIC).data());
    for (; next != nullptr && next->d_tag != DT_NULL; ++next) {
      if (next->d_tag == tag) return next->d_un.d_val;
    }
    return 0;
  }

  // What such an entry points to, or null. The loader turns only some of them from offsets into addresses.
  template <class T>
  T* pointer(std::int64_t tag) const {
    const std::uintptr_t value = entry(tag);
    return reinterpret_cast<T*>(value != 0 && value < info_.dlpi_addr ? info_.dlpi_addr + value : value);
  }

  template <class T>
  std::span<T> table(std::int64_t tag, std::int64_t size_tag) const {
    return {pointer<T>(tag), entry(size_tag) / sizeof(T)};
  }

  std::span<const Relocation> calls() const { return table<const Relocation>(DT_JMPREL, DT_PLTRELSZ); }

 private:
  explicit Loaded(const dl_phdr_info& info) : info_(info) {}

  dl_phdr_info info_;
};

}  // namespace weft
