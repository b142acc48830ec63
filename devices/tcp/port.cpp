#include "devices/tcp/port.hpp"

#include <deque>
#include <mutex>
#include <stdexcept>

#include "devices/tcp/listener.hpp"
#include "platform/text.hpp"

namespace weft::tcp {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::string_view name_prefix = "weft:";
constexpr PeerId anybody{};
constexpr std::uint32_t longest_string = std::uint32_t{1} << 28;
constexpr std::array<char, 4> string_magic{'w', 'e', 'f', 't'};

struct StringHeader {
  std::array<char, 4> magic;
  Little<std::uint32_t> bytes;
};

void send_string(std::uintptr_t socket, const std::string& bytes) {
  const StringHeader header{string_magic, static_cast<std::uint32_t>(bytes.size())};
  send_all(socket, text(std::string_view(reinterpret_cast<const char*>(&header), sizeof header), bytes));
}

std::string receive_string(std::uintptr_t socket) {
  StringHeader header{};
  receive_exactly(socket, {reinterpret_cast<char*>(&header), sizeof header});
  if (header.magic != string_magic || header.bytes > longest_string) {
    throw std::runtime_error("the other end of the socket sent something that is not from Weft");
  }
  std::string bytes(header.bytes, '\0');
  receive_exactly(socket, bytes);
  return bytes;
}

// A socket must not outlive its io_context.
Call call_over(const ConnectionPtr& connection, const std::shared_ptr<void>& context, bool speaks_first) {
  return {static_cast<std::uintptr_t>(connection->socket.native_handle()), speaks_first,
          std::make_shared<std::pair<std::shared_ptr<void>, ConnectionPtr>>(context, connection)};
}

// A caller that gave up has left its hello behind. One that says it is still there will not give up any more.
bool is_still_waiting(const Call& call) {
  try {
    return receive_string(call.socket).empty();
  } catch (const std::runtime_error&) {
    return false;
  }
}

Contact contact_in(const std::string& name) {
  try {
    if (name.starts_with(name_prefix)) return Contact::parse(name.substr(name_prefix.size()));
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): the words below say more
  }
  throw std::runtime_error(text("'", name, "' is not a name that MPI_Open_port gave"));
}

// Gives nothing if the port dropped the connection, as it does when too many wait.
std::optional<Call> try_call(const Contact& contact, std::optional<Clock::time_point> deadline) {
  const auto io = std::make_shared<asio::io_context>(1);
  const Credentials credentials(anybody, contact.secret);
  const Greeting hello = credentials.greet(Role::hello, anybody, contact.address.challenge);
  const asio::ip::tcp::endpoint endpoint(asio::ip::make_address(contact.address.hosts.front()), contact.address.port);
  const auto connection = std::make_shared<Connection>(Socket(*io, endpoint.protocol()));
  bool is_answered = false;
  connection->socket.async_connect(endpoint, [&](std::error_code error) {
    if (error == asio::error::connection_refused) throw std::runtime_error("the port has been closed");
    if (!error && connection->open_with(hello)) connection->read_greeting([&](bool arrived) { is_answered = arrived; });
  });
  if (deadline) {
    io->run_until(*deadline);
  } else {
    io->run();
  }
  if (!io->stopped()) {
    throw std::runtime_error("nobody called MPI_Comm_accept on the port in time; the info key 'timeout' allows longer");
  }
  if (!is_answered || !credentials.trusts(connection->greeting, Role::welcome, hello.nonce)) return std::nullopt;
  Call call = call_over(connection, io, true);
  send_string(call.socket, "");
  return call;
}

}  // namespace

std::string Call::trade(const std::string& own) const {
  if (speaks_first) send_string(socket, own);
  std::string theirs = receive_string(socket);
  if (!speaks_first) send_string(socket, own);
  return theirs;
}

struct Port::State {
  std::shared_ptr<asio::io_context> io = std::make_shared<asio::io_context>();
  Secret secret = printable_secret();
  Credentials credentials{anybody, secret};
  std::deque<ConnectionPtr> callers;
  Listener listener{*io, credentials, Reach::this_machine(),
                    [this](const ConnectionPtr& proved) { callers.push_back(proved); }};
  std::mutex answering;
};

Port::Port()
    : state_(std::make_shared<State>()),
      name_(text(name_prefix, Contact{state_->listener.address(), state_->secret}.to_text())) {}

Call Port::answer() {
  State& state = *state_;
  const std::scoped_lock one_at_a_time(state.answering);
  for (;;) {
    while (state.callers.empty()) {
      if (state.io->run_one() == 0) throw std::runtime_error("the port has been closed");
    }
    const ConnectionPtr caller = std::move(state.callers.front());
    state.callers.pop_front();
    Call call = call_over(caller, state.io, false);
    const Greeting welcome = state.credentials.greet(Role::welcome, anybody, caller->greeting.nonce);
    if (caller->open_with(welcome) && is_still_waiting(call)) return call;
  }
}

void Port::interrupt() { state_->io->stop(); }

Call call(const std::string& port_name, std::optional<std::chrono::milliseconds> patience) {
  const Contact contact = contact_in(port_name);
  const auto deadline = patience ? std::optional(Clock::now() + *patience) : std::nullopt;
  for (int dials = 0; dials < max_dials; ++dials) {
    if (std::optional<Call> made = try_call(contact, deadline)) return std::move(*made);
  }
  throw std::runtime_error("what listens at the port's address does not know the secret in its name");
}

}  // namespace weft::tcp
