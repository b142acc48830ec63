// Hands a new process its streams, and no other handle.
#pragma once

#include <random>
#include <span>
#include <vector>

#include "platform/text.hpp"
#include "platform/win32/spawning.hpp"

namespace weft {

inline OwnedHandle open_inheritable(const std::wstring& name) {
  SECURITY_ATTRIBUTES attributes = inheritable();
  HANDLE handle = CreateFileW(name.c_str(), GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE,
                              &attributes, OPEN_EXISTING, 0, nullptr);
  if (handle == INVALID_HANDLE_VALUE) throw_system_error("cannot open a child's stream");
  return OwnedHandle(handle);
}

// An inheritable copy of one of our standard streams.
inline OwnedHandle share_stream(DWORD which) {
  HANDLE ours = GetStdHandle(which);
  if (ours == nullptr || ours == INVALID_HANDLE_VALUE) return open_inheritable(L"NUL");
  HANDLE copy = nullptr;
  if (!DuplicateHandle(GetCurrentProcess(), ours, GetCurrentProcess(), &copy, 0, TRUE, DUPLICATE_SAME_ACCESS)) {
    throw_system_error("cannot share a standard stream");
  }
  return OwnedHandle(copy);
}

struct PipePair {
  OwnedHandle overlapped;
  OwnedHandle blocking;  // inheritable
};

// Only a named pipe can be overlapped. Its one instance is taken at once, and if another process took it first, our
// own attempt fails.
inline PipePair make_pipe_pair() {
  constexpr DWORD pipe_bytes = 64 * 1024;
  std::random_device random;
  const std::wstring name = widen(text(R"(\\.\pipe\weft-)", GetCurrentProcessId(), '-', random(), '-', random()));
  HANDLE server =
      CreateNamedPipeW(name.c_str(), PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
                       PIPE_TYPE_BYTE | PIPE_REJECT_REMOTE_CLIENTS, 1, pipe_bytes, pipe_bytes, 0, nullptr);
  if (server == INVALID_HANDLE_VALUE) throw_system_error("cannot create a pipe");
  return {OwnedHandle(server), open_inheritable(name)};
}

// Limits what a child inherits, and has it born into `job`, if any, so that no moment leaves it outside.
class Attributes {
 public:
  Attributes(std::span<HANDLE> inherited, HANDLE job) : job_(job) {
    SIZE_T bytes = 0;
    InitializeProcThreadAttributeList(nullptr, 2, 0, &bytes);
    storage_.resize(bytes);
    if (!InitializeProcThreadAttributeList(get(), 2, 0, &bytes) ||
        !UpdateProcThreadAttribute(get(), 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, static_cast<void*>(inherited.data()),
                                   inherited.size_bytes(), nullptr, nullptr) ||
        (job_ != nullptr && !UpdateProcThreadAttribute(get(), 0, PROC_THREAD_ATTRIBUTE_JOB_LIST,
                                                       static_cast<void*>(&job_), sizeof job_, nullptr, nullptr))) {
      throw_system_error("cannot prepare a process");
    }
  }
  Attributes(const Attributes&) = delete;
  Attributes& operator=(const Attributes&) = delete;
  ~Attributes() { DeleteProcThreadAttributeList(get()); }

  LPPROC_THREAD_ATTRIBUTE_LIST get() { return reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(storage_.data()); }

 private:
  HANDLE job_;
  std::vector<std::byte> storage_;
};

inline STARTUPINFOEXW startup_with(HANDLE input, HANDLE out, HANDLE err, Attributes& attributes) {
  STARTUPINFOEXW startup{};
  startup.StartupInfo.cb = sizeof startup;
  startup.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
  startup.StartupInfo.hStdInput = input;
  startup.StartupInfo.hStdOutput = out;
  startup.StartupInfo.hStdError = err;
  startup.lpAttributeList = attributes.get();
  return startup;
}

}  // namespace weft
