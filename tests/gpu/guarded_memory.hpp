// Memory that faults unless it has been opened, and that another process can map.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#ifdef _WIN32
#include <windows.h>
#else
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace weft::test {

class GuardedMemory {
 public:
  struct Name {
    std::int64_t process;
    std::int64_t number;
    std::size_t bytes;
  };

  GuardedMemory(const GuardedMemory&) = delete;
  GuardedMemory& operator=(const GuardedMemory&) = delete;

#ifdef _WIN32
  GuardedMemory(std::size_t bytes, std::int64_t id) : GuardedMemory(Name{GetCurrentProcessId(), id, bytes}) {}
  explicit GuardedMemory(const Name& its_name) : name(its_name) {
    const std::string text = "weft-stand-in-" + std::to_string(name.process) + "-" + std::to_string(name.number);
    file_ = CreateFileMappingA(INVALID_HANDLE_VALUE, nullptr, PAGE_READWRITE, 0, static_cast<DWORD>(name.bytes),
                               text.c_str());
    start = static_cast<std::byte*>(MapViewOfFile(file_, FILE_MAP_WRITE, 0, 0, name.bytes));
    set_open(false);
  }
  ~GuardedMemory() {
    UnmapViewOfFile(start);
    CloseHandle(file_);
  }
  void set_open(bool is_open) const {
    DWORD before = 0;
    VirtualProtect(start, name.bytes, is_open ? PAGE_READWRITE : PAGE_NOACCESS, &before);
  }
#else
  GuardedMemory(std::size_t bytes, std::int64_t /*id*/) : name{getpid(), memfd_create("stand-in", 0), bytes} {
    file_ = static_cast<int>(name.number);
    if (ftruncate(file_, static_cast<off_t>(bytes)) == 0) map();
  }
  explicit GuardedMemory(const Name& its_name) : name(its_name) {
    file_ = open(("/proc/" + std::to_string(name.process) + "/fd/" + std::to_string(name.number)).c_str(), O_RDWR);
    map();
  }
  ~GuardedMemory() {
    munmap(start, name.bytes);
    close(file_);
  }
  void set_open(bool is_open) const { mprotect(start, name.bytes, is_open ? PROT_READ | PROT_WRITE : PROT_NONE); }
#endif

  Name name;
  std::byte* start = nullptr;

 private:
#ifdef _WIN32
  HANDLE file_;
#else
  void map() { start = static_cast<std::byte*>(mmap(nullptr, name.bytes, PROT_NONE, MAP_SHARED, file_, 0)); }
  int file_;
#endif
};

}  // namespace weft::test
