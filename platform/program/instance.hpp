// What the files behind instances.hpp share.
#pragma once

#include <array>
#include <cstdarg>
#include <cstdio>
#include <ctime>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "platform/program/imports.hpp"
#include "platform/program/instances.hpp"

namespace weft {

InstanceHost& instance_host();
const InstancePlan& instance_plan();
int instance_number();

// Gives the running instance its own T, which is made on first use and lasts as long as the process.
template <class T>
T& own() {
  static auto& all = *new std::vector<std::unique_ptr<T>>(instance_plan().count);
  std::unique_ptr<T>& mine = all[instance_number()];
  if (!mine) mine = std::make_unique<T>();
  return *mine;
}

// Each system has these.

// Redirects the program's start, so that it ends up in run_instances().
void intercept_start(const Module& executable);
// Runs the program from its constructors on, and never returns.
void start_instance();
std::vector<Redirect> system_redirects();
std::FILE* open_empty_input();
int descriptor_of(std::FILE* stream);

// `variables` are the executable's and its libraries', as every instance is to find them at its start.
void run_instances(std::vector<Variable> variables);

// The functions of the C library that each instance needs its own version of.
std::vector<Redirect> instance_redirects();

struct ExitHandlers {
  std::vector<std::function<void()>> of_thread;
  std::vector<std::function<void()>> of_process;
};
// Never returns.
void exit_instance(int status);

// Returns what each instance must keep about them.
Variable note_standard_streams();
// Call it before any use of a stream or a descriptor.
void use_streams();
// Gives all instances but the first an empty standard input, and keeps closed what this one has closed.
std::FILE* own_stream(std::FILE* stream);
int own_descriptor(int descriptor);
// For the functions that use standard output or standard error without being told to.
bool is_closed(std::FILE* stream);
// They stay open for the other instances.
int close_standard_descriptor(int descriptor);
void note_opening(std::string_view function, bool has_failed);

// Takes what `function` has returned, which is a descriptor or a pointer.
template <class Result>
Result opened_by(std::string_view function, Result result) {
  if constexpr (std::is_pointer_v<Result>) {
    note_opening(function, result == nullptr);
  } else {
    note_opening(function, result < 0);
  }
  return result;
}

template <FunctionName Name, class Result, class... Arguments>
Redirect opening() {
  return {Name.text, +[](Arguments... arguments) {
            return opened_by(Name.text, call_original<Name, Result, Arguments...>(arguments...));
          }};
}

template <class Argument>
Argument with_own_stream(Argument argument) {
  if constexpr (std::is_same_v<Argument, std::FILE*>) return own_stream(argument);
  return argument;
}

template <FunctionName Name, class Result, class... Arguments>
Result call_on_streams(Arguments... arguments) {
  use_streams();
  return call_original<Name, Result, Arguments...>(with_own_stream(arguments)...);
}

template <FunctionName Name, class Result, class... Arguments>
Redirect on_streams() {
  return {Name.text, call_on_streams<Name, Result, Arguments...>};
}

template <FunctionName Name, class Result, class... Arguments>
Redirect on_descriptor() {
  return {Name.text, +[](int descriptor, Arguments... arguments) {
            use_streams();
            return call_original<Name, Result, int, Arguments...>(own_descriptor(descriptor), arguments...);
          }};
}

template <FunctionName Name>
Redirect closing_descriptor() {
  return {Name.text, +[](int descriptor) {
            return descriptor >= 0 && descriptor <= 2 ? close_standard_descriptor(descriptor)
                                                      : call_original<Name, int>(descriptor);
          }};
}

// A function such as vfprintf, and through it the one such as fprintf. `Leading` are the parameters before the format.
template <FunctionName ListForm, class... Leading>
struct Formatter {
  static int with_list(Leading... leading, const char* format, std::va_list list) {
    static auto* const function = reinterpret_cast<decltype(&with_list)>(c_library_function(ListForm.text));
    use_streams();
    if (!(std::is_same_v<Leading, std::FILE*> || ...) && is_closed(stdout)) return EOF;
    return function(with_own_stream(leading)..., format, list);
  }

  static int variadic(Leading... leading, const char* format, ...) {
    std::va_list list;
    va_start(list, format);
    const int result = with_list(leading..., format, list);
    va_end(list);
    return result;
  }
};

// For a function that returns a buffer of the library's, which another instance would overwrite.
template <FunctionName Name, class Argument, class Value, std::size_t Count = 1>
Redirect with_own_result() {
  return {Name.text, +[](Argument argument) -> Value* {
            const Value* const shared = call_original<Name, Value*>(argument);
            if (shared == nullptr) return nullptr;
            Value* const copy = own<std::array<Value, Count>>().data();
            std::copy_n(shared, Count, copy);
            return copy;
          }};
}

inline constexpr std::size_t date_length = 26;  // of what ctime and asctime return

}  // namespace weft
