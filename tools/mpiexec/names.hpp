// The launcher's side of MPI_Publish_name and its companions, for all its jobs together.
#pragma once

#include <map>
#include <string>

#include "bootstrap/protocol.hpp"
#include "platform/text.hpp"

namespace weft::launch {

class Names {
 public:
  // Answers a request to publish, unpublish or look up, or throws a Refusal.
  std::string serve(const control::Message& request) {
    if (request.kind == control::Kind::publish) return ports_[request.key] = request.value;
    const auto found = ports_.find(request.key);
    if (found == ports_.end()) throw Refusal(text("no job of this mpiexec has published '", request.key, "'"));
    if (request.kind == control::Kind::look_up) return found->second;
    if (found->second != request.value) throw Refusal(text("'", request.key, "' is published with another port"));
    return ports_.extract(found).mapped();
  }

 private:
  std::map<std::string, std::string> ports_;
};

}  // namespace weft::launch
