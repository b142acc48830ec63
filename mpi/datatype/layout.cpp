#include "mpi/datatype/layout.hpp"

#include <algorithm>
#include <utility>

namespace weft {
namespace {

// Wraps as addresses do, since the place after a last repetition need not be one that fits.
std::ptrdiff_t advanced(std::ptrdiff_t offset, std::size_t steps, std::ptrdiff_t stride) {
  return static_cast<std::ptrdiff_t>(static_cast<std::size_t>(offset) + steps * static_cast<std::size_t>(stride));
}

bool are_equal_runs(const std::vector<Layout>& parts) {
  return std::ranges::all_of(parts, [&](const Layout& part) { return part.is_run() && part.block == parts[0].block; });
}

bool continues(const Layout& first, const Layout& second) {
  return first.is_run() && second.is_run() && advanced(first.offset, first.block, 1) == second.offset;
}

// A list of equal runs is copied without a branch, which is worth more than joining a few of them.
bool is_worth_merging(const std::vector<Layout>& parts) {
  std::size_t joints = 0;
  for (std::size_t index = 1; index < parts.size(); ++index) joints += continues(parts[index - 1], parts[index]);
  return parts.size() <= 16 || joints > parts.size() / 4 * 3 || !are_equal_runs(parts);
}

void merge_runs(std::vector<Layout>& parts) {
  std::size_t last = 0;
  for (std::size_t index = 1; index < parts.size(); ++index) {
    if (continues(parts[last], parts[index])) {
      parts[last].block += parts[index].block;
    } else {
      parts[++last] = parts[index];
    }
  }
  parts.resize(last + 1);
}

bool is_repetition(const std::vector<Layout>& parts, std::ptrdiff_t stride) {
  const Layout& first = parts[0];
  for (std::size_t index = 1; index < parts.size(); ++index) {
    const Layout& part = parts[index];
    if (part.offset != advanced(first.offset, index, stride) || part.count != first.count ||
        part.stride != first.stride || part.block != first.block || part.sequence.get() != first.sequence.get()) {
      return false;
    }
  }
  return true;
}

Layout as_sequence(std::vector<Layout> parts) {
  const Ref<Sequence> sequence = make_ref<Sequence>();
  if (are_equal_runs(parts)) {
    sequence->form = Sequence::Form::equal_runs;
    sequence->run_bytes = parts[0].block;
  } else if (std::ranges::all_of(parts, &Layout::is_run)) {
    sequence->form = Sequence::Form::runs;
  }
  std::size_t bytes = 0;
  for (const Layout& part : parts) {
    if (sequence->form != Sequence::Form::nested) sequence->offsets.push_back(part.offset);
    if (sequence->form != Sequence::Form::equal_runs) sequence->starts.push_back(bytes);
    sequence->total_runs += part.count * (part.sequence ? part.sequence->total_runs : 1);
    bytes += part.bytes();
  }
  if (sequence->form != Sequence::Form::equal_runs) sequence->starts.push_back(bytes);
  if (sequence->form == Sequence::Form::nested) sequence->parts = std::move(parts);
  return {0, 1, 0, bytes, sequence};
}

}  // namespace

Layout shifted(Layout layout, std::ptrdiff_t distance) {
  layout.offset = advanced(layout.offset, 1, distance);
  return layout;
}

Layout repeated(Layout layout, std::size_t count, std::ptrdiff_t stride) {
  if (count == 0 || layout.bytes() == 0) return {};
  if (count == 1) return layout;
  if (layout.is_run() && std::cmp_equal(stride, layout.block)) return Layout::run(layout.offset, count * layout.block);
  if (layout.count > 1 && stride != advanced(0, layout.count, layout.stride)) layout = as_sequence({layout});
  if (layout.count == 1) layout.stride = stride;
  layout.count *= count;
  return layout;
}

Layout joined(std::vector<Layout> parts) {
  std::erase_if(parts, [](const Layout& part) { return part.bytes() == 0; });
  if (parts.empty()) return {};
  if (is_worth_merging(parts)) merge_runs(parts);
  if (parts.size() == 1) return parts[0];
  const std::ptrdiff_t stride = advanced(parts[1].offset, parts[0].offset, -1);
  return is_repetition(parts, stride) ? repeated(parts[0], parts.size(), stride) : as_sequence(std::move(parts));
}

}  // namespace weft
