// Runs this process's executable many times over, on one thread. Each instance has a stack, the executable's variables,
// and its own share of what the C and C++ libraries remember between calls. Only the variables of the instance that
// is running are at their addresses.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace weft {

// Decides which instance runs. Those of its functions that end an instance or the process never return.
class InstanceHost {
 public:
  // The program was about to start. Runs the instances, and ends the process.
  virtual void run() = 0;
  // The instance may be about to write to standard output or standard error.
  virtual void before_output() = 0;
  // Ends the instance. `crash` is empty if it has exited by itself.
  virtual void end_instance(int status, std::string_view crash) = 0;
  // Whether the others should go on if this one crashes.
  virtual bool may_crash_alone() const = 0;
  // Ends the process, as the instance has called something that would disturb the others.
  virtual void refuse(std::string_view function) = 0;

 protected:
  ~InstanceHost() = default;
};

using Variable = std::span<std::byte>;

template <class T>
Variable bytes_of(T& variable) {
  return {reinterpret_cast<std::byte*>(&variable), sizeof(T)};  // NOLINT(bugprone-sizeof-expression)
}

struct InstancePlan {
  int count = 0;
  std::string number_variable;      // the environment variable that tells each instance its number
  std::vector<Variable> variables;  // more that each has for itself
};

// Call it while this library is being loaded, before the program has started. Only instance 0 has standard input.
void intercept_program(InstanceHost& host, InstancePlan plan);

// Starts or resumes an instance, and returns when one switches back to the caller.
void switch_to_instance(int number);
// Starts bringing into the cache what a later switch to this instance will need.
void expect_instance(int number);
// The same, a little later, for what its suspended calls point to.
void expect_objects_of_instance(int number);

// Writes what the program's standard output and standard error have held back.
void flush_standard_streams();

}  // namespace weft
