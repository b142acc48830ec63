// A few lines on each rank, with the ranks that are in the same state folded into one entry.
#pragma once

#include <concepts>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace weft {

// Text whose numbers are kept apart, so that ranks which differ only in those can share it.
class Phrase {
 public:
  template <class... Parts>
  Phrase& add(const Parts&... parts) {
    (add_part(parts), ...);
    return *this;
  }

 private:
  friend class RankTable;

  void add_part(std::string_view words);
  void add_part(int number);
  void add_part(const Phrase& other);

  std::string words_;
  std::vector<int> numbers_;
};

// "0-3, 5, 7, ... (12 in all)", from ranks in rising order.
std::string list_of_ranks(const std::vector<int>& ranks);

class RankTable {
 public:
  // In rising order within a job. `job` names it, and is empty for the first. A line break starts a remark.
  void add(const std::string& job, int job_size, int rank, const Phrase& state);

  // Each line starts with a line break.
  std::string lines() const;

 private:
  struct Entry {
    std::string job;
    int job_size = 0;
    std::string words;
    std::vector<int> ranks;
    std::vector<std::vector<int>> numbers;  // of each rank
  };

  static std::string shared_number(const Entry& entry, std::size_t slot);
  static std::pair<std::string, std::string> show(const Entry& entry);

  std::vector<Entry> entries_;
  std::map<std::pair<std::string, std::string>, std::size_t> entry_for_;
};

}  // namespace weft
