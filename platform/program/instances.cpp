#include "platform/program/instances.hpp"

#include <array>
#include <cerrno>
#include <cstring>
#include <optional>
#include <utility>

#if !defined(_MSC_VER)
#include <cxxabi.h>
#endif

#include "platform/compiler.hpp"
#include "platform/memory.hpp"
#include "platform/process.hpp"
#include "platform/program/fibers.hpp"
#include "platform/program/instance.hpp"
#include "platform/program/sharing.hpp"

namespace weft {
namespace {

// Keeps the variables of the instances that are not running.
class Shelves {
 public:
  Shelves(std::vector<Variable> variables, int count) : variables_(std::move(variables)), is_used_(count) {
    for (const Variable variable : variables_) first_.insert(first_.end(), variable.begin(), variable.end());
    shelves_ = map_private(count * first_.size());
  }

  void put_away(int instance) {
    is_used_[instance] = true;
    std::byte* next = shelf(instance);
    for (const Variable variable : variables_) next = std::ranges::copy(variable, next).out;
  }

  void bring_out(int instance) const {
    const std::byte* next = is_used_[instance] ? shelf(instance) : first_.data();
    for (const Variable variable : variables_) {
      std::memcpy(variable.data(), next, variable.size());
      next += variable.size();
    }
  }

  void expect(int instance) const { prefetch(shelf(instance), std::min(first_.size(), 4 * cache_line)); }

 private:
  std::byte* shelf(int instance) const { return shelves_.get() + instance * first_.size(); }

  std::vector<Variable> variables_;
  std::vector<bool> is_used_;
  std::vector<std::byte> first_;
  Mapping shelves_;
};

struct Instances {
  InstanceHost& host;
  InstancePlan plan;
  std::vector<std::string> refused = {};
  std::optional<Shelves> shelves = {};
  std::optional<Fibers> fibers = {};
  int running = Fibers::outside;
};

Instances* instances = nullptr;

constexpr std::size_t most_named_refusals = 255;

template <std::size_t... Numbers>
auto make_refusals(std::index_sequence<Numbers...> /*all*/) {
  return std::array{+[] {
    instances->host.refuse(Numbers < most_named_refusals ? instances->refused[Numbers] : "a library function");
  }...};
}

// A program may well import what it never calls.
void refuse_unsafe_calls(const Module& executable) {
  const auto refusals = make_refusals(std::make_index_sequence<most_named_refusals + 1>());
  const std::vector<std::string> unsafe = examine_program(own_executable()).unsafe_calls;
  for (const Import& import : executable.imports) {
    if (std::ranges::find(unsafe, import.name) == unsafe.end()) continue;
    redirect(import, reinterpret_cast<void*>(refusals[std::min(instances->refused.size(), most_named_refusals)]));
    instances->refused.emplace_back(readable(import.name));
  }
}

// An error handler may call MPI while this library is catching an exception.
Variable exceptions_in_flight() {
#if defined(_MSC_VER)
  return {};
#else
  return {reinterpret_cast<std::byte*>(abi::__cxa_get_globals()), sizeof(void*) + sizeof(unsigned)};
#endif
}

std::span<const std::byte> innermost_frames(int number) {
  constexpr std::size_t usual_depth = 1024;  // of the calls that a waiting instance returns through
  const std::span<const std::byte> stack = instances->fibers ? instances->fibers->stack_in_use(number) : Variable();
  return stack.first(std::min(stack.size(), usual_depth));
}

}  // namespace

InstanceHost& instance_host() { return instances->host; }

const InstancePlan& instance_plan() { return instances->plan; }

int instance_number() { return instances->running; }

void intercept_program(InstanceHost& host, InstancePlan plan) {
  instances = new Instances{host, std::move(plan)};
  const Module executable = program_modules().front();
  refuse_unsafe_calls(executable);
  intercept_start(executable);
}

void run_instances(std::vector<Variable> variables) {
  variables.push_back(note_standard_streams());
  redirect_all(program_modules(), instance_redirects());
  variables.insert(variables.end(), instances->plan.variables.begin(), instances->plan.variables.end());
  variables.insert(variables.end(), {bytes_of(errno), exceptions_in_flight()});
  std::erase_if(variables, [](Variable variable) { return variable.empty(); });
  errno = 0;
  instances->shelves.emplace(std::move(variables), instances->plan.count);
  instances->host.run();
}

// NOLINTBEGIN(bugprone-unchecked-optional-access): the shelves are made before the host runs
void switch_to_instance(int number) {
  if (number == instances->running) return;
  if (!instances->fibers) instances->fibers.emplace(instances->plan.count, start_instance);
  const int caller = std::exchange(instances->running, number);
  if (caller != Fibers::outside) instances->shelves->put_away(caller);
  instances->shelves->bring_out(number);
  instances->fibers->pass(caller, number);
}

void expect_instance(int number) {
  instances->shelves->expect(number);
  const std::span<const std::byte> frames = innermost_frames(number);
  prefetch(frames.data(), frames.size());
}

// Any word that is near one of our own blocks is taken for a pointer into the heap. A wrong guess does no harm.
void expect_objects_of_instance(int number) {
  constexpr std::uintptr_t heap_size = std::uintptr_t{1} << 34;
  const auto heap = reinterpret_cast<std::uintptr_t>(instances);
  const std::span<const std::byte> frames = innermost_frames(number);
  for (std::size_t offset = 0; offset < frames.size(); offset += sizeof heap) {
    std::uintptr_t word = 0;
    std::memcpy(&word, &frames[offset], sizeof word);
    if (word - heap < heap_size) prefetch(reinterpret_cast<const void*>(word), 3 * cache_line);
  }
}
// NOLINTEND(bugprone-unchecked-optional-access)

}  // namespace weft
