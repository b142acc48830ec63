#include "platform/frames.hpp"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>
#include <unwind.h>

#include <climits>

namespace weft {
namespace {

const link_map* module_at(const void* address) {
  Dl_info symbol{};
  void* module = nullptr;
  return dladdr1(address, &symbol, &module, RTLD_DL_LINKMAP) != 0 ? static_cast<const link_map*>(module) : nullptr;
}

}  // namespace

Frame frame_at(const void* address) {
  Frame frame;
  const link_map* module = module_at(address);
  if (module == nullptr) return frame;
  frame.offset = reinterpret_cast<std::uintptr_t>(address) - module->l_addr;
  const std::string_view name = module->l_name;
  if (name.empty()) {
    char path[PATH_MAX];
    frame.module.add(
        {path, static_cast<std::size_t>(std::max<ssize_t>(readlink("/proc/self/exe", path, sizeof path), 0))});
    frame.owner = Frame::Owner::program;
    return frame;
  }
  frame.module.add(name);
  if (module == module_at(reinterpret_cast<const void*>(&frame_at))) {
    frame.owner = Frame::Owner::weft;
  } else if (!name.starts_with("/lib") && !name.starts_with("/usr/lib") && !name.starts_with("linux-vdso")) {
    frame.owner = Frame::Owner::program;
  }
  return frame;
}

// glibc's backtrace() would load a library on first use, which a signal handler must not.
std::span<const void*> capture_stack(std::span<const void*> room) {
  std::span<const void*> rest = room;
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* state) {
        auto& left = *static_cast<std::span<const void*>*>(state);
        int was_interrupted = 0;
        const auto address = _Unwind_GetIPInfo(context, &was_interrupted);
        if (left.empty() || address == 0) return _URC_END_OF_STACK;
        // An interrupted instruction is given as if it were a call.
        left.front() = reinterpret_cast<const void*>(address + (was_interrupted != 0 ? 1 : 0));
        left = left.subspan(1);
        return _URC_NO_REASON;
      },
      &rest);
  return room.first(room.size() - rest.size());
}

std::vector<InlinedLines> look_up_lines(const std::string& module, std::span<const std::uint64_t> offsets) {
  return ask_addr2line(module, offsets, 0);
}

}  // namespace weft
