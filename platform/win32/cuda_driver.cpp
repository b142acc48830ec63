#include "platform/cuda_driver.hpp"

#include <algorithm>
#include <string_view>

#include "platform/win32/win32.hpp"

// After windows.h.
#include <winternl.h>

namespace weft {
namespace {

constexpr std::wstring_view driver_file = L"nvcuda.dll";

// ntdll's notifications are documented, but no header declares them.
class Listener {
 public:
  Listener() { find<Register>("LdrRegisterDllNotification")(0, note, this, &cookie_); }
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener() { find<Unregister>("LdrUnregisterDllNotification")(cookie_); }

  std::atomic<const void*> hint = nullptr;

 private:
  struct Notification {
    ULONG flags;
    const UNICODE_STRING* path;
    const UNICODE_STRING* name;
  };
  using Callback = void CALLBACK(ULONG reason, const Notification* data, void* context);
  using Register = LONG NTAPI(ULONG flags, Callback* callback, void* context, void** cookie);
  using Unregister = LONG NTAPI(void* cookie);

  template <class Function>
  static Function* find(const char* name) {
    return reinterpret_cast<Function*>(function_in(GetModuleHandleW(L"ntdll.dll"), name));
  }

  // It may call no other module, so it folds the letters' case by itself.
  static void CALLBACK note(ULONG /*reason*/, const Notification* data, void* context) {
    const std::wstring_view name(data->name->Buffer, data->name->Length / sizeof(wchar_t));
    const auto is_same = [](wchar_t letter, wchar_t lower) { return (letter | 0x20) == lower; };
    if (std::ranges::equal(name, driver_file, is_same)) static_cast<Listener*>(context)->hint = context;
  }

  void* cookie_ = nullptr;
};

}  // namespace

void* hold_cuda_driver(DriverWatch& watch) {
  static Listener listener;
  watch.hint = &listener.hint;
  HMODULE driver = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN, driver_file.data(), &driver);
  return driver;
}

void* function_in(void* library, const char* name) {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name));
}

}  // namespace weft
