#include "bootstrap/nodes.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <stdexcept>

#include "platform/text.hpp"

namespace weft {
namespace {

constexpr int most_nodes = 1 << 24;

[[noreturn]] void throw_damaged() { throw std::runtime_error("the launcher's list of nodes is damaged"); }

std::vector<int> numbers_in(std::string_view layout) {
  std::vector<int> numbers;
  for (std::size_t start = 0; (start = layout.find_first_of("0123456789", start)) != std::string_view::npos;) {
    const auto [end, error] = std::from_chars(&layout[start], layout.data() + layout.size(), numbers.emplace_back());
    if (error != std::errc() || numbers.back() > most_nodes) throw_damaged();
    start = end - layout.data();
  }
  return numbers;
}

}  // namespace

Nodes::Nodes(std::string_view layout, int rank, int size) {
  const std::vector<int> numbers = numbers_in(layout);
  if (numbers.empty() || numbers.size() % 3 != 0) throw_damaged();
  for (std::size_t at = 0; at < numbers.size() && period_ < size; at += 3) {
    const std::int64_t ranks = std::int64_t{numbers[at + 1]} * numbers[at + 2];
    if (ranks == 0) throw_damaged();
    blocks_.push_back({period_, numbers[at], numbers[at + 2]});
    period_ = static_cast<int>(std::min<std::int64_t>(period_ + ranks, size));
  }
  const int ours = node_of(rank);
  std::vector<bool> is_taken;
  for (int each = 0; each < size; ++each) {
    const int node = node_of(each);
    if (node == ours) neighbours_.push_back(each);
    if (node >= std::ssize(is_taken)) is_taken.resize(node + 1);
    if (is_taken[node]) has_one_rank_on_each_ = false;
    is_taken[node] = true;
  }
}

int Nodes::node_of(int rank) const {
  rank %= period_;
  const Block& block = *(std::ranges::upper_bound(blocks_, rank, {}, &Block::first_rank) - 1);
  return block.first_node + (rank - block.first_rank) / block.ranks_each;
}

std::string Nodes::layout_of(std::span<const int> node_of_each_rank) {
  std::span<const int> rest = node_of_each_rank;
  std::size_t period = 1;
  while (period < rest.size() && !std::ranges::equal(rest.subspan(period), rest.first(rest.size() - period))) ++period;
  rest = rest.first(period);
  const auto run_length = [&] {
    return std::ranges::find_if(rest, [&](int node) { return node != rest[0]; }) - rest.begin();
  };
  std::string layout;
  while (!rest.empty()) {
    const int first = rest[0];
    const std::ptrdiff_t each = run_length();
    int nodes = 0;
    for (; !rest.empty() && rest[0] == first + nodes && run_length() == each; ++nodes) rest = rest.subspan(each);
    layout += text('(', first, ',', nodes, ',', each, ')');
  }
  return layout;
}

void lay_out(Job& job, std::string_view layout) {
  if (layout.empty()) return;
  auto nodes = std::make_shared<const Nodes>(layout, job.rank, job.size);
  job.ranks_elsewhere = job.size - static_cast<int>(nodes->neighbours().size());
  if (job.spans_nodes()) job.nodes = std::move(nodes);
}

int seat_of(const Job& job, int rank) {
  if (!job.nodes) return rank;
  const std::vector<int>& neighbours = job.nodes->neighbours();
  return static_cast<int>(std::ranges::lower_bound(neighbours, rank) - neighbours.begin());
}

}  // namespace weft
