// What the library keeps in one of the program's CUDA contexts: two streams, its kernels, and memory to stage data in.
// Nothing here is ever given back to the driver, as the program may destroy the context at any time.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <unordered_map>
#include <vector>

#include "devices/cuda/driver.hpp"

namespace weft::cuda {

// Copies out of and into the GPU run side by side. Both streams wait for the program's default stream.
enum class Queue : std::uint8_t { out, in };

// The most that one step of a pipeline moves.
inline constexpr std::size_t block_bytes = std::size_t{1} << 20;

class Context {
 public:
  // Makes the context the calling thread's for a scope.
  class Current {
   public:
    explicit Current(const Context& context);
    Current(const Current&) = delete;
    Current& operator=(const Current&) = delete;
    ~Current();

   private:
    const Driver& driver_;
  };

  // `kernels` is a fat binary.
  Context(const Driver& its_driver, CUcontext handle, unsigned long long id, const void* kernels);

  // False once the program has destroyed or reset the context, and its addresses may mean something else.
  bool is_alive() const;
  // Throws if the program's own work has failed, which spoils the context. Returns whether any is still queued.
  bool check_default_stream() const;
  void await_default_stream();

  // These start work, between any two kinds of memory, which is over after finish() or after an event recorded later.
  void copy(Queue queue, void* to, const void* from, std::size_t bytes);
  void launch(Queue queue, const char* kernel, void* argument, std::size_t items);
  void finish(Queue queue);

  CUevent make_event();
  void record(Queue queue, CUevent event);
  void await(CUevent event);

  // Memory on the GPU. What is freed is kept for the next time, up to a limit.
  std::byte* allocate(std::size_t bytes);
  void free(std::byte* memory) noexcept;
  // One block of it for the work of each queue.
  std::byte* stage(Queue queue);

  // Pinned blocks of the host's memory.
  std::byte* take_pinned();
  void give_back(std::byte* pinned) { pinned_.push_back(pinned); }
  // One that the next take_pinned() may hand out.
  std::byte* spare_pinned() { return pinned_.emplace_back(take_pinned()); }
  // For memory that stays mapped for good. Copies are slower, but still right, if the system refuses.
  void pin(std::byte* memory, std::size_t bytes);

  // The step in which a pipeline best moves `total` bytes.
  std::size_t step_for(std::size_t total);

  const Driver& driver;

 private:
  CUstream stream(Queue queue) const { return streams_[static_cast<std::size_t>(queue)]; }
  double seconds_to_copy(std::size_t bytes);

  CUcontext handle_;
  unsigned long long id_;
  const void* kernels_;
  CUmodule module_ = nullptr;
  std::unordered_map<const char*, CUfunction> functions_;
  std::array<CUstream, 2> streams_{};
  std::array<std::byte*, 2> stages_{};
  CUevent joined_ = nullptr;
  std::unordered_map<std::byte*, std::size_t> sizes_;
  std::multimap<std::size_t, std::byte*> spare_;
  std::size_t spare_bytes_ = 0;
  std::vector<std::byte*> pinned_;
  std::set<std::byte*> registered_;
  double bytes_in_one_delay_ = 0;  // that a copy could move in the time that it takes to start and end one
};

}  // namespace weft::cuda
