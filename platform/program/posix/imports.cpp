#include "platform/program/imports.hpp"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <sys/mman.h>
#include <unistd.h>

#include "platform/posix/system_error.hpp"
#include "platform/program/posix/loaded.hpp"

namespace weft {
namespace {

constexpr std::string_view system_modules = "libc.so* ld-* ld64.so* linux-vdso* libasan.so* libubsan.so* libtsan.so*";

void add_imports(const Loaded& loaded, std::span<const Relocation> relocations, std::vector<Import>& imports) {
  const auto* symbols = loaded.pointer<const Symbol>(DT_SYMTAB);
  const auto* names = loaded.pointer<const char>(DT_STRTAB);
  for (const Relocation& relocation : relocations) {
    const Symbol& symbol = symbols[ELF64_R_SYM(relocation.r_info)];
    if (symbol.st_name == 0 || symbol.st_shndx != SHN_UNDEF || ELF64_ST_TYPE(symbol.st_info) == STT_TLS) continue;
    auto* const slot = reinterpret_cast<void**>(loaded.at(relocation.r_offset));
    // A weak import that is missing stays so.
    if (*slot != nullptr) imports.push_back({names + symbol.st_name, slot});
  }
}

std::uintptr_t page_of(const void* address) {
  return reinterpret_cast<std::uintptr_t>(address) / getpagesize() * getpagesize();
}

// The loader protects whole pages only.
bool is_protected(const void* address) {
  return std::ranges::any_of(Loaded::all(), [&](const Loaded& loaded) {
    const std::span<std::byte> memory = loaded.memory_of(PT_GNU_RELRO);
    return page_of(address) >= page_of(memory.data()) && page_of(address) < page_of(memory.data() + memory.size());
  });
}

void protect(const void* address, int access) {
  if (mprotect(reinterpret_cast<void*>(page_of(address)), getpagesize(), access) != 0) {
    throw_system_error("cannot redirect the program's calls");
  }
}

}  // namespace

std::vector<Module> program_modules() {
  std::vector<Module> modules;
  for (const Loaded& loaded : Loaded::all()) {
    const bool is_executable = modules.empty();
    const bool is_ours = loaded.segment_with(system_modules.data()) != nullptr;
    if (!is_executable && (is_ours || is_listed(system_modules, loaded.file_name()))) continue;
    modules.push_back({std::string(loaded.file_name()), is_executable});
    add_imports(loaded, loaded.table<const Relocation>(DT_RELA, DT_RELASZ), modules.back().imports);
    add_imports(loaded, loaded.calls(), modules.back().imports);
  }
  return modules;
}

std::span<std::byte> executable_variables() {
  const Loaded executable = Loaded::all().front();
  std::span<std::byte> all;
  for (const Segment& segment : executable.segments()) {
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W) == 0) continue;
    const std::span<std::byte> memory = executable.memory_of(segment);
    all = {all.empty() ? memory.data() : all.data(), memory.data() + memory.size()};
  }
  return all;
}

void redirect(const Import& import, void* replacement) {
  const void* const place = static_cast<const void*>(import.slot);
  const bool was_protected = is_protected(place);
  if (was_protected) protect(place, PROT_READ | PROT_WRITE);
  *import.slot = replacement;
  if (was_protected) protect(place, PROT_READ);
}

// A plain look-up could find the executable's own stub, which leads back to the replacement.
void* c_library_function(const char* name) { return dlsym(dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD), name); }

}  // namespace weft
