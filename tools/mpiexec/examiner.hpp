// One host's part in `weft doctor`: it listens and dials just as its ranks would.
#pragma once

#include <functional>
#include <memory>
#include <utility>

#include <asio/io_context.hpp>

#include "tools/mpiexec/frames.hpp"

namespace weft::launch {

// `listen` has the fields secret, interfaces and ports, and its answer a fault, or none and then the address, the data
// format and the cores. `probe` has such an address, and its answer a fault and the address that worked.
// Their numbers are those of the node that listens.
class Examiner {
 public:
  Examiner(asio::io_context& io, std::function<void(const Frame&)> answer);
  ~Examiner();

  // Throws if the frame is neither of the two.
  void serve(const Frame& frame);

 private:
  struct Ear;

  void listen(const Frame& frame);
  void probe(const Frame& frame);

  asio::io_context& io_;
  std::function<void(const Frame&)> answer_;
  std::unique_ptr<Ear> ear_;
};

}  // namespace weft::launch
