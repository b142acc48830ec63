#include "tools/mpiexec/invitation.hpp"

#include <algorithm>
#include <bit>
#include <list>
#include <set>

#include "devices/tcp/dialler.hpp"
#include "devices/tcp/listener.hpp"
#include "platform/console.hpp"
#include "platform/letter_case.hpp"
#include "platform/places.hpp"
#include "tools/mpiexec/plan.hpp"
#include "tools/mpiexec/stream_conduit.hpp"

namespace weft::launch {
namespace {

using SocketConduit = StreamConduit<tcp::Socket>;

constexpr PeerId anybody{};
// A ticket stays short without a challenge of its own, as the listener takes each hello only once.
constexpr tcp::Nonce no_challenge{};
constexpr std::chrono::seconds time_to_be_welcomed{24};
constexpr std::size_t longest_name = 64;

Secret secret_from(const std::string& key) {
  Secret secret{};
  std::ranges::copy(bytes_of(key), secret.begin());
  return secret;
}

tcp::Contact contact_in(const std::string& ticket) {
  const std::vector<std::string> parts = split(lower_case(ticket), '-');
  try {
    if (parts.size() == 3 && parts[0].size() == sizeof(Secret)) {
      const tcp::Address address{split(parts[2], '+'), static_cast<std::uint16_t>(ports_in(parts[1], "").first),
                                 no_challenge};
      if (!address.hosts.empty() && address.hosts.size() <= tcp::most_addresses)
        return {address, secret_from(parts[0])};
    }
  } catch (const std::invalid_argument&) {  // NOLINT(bugprone-empty-catch): the words below say more
  }
  throw std::invalid_argument("that is not a whole ticket; copy the word after --join from the mpiexec that invites");
}

// A guest's own word, which we show on a terminal.
std::string fit_to_show(std::string name) {
  name = printable(name);
  return name.substr(0, longest_name);
}

}  // namespace

class Invitation::State {
 public:
  State(asio::io_context& io, const Options& options)
      : io_(io),
        options_(options),
        patience_(count_set_in(options, Setting::host_timeout)),
        listener_(
            io, credentials_,
            tcp::Reach::other_machines(setting_in(options, Setting::interfaces),
                                       ports_in(setting_in(options, Setting::ports), "--ports")),
            [this](const tcp::ConnectionPtr& proved) { welcome(proved); }, no_challenge) {
    const tcp::Address address = listener_.address();
    std::string hosts;
    for (const std::string& host : address.hosts) hosts += text(hosts.empty() ? "" : "+", host);
    report(text("waiting for ", options.invited, options.invited == 1 ? " machine" : " machines",
                "; on each, run: mpiexec --join ", key, '-', address.port, '-', hosts, " PROGRAM"));
  }

  std::vector<Guest> await_guests() {
    const auto deadline = std::chrono::steady_clock::now() + options_.timeout.value_or(std::chrono::hours(24 * 365));
    while (!is_full()) {
      if (io_.run_one_until(deadline) != 0) continue;
      throw LaunchError(status::timed_out,
                        text("only ", arrived_.size(), " of ", options_.invited, " machines joined within --timeout"));
    }
    listener_.close();
    std::vector<Guest> guests;
    guests.reserve(arrived_.size());
    for (const Guest* guest : arrived_) guests.push_back(*guest);
    return guests;
  }

  const std::string key = random_digits(sizeof(Secret));

 private:
  bool is_full() const { return std::ssize(arrived_) == options_.invited; }

  void welcome(const tcp::ConnectionPtr& connection) {
    const tcp::Nonce& nonce = connection->greeting.nonce;
    if (!hellos_.insert(nonce).second) return;
    if (!connection->open_with(credentials_.greet(tcp::Role::welcome, anybody, nonce))) return;
    const auto conduit = std::make_shared<SocketConduit>(std::move(connection->socket));
    Guest& guest = callers_.emplace_back();
    guest.trunk =
        std::make_shared<Trunk>(io_, conduit, conduit, patience_,
                                Trunk::Handlers{[this, &guest](const Frame& frame) { on_frame(guest, frame); },
                                                [this, &guest](const std::string& why) { on_end(guest, why); }});
  }

  void on_frame(Guest& guest, const Frame& frame) {
    if (frame.kind != Frame::Kind::ready || guest.ranks != 0 || is_full()) return guest.trunk->end("");
    std::int64_t ranks = std::int64_t{options_.size()} + frame.number;
    for (const Guest* other : arrived_) ranks += other->ranks;
    if (frame.number < 1 || ranks > max_ranks) throw std::runtime_error(text("it has ", frame.number, " ranks"));
    guest.name = fit_to_show(frame.body);
    guest.ranks = frame.number;
    arrived_.push_back(&guest);
    report(text(guest.name, " has joined with ", guest.ranks, guest.ranks == 1 ? " rank (" : " ranks (",
                arrived_.size(), " of ", options_.invited, ")"));
  }

  void on_end(const Guest& guest, const std::string& why) {
    if (std::erase(arrived_, &guest) != 0) {
      report(text(guest.name, " has left", why.empty() ? "" : ": ", why));
    } else if (!why.empty()) {
      report(text("a machine could not join: ", why));
    }
  }

  asio::io_context& io_;
  const Options& options_;
  const int patience_;
  const tcp::Credentials credentials_{anybody, secret_from(key)};
  tcp::Listener listener_;
  std::set<tcp::Nonce> hellos_;
  std::list<Guest> callers_;
  std::vector<const Guest*> arrived_;
};

Invitation::Invitation(asio::io_context& io, const Options& options) : state_(std::make_unique<State>(io, options)) {}
Invitation::~Invitation() = default;
std::vector<Guest> Invitation::await_guests() { return state_->await_guests(); }
const std::string& Invitation::key() const { return state_->key; }

std::string key_in(const std::string& ticket) {
  const Secret secret = contact_in(ticket).secret;
  return {reinterpret_cast<const char*>(secret.data()), secret.size()};
}

ConduitPtr follow_ticket(asio::io_context& io, const std::string& ticket) {
  ConduitPtr conduit;
  std::string failure = "no answer";
  const auto on_proved = [&](const tcp::ConnectionPtr& connection) {
    conduit = std::make_shared<SocketConduit>(std::move(connection->socket));
  };
  const auto on_failed = [&](tcp::Dialler::Failure /*failure*/, const std::string& why) { failure = why; };
  const auto dialler = tcp::Dialler::dial(io, anybody, anybody, contact_in(ticket), {nullptr, on_proved, on_failed});
  io.run_for(time_to_be_welcomed);
  io.restart();
  if (!conduit) throw std::runtime_error(text("the ticket leads to no job that waits for machines: ", failure));
  return conduit;
}

}  // namespace weft::launch
