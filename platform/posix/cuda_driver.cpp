#include "platform/cuda_driver.hpp"

#include <dlfcn.h>
#include <link.h>

#include <string>
#include <string_view>

namespace weft {
namespace {

// The loader appends each new library to its list. This holds one, so that its link to the next stays valid.
const std::atomic<const void*>* link_after(const char* path) {
  link_map* entry = nullptr;
  void* const library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
  if (library == nullptr || dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&entry)) != 0)
    return &DriverWatch::always_look;
  return reinterpret_cast<const std::atomic<const void*>*>(&entry->l_next);
}

const char* last_library() {
  const link_map* last = _r_debug.r_map;
  while (last->l_next != nullptr) last = last->l_next;
  return last->l_name;
}

const std::atomic<const void*>* const link_at_start = link_after(last_library());

}  // namespace

// dlopen alone would search the disk for a library that is not loaded.
void* hold_cuda_driver(DriverWatch& watch) {
  struct Search {
    std::uint64_t before;
    std::uint64_t& loads;
    std::string path;
    bool is_driver;
  } search{watch.loads_seen, watch.loads_seen, {}, false};
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t /*size*/, void* state) {
        auto& [before, loads, path, is_driver] = *static_cast<Search*>(state);
        loads = info->dlpi_adds;
        if (loads == before) return 1;
        path = info->dlpi_name;
        is_driver = std::string_view(path).substr(path.rfind('/') + 1).starts_with("libcuda.so");
        return is_driver ? 1 : 0;
      },
      &search);
  if (search.is_driver) return dlopen(search.path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (search.loads == search.before) return nullptr;
  // Only the system's libraries are held, since a program may want to reload one of its own.
  const bool is_systems = search.path.starts_with("/lib") || search.path.starts_with("/usr/lib");
  watch.hint = is_systems && link_at_start->load() != nullptr ? link_after(search.path.c_str()) : link_at_start;
  return nullptr;
}

void* function_in(void* library, const char* name) { return dlsym(library, name); }

}  // namespace weft
