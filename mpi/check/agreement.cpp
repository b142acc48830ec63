#include "mpi/check/agreement.hpp"

#include <utility>

#include "mpi/check/checker.hpp"
#include "mpi/check/signature.hpp"
#include "mpi/coll/driver.hpp"
#include "mpi/coll/tree.hpp"

namespace weft::check {
namespace {

constexpr std::size_t longest_frame = longest_note + sizeof(std::uint64_t);

std::string framed(std::string_view note) {
  std::string frame;
  put_text(frame, note.substr(0, longest_note));
  return frame;
}

Buffer bytes_of(const std::string& frame) { return {frame.data(), frame.size()}; }

std::string_view note_in(const Scratch& room) {
  std::string_view frame(reinterpret_cast<const char*>(room.buffer().start()), room.buffer().bytes());
  return take_text(frame);
}

// Up a tree and down again. On an intercommunicator, the roots of the two trees swap in between.
Task merge_notes(Round round, std::string* note, const Merge* merge) {
  const Round side = round.is_inter() ? round.own_side() : round;
  const BinomialTree tree(side.size(), side.rank(), 0);
  const Scratch room(round.pool(), longest_frame);
  for (int child = 0; child < tree.children(); ++child) {
    side.receive(room.buffer(), tree.child(child));
    co_await side;
    *note = (*merge)(*note, note_in(room));
  }
  std::string frame = framed(*note);
  if (tree.has_parent() || round.is_inter()) {
    const Round above = tree.has_parent() ? side : round;
    const int partner = tree.has_parent() ? tree.parent() : 0;
    above.send(bytes_of(frame), partner);
    above.receive(room.buffer(), partner);
    co_await above;
    *note = tree.has_parent() ? std::string(note_in(room)) : (*merge)(*note, note_in(room));
    frame = framed(*note);
  }
  for (int child = tree.children(); child-- > 0;) side.send(bytes_of(frame), tree.child(child));
  co_await side;
}

// Tells the two groups of an intercommunicator apart, in the same way on both.
bool is_upper_group(const Comm& comm) { return number_of((*comm.group)[0]) > number_of((*comm.peers)[0]); }

std::uint64_t scattered(std::uint64_t one, std::uint64_t other) {
  return Context::named(one).derive(other).bits() >> 2;
}

// Each message adds a product of its sender, receiver and signature at one end, and takes it away at the other. The
// ranks' factors are differences, so those of neighbouring ranks add up in one step.
std::uint64_t balance_of(const Comm& comm, const Stance& stance) {
  const std::uint64_t own_group = is_upper_group(comm) ? 1 : 0;
  const std::uint64_t other_group = comm.is_inter() ? 1 - own_group : own_group;
  const auto factor = [](std::uint64_t role, int first, int ranks) {
    return scattered(role, first + ranks) - scattered(role, first);
  };
  const auto weight = [](const Buffer& data) { return scattered(data.bytes(), signature_of(data).hash) | 1; };
  constexpr std::uint64_t receiver = 2;
  std::uint64_t balance = 0;
  for (const Flow& flow : stance.out) {
    balance += weight(flow.data) * factor(own_group, comm.rank, 1) * factor(receiver, flow.first, flow.ranks);
  }
  for (const Flow& flow : stance.in) {
    balance -= weight(flow.data) * factor(other_group, flow.first, flow.ranks) * factor(receiver, comm.rank, 1);
  }
  return balance;
}

// What goes up the tree: the stance of one rank that speaks for some, and the sum of their balances.
struct Summary {
  static Summary from(std::string_view note) {
    Summary summary;
    summary.side = take_side(note);
    summary.root = take_number(note);
    summary.operation = take_text(note);
    summary.balance = take_number(note);
    return summary;
  }

  std::string note() const {
    std::string note;
    put_side(note, side);
    put_number(note, root);
    put_text(note, operation);
    put_number(note, balance);
    return note;
  }

  static constexpr std::uint64_t no_root = ~std::uint64_t{0};

  Side side;  // its deed names the root
  std::uint64_t root = no_root;
  std::string operation;
  std::uint64_t balance = 0;
};

Summary summarize(const Comm& comm, const Stance& stance) {
  Summary summary{stance.side, Summary::no_root, stance.operation, balance_of(comm, stance)};
  if (!stance.root || *stance.root == MPI_PROC_NULL) return summary;
  const bool is_here = *stance.root == MPI_ROOT;
  const bool is_in_upper_group = comm.is_inter() && is_upper_group(comm) == is_here;
  summary.root = std::uint64_t{2} * (is_here ? comm.rank : *stance.root) + (is_in_upper_group ? 1 : 0);
  summary.side.deed = is_here ? "has root MPI_ROOT" : text("has root ", *stance.root);
  return summary;
}

std::string_view without_large_count(std::string_view call) {
  return call.ends_with("_c") ? call.substr(0, call.size() - 2) : call;
}

Summary merged(const Comm& comm, Summary one, Summary other) {
  const Reporter& reporter = comm.process.checker->reporter;
  if (without_large_count(one.side.call) != without_large_count(other.side.call)) {
    reporter.stop(text("the ranks of ", comm.label(), " are in different collective calls"),
                  {one.side.doing(""), other.side.doing("")},
                  "Have every rank of a communicator make the same collective calls, in the same order.");
  }
  if (one.root != other.root && one.root != Summary::no_root && other.root != Summary::no_root) {
    reporter.stop("the ranks of a collective call name different roots", {one.side, other.side},
                  "Pass the same root on every rank.");
  }
  if (one.operation != other.operation && !one.operation.empty() && !other.operation.empty()) {
    reporter.stop("the ranks of a collective call ask for different things",
                  {one.side.doing("has " + one.operation), other.side.doing("has " + other.operation)},
                  "Pass the same on every rank.");
  }
  if (one.root == Summary::no_root && other.root != Summary::no_root) std::swap(one, other);
  one.balance += other.balance;
  return one;
}

void require_match(const Reporter& reporter, std::string_view given, const Side& taker, const Buffer& room) {
  const Side giver = take_side(given);
  const Signature signature = take_signature(given);
  if (signature.matches(signature_of(room))) return;
  reporter.stop("the ranks of a collective call differ in type or amount",
                {giver, taker.doing("expects " + describe(room))},
                "Give exactly the type and count that is expected; a count is per rank, not the total.");
}

// Finds who upsets the balance. It may be nobody, where untyped bytes meet typed ones.
Task compare_flows(Round round, const Stance* stance) {
  std::vector<std::string> frames;
  frames.reserve(stance->out.size());
  for (const Flow& flow : stance->out) {
    std::string note;
    put_side(note, stance->side.doing("gives " + describe(flow.data)));
    put_signature(note, signature_of(flow.data));
    frames.push_back(framed(note));
    for (int to = flow.first; to < flow.first + flow.ranks; ++to) round.send(bytes_of(frames.back()), to);
  }
  const Scratch room(round.pool(), longest_frame);
  for (const Flow& flow : stance->in) {
    for (int from = flow.first; from < flow.first + flow.ranks; ++from) {
      round.receive(room.buffer(), from);
      co_await round;
      require_match(round.comm().process.checker->reporter, note_in(room), stance->side, flow.data);
    }
  }
  co_await round;
}

Task reach_agreement(Round round, const Stance* stance) {
  const Merge merge = [&comm = round.comm()](std::string_view one, std::string_view other) {
    return merged(comm, Summary::from(one), Summary::from(other)).note();
  };
  std::string note = summarize(round.comm(), *stance).note();
  const Task first = merge_notes(round, &note, &merge);
  co_await first;
  if (Summary::from(note).balance == 0) co_return;
  const Task comparing = compare_flows(round, stance);
  co_await comparing;
  // Nobody starts the operation while another is about to report.
  const Task waiting = merge_notes(round, &note, &merge);
  co_await waiting;
}

class BackgroundAgreement final : public CollectiveRequest {
 public:
  BackgroundAgreement(Comm& its_comm, Stance stance)
      : CollectiveRequest(its_comm, its_comm.next_collective_tag()), stance_(std::move(stance)) {}

 private:
  Task begin(Round round) override { return reach_agreement(round, &stance_); }

  const Stance stance_;
};

bool is_within(const Group& group, std::uint32_t job) {
  for (int rank = 0; rank < (group.is_strided() ? 1 : group.size()); ++rank) {
    if (group[rank].job != job) return false;
  }
  return true;
}

}  // namespace

bool is_within_job(const Comm& comm) {
  return is_within(*comm.group, comm.process.self().job) && is_within(*comm.peers, comm.process.self().job);
}

void agree(Comm& comm, const Stance& stance) {
  if (is_within_job(comm)) run_collective(comm, reach_agreement, &stance);
}

void agree_in_background(Comm& comm, Stance stance) {
  if (!is_within_job(comm)) return;
  std::unique_ptr<Request> request(new (comm.process.pool) BackgroundAgreement(comm, std::move(stance)));
  request->restart();
  if (request->is_pending()) comm.process.orphans.adopt(*request.release());
}

std::string merge_all(Comm& comm, std::string note, const Merge& merge) {
  run_collective(comm, merge_notes, &note, &merge);
  return note;
}

void settle(Comm& comm, const std::function<std::uint64_t()>& balance) {
  const auto note_for = [](std::uint64_t number) {
    std::string note;
    put_number(note, number);
    return note;
  };
  const Merge add = [&](std::string_view one, std::string_view other) {
    return note_for(take_number(one) + take_number(other));
  };
  while (merge_all(comm, note_for(balance()), add) != note_for(0)) comm.process.progress().poll();
}

}  // namespace weft::check
