#include "platform/program/fibers.hpp"

#include <xmmintrin.h>

#include <cfenv>
#include <vector>

#include "platform/text.hpp"
#include "platform/win32/win32.hpp"

namespace weft {
namespace {

// Wine's fibers do not carry these, and MinGW's fesetenv leaves out the vector unit's.
struct FloatingPointModes {
  void restore() const {
    std::fesetround(rounding);
#if defined(_M_X64)
    _mm_setcsr(vector_modes);
#endif
  }

  int rounding = std::fegetround();
#if defined(_M_X64)
  unsigned vector_modes = _mm_getcsr();
#endif
};

}  // namespace

class Fibers::State {
 public:
  State(int count, void (*entry)()) : entry_(entry), fibers_(count + 1) {
    fibers_.front() = ConvertThreadToFiberEx(nullptr, FIBER_FLAG_FLOAT_SWITCH);
    if (fibers_.front() == nullptr) throw_system_error("cannot turn this thread into a fiber");
  }

  void pass(int to) {
    const DWORD last_error = GetLastError();
    void*& fiber = fibers_[to - outside];
    // Sizes of 0 are the executable's own.
    if (fiber == nullptr) fiber = CreateFiberEx(0, 0, FIBER_FLAG_FLOAT_SWITCH, begin, this);
    if (fiber == nullptr) throw_system_error(text("cannot make a stack for fiber ", to));
    const FloatingPointModes modes;
    SwitchToFiber(fiber);
    modes.restore();
    SetLastError(last_error);
  }

 private:
  static void WINAPI begin(void* state) {
    const State& self = *static_cast<State*>(state);
    self.first_modes_.restore();
    self.entry_();
  }

  void (*entry_)();
  FloatingPointModes first_modes_;
  std::vector<void*> fibers_;
};

Fibers::Fibers(int count, void (*entry)()) : state_(std::make_unique<State>(count, entry)) {}

Fibers::~Fibers() = default;

void Fibers::pass(int /*from*/, int to) { state_->pass(to); }

std::span<const std::byte> Fibers::stack_in_use(int /*fiber*/) const { return {}; }

}  // namespace weft
