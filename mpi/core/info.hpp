// An info object: pairs of key and value, in the order in which the keys were first set.
#pragma once

#include <mpi.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mpi/core/c_string.hpp"
#include "mpi/core/handles.hpp"

namespace weft {

struct Process;

class Info : public Object {
 public:
  struct Entry {
    std::string key;
    std::string value;
  };

  // The view lasts until the object next changes.
  std::optional<std::string_view> find(std::string_view key) const;
  void set(std::string_view key, std::string_view value);
  // Returns whether the key was there.
  bool erase(std::string_view key);
  std::span<const Entry> entries() const { return entries_; }

 private:
  std::vector<Entry> entries_;
};

// What communicators, sessions and the environment say of the memory that buffers may lie in.
inline constexpr std::string_view memory_kinds_key = "mpi_memory_alloc_kinds";
extern const std::string_view memory_kinds;

// A new object for MPI_INFO_ENV, or nothing for any other handle.
Ref<Info> make_predefined(Process& process, MPI_Info handle);

Ref<Info> info_create();
// `arguments` are those of main(), and may be none.
Ref<Info> info_create_env(Process& process, std::span<char* const> arguments);
Ref<Info> info_dup(const Info& info);
void info_free(Process& process, Owned<Info, MPI_Info> info);

inline void info_set(Info& info, std::string_view key, std::string_view value) { info.set(key, value); }
void info_delete(Info& info, std::string_view key);

// Each returns whether the key is there, and writes nothing if it is not.
bool info_get(const Info& info, std::string_view key, std::size_t longest, char* value);
bool info_get_string(const Info& info, std::string_view key, SizedText value);
bool info_get_valuelen(const Info& info, std::string_view key, int& length);

inline std::size_t info_get_nkeys(const Info& info) { return info.entries().size(); }
void info_get_nthkey(const Info& info, int n, char* key);

}  // namespace weft
