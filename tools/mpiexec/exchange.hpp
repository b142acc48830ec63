// The launcher's side of put, get, fence and the job's secret.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bootstrap/protocol.hpp"

namespace weft::launch {

class Exchange {
 public:
  using Send = std::function<void(int rank, const control::Message&)>;

  Exchange(int size, Send send) : ranks_(size), send_(std::move(send)) {}

  // Answers now or later. Throws if the message is no request.
  void serve(int rank, const control::Message& request);
  // The rank will put nothing more and enter no fence, so whoever waits for that is refused.
  void retire(int rank);

 private:
  struct Rank {
    std::map<std::string, std::string> values;
    std::multimap<std::string, int> askers;
    bool retired = false;
  };

  void answer_askers(int owner);
  void answer_fence();

  std::vector<Rank> ranks_;
  Send send_;
  std::vector<int> in_fence_;
  std::optional<int> first_retired_;
  std::string secret_;
};

}  // namespace weft::launch
