// Requests that stand for one or two others: persistent sends and receives, and a send with a receive.
#pragma once

#include <array>

#include "mpi/core/process.hpp"

namespace weft {

class Composite : public Request, private Observer {
 public:
  explicit Composite(Comm& its_comm) { comm = &its_comm; }

  void cancel() override;

 protected:
  // Takes over the requests, and finishes when both have. The first gives the status.
  void await(Request* first, Request* second = nullptr);

 private:
  void on_finished(Request& part) override;
  void collect(Request*& part);

  std::array<Request*, 2> parts_{};
};

Request* send_init(const Buffer& buffer, int dest, int tag, Comm& comm);
Request* ssend_init(const Buffer& buffer, int dest, int tag, Comm& comm);
Request* bsend_init(const Buffer& buffer, int dest, int tag, Comm& comm);
Request* recv_init(const Buffer& buffer, int source, int tag, Comm& comm);

Request* isendrecv(const Buffer& out, int dest, int send_tag, const Buffer& in, int source, int receive_tag,
                   Comm& comm);
Request* isendrecv_replace(const Buffer& buffer, int dest, int send_tag, int source, int receive_tag, Comm& comm);

}  // namespace weft
