#include "tools/mpiexec/output_splitter.hpp"

#include <cstring>

namespace weft::launch {

void OutputSplitter::feed(std::string_view bytes) {
  const std::string all = std::exchange(held_, {}).append(bytes);
  const std::string_view opening = mark_.opening();
  std::string_view rest = all;
  for (std::size_t place = rest.find(opening.front()); place != rest.npos; place = rest.find(opening.front(), place)) {
    if (!opening.starts_with(rest.substr(place, opening.size()))) {
      ++place;
      continue;
    }
    pass_on(rest.substr(0, place));
    rest.remove_prefix(std::exchange(place, 0));
    if (rest.size() < sizeof mark_) {
      held_ = rest;
      return;
    }
    std::memcpy(&mark_, rest.data(), sizeof mark_);
    rest.remove_prefix(sizeof mark_);
    if (mark_.has_ended != 0) on_end_(mark_.rank);
  }
  pass_on(rest);
}

void OutputSplitter::finish() { pass_on(std::exchange(held_, {})); }

void OutputSplitter::pass_on(std::string_view bytes) const {
  if (!bytes.empty()) on_bytes_(mark_.rank, bytes);
}

}  // namespace weft::launch
