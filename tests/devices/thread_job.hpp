// A launcher for ranks that are threads of the test.
#pragma once

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "bootstrap/bootstrap.hpp"

namespace weft {

class ThreadJob {
 public:
  static constexpr std::uint32_t id = 77;
  static constexpr Secret secret{std::byte{1}, std::byte{2}, std::byte{3}};

  ThreadJob(DeviceKind device, int size);

  Bootstrap& bootstrap(int rank) { return *members_.at(rank); }
  const SharedSpace& space() const { return space_; }

 private:
  class Member;

  SharedSpace space_;
  std::vector<std::unique_ptr<Bootstrap>> members_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<std::pair<int, std::string>, std::string> values_;
  std::size_t fence_arrivals_ = 0;
};

}  // namespace weft
