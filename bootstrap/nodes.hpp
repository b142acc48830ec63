// Which ranks of a job share a machine.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bootstrap/bootstrap.hpp"

namespace weft {

// A layout is written as in PMI: `(first node,number of nodes,ranks on each)` several times, and the whole repeats
// until all ranks have a place. Most layouts take a few bytes at any size.
class Nodes {
 public:
  // Throws if the layout is damaged.
  Nodes(std::string_view layout, int rank, int size);

  static std::string layout_of(std::span<const int> node_of_each_rank);

  int node_of(int rank) const;
  // The ranks of our node, in order.
  const std::vector<int>& neighbours() const { return neighbours_; }
  bool has_one_rank_on_each() const { return has_one_rank_on_each_; }

 private:
  struct Block {
    int first_rank;
    int first_node;
    int ranks_each;
  };

  std::vector<Block> blocks_;
  int period_ = 0;
  std::vector<int> neighbours_;
  bool has_one_rank_on_each_ = true;
};

// Fills in `nodes` and `ranks_elsewhere`. An empty layout has one node.
void lay_out(Job& job, std::string_view layout);

inline int node_of(const Job& job, int rank) { return job.nodes ? job.nodes->node_of(rank) : 0; }
inline bool is_here(const Job& job, int rank) { return node_of(job, rank) == node_of(job, job.rank); }

// A rank of our node has a seat, from 0 up to Job::ranks_here().
int seat_of(const Job& job, int rank);
inline int rank_at(const Job& job, int seat) { return job.nodes ? job.nodes->neighbours()[seat] : seat; }

}  // namespace weft
