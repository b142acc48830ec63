// The tables through which a running program calls its C library and the system, and how to send those calls
// elsewhere. No library is preloaded and nothing is recompiled.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace weft {

struct Import {
  std::string_view name;
  void** slot = nullptr;
};

struct Module {
  std::string file_name;  // without its folder
  bool is_executable = false;
  std::vector<Import> imports = {};
};

// The executable and its libraries, other than the C library, the system's and this one.
std::vector<Module> program_modules();

// From the first of the executable's global and static variables to the last.
std::span<std::byte> executable_variables();

void redirect(const Import& import, void* replacement);

struct Redirect {
  template <class Function>
  Redirect(std::string_view function, Function* to) : name(function), replacement(reinterpret_cast<void*>(to)) {}

  std::string_view name;
  void* replacement;
};

inline const Redirect* find_redirect(std::span<const Redirect> redirects, std::string_view name) {
  const auto found = std::ranges::find(redirects, name, &Redirect::name);
  return found != redirects.end() ? &*found : nullptr;
}

inline void redirect_all(std::span<const Module> modules, std::span<const Redirect> redirects) {
  for (const Module& module : modules) {
    for (const Import& import : module.imports) {
      if (const Redirect* found = find_redirect(redirects, import.name)) redirect(import, found->replacement);
    }
  }
}

// Whether `name` is among the words of `list`, which spaces separate. A word that ends in '*' is a prefix.
inline bool is_listed(std::string_view list, std::string_view name) {
  while (!list.empty()) {
    const std::string_view word = list.substr(0, list.find(' '));
    if (word.ends_with('*') ? name.starts_with(word.substr(0, word.size() - 1)) : name == word) return true;
    list.remove_prefix(std::min(list.size(), word.size() + 1));
  }
  return false;
}

// For a message. No other function that is named in one comes mangled often enough to matter.
inline std::string_view readable(std::string_view name) {
  return name.starts_with("_ZNSt6thread") ? "std::thread" : name;
}

// The C library's own function, wherever imports of it now lead.
void* c_library_function(const char* name);

// A function's name, as an argument of a template.
template <std::size_t Size>
struct FunctionName {
  constexpr FunctionName(const char (&name)[Size]) { std::copy_n(name, Size, text); }
  char text[Size]{};
};

template <FunctionName Name, class Result, class... Arguments>
Result call_original(Arguments... arguments) {
  static auto* const function = reinterpret_cast<Result (*)(Arguments...)>(c_library_function(Name.text));
  return function(arguments...);
}

}  // namespace weft
