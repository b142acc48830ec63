// What a rank has begun on one window and not completed. An origin logs its accesses, and gives each target its log
// when a fence or MPI_Win_complete ends the epoch. Under a lock the target takes no part, so the origin checks its own.
#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "mpi/check/access_log.hpp"
#include "mpi/check/inspection.hpp"
#include "mpi/rma/access.hpp"

namespace weft::check {

class WindowLog : public Object {
 public:
  WindowLog(Checker& checker, Window& window) : checker_(checker), window_(window) {}

  struct Access {
    Effect effect;
    Buffer source;
    Buffer result;
    Remote remote;
  };
  // Before the operation, and after it.
  void prepare(Inspection& inspection, const Access& access);
  void record(const Inspection& inspection, const Access& access);

  void fence(Call call, int assertions);
  void post(Call call, const Group& origins, int assertions);
  void complete(Call call);
  void hear_origins();
  void flush(Call call, std::optional<int> rank, bool is_local);
  void close(Call call);

  // Some access that no call has completed.
  std::optional<Call> open_access() const { return targets_.empty() ? std::nullopt : targets_.begin()->second.latest; }

 private:
  struct Pending {
    AccessLog log;
    std::list<Claim> claims;
    std::vector<MPI_Request> requests;  // some may have been completed
    std::optional<Call> latest;
  };
  struct Parcel {
    std::string note;
    std::unique_ptr<Request> request;
  };

  void claim(Pending& pending, Call call, Use use, const Buffer& buffer);
  void keep_request(Pending& pending, MPI_Request request) const;
  void release(Pending& pending, Call call);
  void send_log(int target, int tag, const AccessLog& log);
  bool try_receive_log(int origin, int tag, AccessLog& all);
  void judge(AccessLog& all);
  void note_promise(Call call, int assertions);

  Checker& checker_;
  Window& window_;
  std::map<int, Pending> targets_;
  std::list<Parcel> parcels_;
  std::vector<int> origins_;     // that the window is posted to
  std::optional<Call> promise_;  // the call that gave MPI_MODE_NOPUT for this epoch
};

}  // namespace weft::check
