#include "platform/doorbells.hpp"

#include <mutex>
#include <string>
#include <unordered_map>

#include "platform/text.hpp"
#include "platform/win32/win32.hpp"

namespace weft {

// WaitOnAddress does not cross processes, so each bell is a named auto-reset event, which remembers an early ring.
struct Doorbells::State {
  HANDLE event(int bell) {
    const std::scoped_lock lock(mutex);
    OwnedHandle& handle = events[bell];
    if (!handle) handle.reset(CreateEventW(nullptr, FALSE, FALSE, widen(text(token, "-bell-", bell)).c_str()));
    if (!handle) throw_system_error("cannot create an event");
    return handle.get();
  }

  std::string token;
  std::mutex mutex;
  std::unordered_map<int, OwnedHandle> events;
};

Doorbells::Doorbells(const SharedSpace& space) : state_(std::make_unique<State>()) { state_->token = space.token(); }

Doorbells::~Doorbells() = default;

void Doorbells::sleep(int bell, Word& word, std::uint32_t expected, std::chrono::milliseconds limit) {
  HANDLE event = state_->event(bell);
  if (word.load() == expected) WaitForSingleObject(event, static_cast<DWORD>(limit.count()));
}

void Doorbells::ring(int bell, Word& /*word*/) { SetEvent(state_->event(bell)); }

}  // namespace weft
