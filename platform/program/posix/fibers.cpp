#include "platform/program/fibers.hpp"

#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#if defined(WEFT_BOOST_CONTEXT)
#include <boost/context/detail/fcontext.hpp>
#else
#include <ucontext.h>
#endif

#include "platform/posix/system_error.hpp"
#include "platform/round_up.hpp"
#include "platform/text.hpp"

namespace weft {
namespace {

#if defined(WEFT_BOOST_CONTEXT)
// Boost's fiber class would put a noexcept frame under the program, and so change how an uncaught exception ends it.
class Context {
 public:
  bool exists() const { return place_ != nullptr; }
  const void* stack_top() const { return place_; }

  void make(std::span<std::byte> stack, void (*entry)()) {
    entry_ = entry;
    place_ = boost::context::detail::make_fcontext(stack.data() + stack.size(), stack.size(), begin);
  }

  void pass_to(Context& next) {
    next_ = &next;
    note_sender(boost::context::detail::jump_fcontext(next.place_, this));
  }

 private:
  using Transfer = boost::context::detail::transfer_t;

  static Context& note_sender(Transfer transfer) {
    Context& sender = *static_cast<Context*>(transfer.data);
    sender.place_ = transfer.fctx;
    return sender;
  }

  static void begin(Transfer transfer) { note_sender(transfer).next_->entry_(); }

  boost::context::detail::fcontext_t place_ = nullptr;
  Context* next_ = nullptr;
  void (*entry_)() = nullptr;
};
#else
// Each switch makes a system call.
class Context {
 public:
  bool exists() const { return place_.uc_stack.ss_sp != nullptr; }
  const void* stack_top() const { return nullptr; }

  void make(std::span<std::byte> stack, void (*entry)()) {
    getcontext(&place_);
    place_.uc_stack = {.ss_sp = stack.data(), .ss_flags = 0, .ss_size = stack.size()};
    makecontext(&place_, entry, 0);
  }

  void pass_to(Context& next) { swapcontext(&place_, &next.place_); }

 private:
  ucontext_t place_{};
};
#endif

constexpr std::size_t guard_size = std::size_t{64} << 10;
constexpr int install_guard = 102;  // MADV_GUARD_INSTALL, since Linux 6.13
// A guard made by mprotect takes two of the 65,530 mappings that a process may have.
constexpr int most_protected_guards = 16384;

std::size_t stack_size_for(int count) {
  constexpr rlim_t largest = rlim_t{1} << 30;
  constexpr rlim_t address_space = rlim_t{1} << 43;
  rlimit limit{};
  getrlimit(RLIMIT_STACK, &limit);
  return round_up(static_cast<std::size_t>(std::min({limit.rlim_cur, largest, address_space / count})), guard_size);
}

}  // namespace

class Fibers::State {
 public:
  State(int count, void (*entry)())
      : entry_(entry),
        stack_size_(stack_size_for(count)),
        spacing_(guard_size + 2 * stack_size_),
        contexts_(count + 1) {
    void* const stacks = mmap(nullptr, count * spacing_, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (stacks == MAP_FAILED) {
      throw_system_error(
          text("cannot reserve ", count, " stacks of ", stack_size_ >> 10, " KiB (see ulimit -s and -v)"));
    }
    madvise(stacks, count * spacing_, MADV_NOHUGEPAGE);
    stacks_ = static_cast<std::byte*>(stacks);
  }

  void pass(int from, int to) {
    Context& next = contexts_[to - outside];
    if (!next.exists()) next.make(guarded_stack(to), entry_);
    contexts_[from - outside].pass_to(next);
  }

  std::span<const std::byte> stack_in_use(int fiber) const {
    const auto* top = static_cast<const std::byte*>(contexts_[fiber - outside].stack_top());
    return {top, top != nullptr ? stacks_ + (fiber + 1) * spacing_ : top};
  }

 private:
  // A large local array would jump a small guard, so the gap below a stack is larger than the stack. The guards that
  // need no mapping need page tables instead, and so cover only the gap's far end, which shares one with the next
  // stack.
  std::span<std::byte> guarded_stack(int fiber) const {
    std::byte* const gap = stacks_ + fiber * spacing_;
    const std::size_t gap_size = spacing_ - stack_size_;
    if (fiber >= most_protected_guards || mprotect(gap, gap_size, PROT_NONE) != 0)
      madvise(gap, guard_size, install_guard);
    return {gap + gap_size, stack_size_};
  }

  void (*entry_)();
  std::size_t stack_size_;
  std::size_t spacing_;
  std::byte* stacks_ = nullptr;
  std::vector<Context> contexts_;
};

Fibers::Fibers(int count, void (*entry)()) : state_(std::make_unique<State>(count, entry)) {}

Fibers::~Fibers() = default;

void Fibers::pass(int from, int to) { state_->pass(from, to); }

std::span<const std::byte> Fibers::stack_in_use(int fiber) const { return state_->stack_in_use(fiber); }

}  // namespace weft
