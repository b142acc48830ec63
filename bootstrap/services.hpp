// What a launcher does for its ranks beyond their own job: it starts more jobs, and keeps the names that they publish.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace weft {

// The launcher's reason for not doing what it was asked.
struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct SpawnRequest {
  struct Program {
    int ranks = 0;
    std::vector<std::string> arguments;  // starting with the program
    std::string directory;
    std::string search_path;
    std::string host;
    bool operator==(const Program&) const = default;
  };

  std::string origin;       // the folder that relative names start from
  std::string parent_port;  // where the new job finds its parents
  std::vector<Program> programs;
  bool operator==(const SpawnRequest&) const = default;
};

// Each call may throw a Refusal.
class Services {
 public:
  // Returns once every rank has started. After a refusal, none is left running.
  virtual void spawn(const SpawnRequest& request) = 0;
  // For a spawned job.
  virtual std::string parent_port() = 0;

  virtual void publish(const std::string& service, const std::string& port) = 0;
  virtual void unpublish(const std::string& service, const std::string& port) = 0;
  virtual std::string look_up(const std::string& service) = 0;

 protected:
  ~Services() = default;
};

}  // namespace weft
