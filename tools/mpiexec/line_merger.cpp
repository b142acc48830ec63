#include "tools/mpiexec/line_merger.hpp"

#include <algorithm>
#include <utility>

namespace weft::launch {

int LineMerger::add_source(std::string label) {
  sources_.push_back({.label = std::move(label)});
  return static_cast<int>(sources_.size()) - 1;
}

void LineMerger::feed(int source, std::string_view bytes) {
  if (bytes.empty()) return;
  if (!is_waiting(source)) waiting_.push_back(source);
  sources_[source].held += bytes;
  waiting_bytes_ += bytes.size();
  advance();
}

void LineMerger::close(int source) {
  sources_[source].closed = true;
  if (owner_ == source) break_line();
}

void LineMerger::break_line() {
  owner_.reset();
  advance();
}

std::string LineMerger::take() { return std::exchange(ready_, {}); }

void LineMerger::advance() {
  if (owner_ && !is_waiting(*owner_)) return;
  if (const std::optional<int> owner = owner_) {
    emit_whole_lines(*owner);
    if (owner_) emit(*owner, sources_[*owner].held.size());
  }
  // Whole lines go first, as nothing has to wait for them.
  for (const int source : waiting_) {
    if (!owner_) emit_whole_lines(source);
  }
  for (const int source : waiting_) {
    if (!owner_) emit(source, sources_[source].held.size());
  }
  std::erase_if(waiting_, [this](int source) { return !is_waiting(source); });
}

void LineMerger::emit_whole_lines(int source) { emit(source, sources_[source].held.rfind('\n') + 1); }

void LineMerger::emit(int source, std::size_t bytes) {
  if (bytes == 0) return;
  Source& from = sources_[source];
  if (unfinished_ && unfinished_ != source) ready_ += '\n';
  for (std::string_view rest(from.held.data(), bytes); !rest.empty();) {
    const std::size_t length = from.label.empty() ? rest.size() : std::min(rest.find('\n'), rest.size() - 1) + 1;
    if (unfinished_ != source) ready_ += from.label;
    ready_ += rest.substr(0, length);
    rest.remove_prefix(length);
    unfinished_ = ready_.back() == '\n' ? std::nullopt : std::optional(source);
  }
  owner_ = from.closed ? std::nullopt : unfinished_;
  waiting_bytes_ -= bytes;
  from.held.erase(0, bytes);
  from.held.shrink_to_fit();  // or every source would keep room for the longest wait that it ever had
}

}  // namespace weft::launch
