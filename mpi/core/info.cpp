#include "mpi/core/info.hpp"

#include <algorithm>

#include "mpi/core/process.hpp"

namespace weft {

std::optional<std::string_view> Info::find(std::string_view key) const {
  const auto found = std::ranges::find(entries_, key, &Entry::key);
  if (found == entries_.end()) return std::nullopt;
  return found->value;
}

void Info::set(std::string_view key, std::string_view value) {
  const auto found = std::ranges::find(entries_, key, &Entry::key);
  if (found != entries_.end()) {
    found->value = value;
  } else {
    entries_.push_back({std::string(key), std::string(value)});
  }
}

bool Info::erase(std::string_view key) {
  return std::erase_if(entries_, [&](const Entry& entry) { return entry.key == key; }) != 0;
}

Ref<Info> info_create() { return make_ref<Info>(); }

Ref<Info> info_dup(const Info& info) {
  Ref<Info> copy = info_create();
  for (const auto& [key, value] : info.entries()) copy->set(key, value);
  return copy;
}

void info_free(Process& process, Owned<Info, MPI_Info> info) {
  if (process.infos.is_predefined(info.object)) fail(MPI_ERR_INFO, "MPI_INFO_ENV cannot be freed");
  info.free(process.infos);
}

void info_delete(Info& info, std::string_view key) {
  if (!info.erase(key)) fail(MPI_ERR_INFO_NOKEY, "the info object has no key '", key, "'");
}

bool info_get(const Info& info, std::string_view key, std::size_t longest, char* value) {
  const std::optional<std::string_view> found = info.find(key);
  if (found) write_c_string(value, longest + 1, *found);
  return found.has_value();
}

bool info_get_string(const Info& info, std::string_view key, SizedText value) {
  const std::optional<std::string_view> found = info.find(key);
  if (found) value.write(*found);
  return found.has_value();
}

bool info_get_valuelen(const Info& info, std::string_view key, int& length) {
  const std::optional<std::string_view> found = info.find(key);
  if (found) length = static_cast<int>(found->size());
  return found.has_value();
}

void info_get_nthkey(const Info& info, int n, char* key) {
  if (n < 0 || n >= std::ssize(info.entries())) {
    fail(MPI_ERR_ARG, "n is ", n, ", but the info object has ", info.entries().size(), " keys, numbered from 0");
  }
  write_c_string(key, MPI_MAX_INFO_KEY, info.entries()[n].key);
}

}  // namespace weft
