#include "tools/mpiexec/examiner.hpp"

#include "devices/tcp/dialler.hpp"
#include "devices/tcp/listener.hpp"
#include "platform/data_format.hpp"
#include "platform/scheduling.hpp"

namespace weft::launch {
namespace {

// Unlike a rank, an examiner is never too busy to answer.
constexpr std::chrono::seconds time_to_answer{8};

}  // namespace

struct Examiner::Ear {
  Ear(asio::io_context& io, int node, const Secret& its_secret, const tcp::Reach& reach)
      : secret(its_secret),
        credentials({0, node}, secret),
        listener(io, credentials, reach, [this](const tcp::ConnectionPtr& caller) {
          caller->open_with(credentials.greet(tcp::Role::welcome, caller->greeting.sender(), caller->greeting.nonce));
        }) {}

  const Secret secret;
  const tcp::Credentials credentials;
  const tcp::Listener listener;
};

Examiner::Examiner(asio::io_context& io, std::function<void(const Frame&)> answer)
    : io_(io), answer_(std::move(answer)) {}

Examiner::~Examiner() = default;

void Examiner::serve(const Frame& frame) {
  if (frame.kind == Frame::Kind::listen && !ear_) return listen(frame);
  if (frame.kind == Frame::Kind::probe && ear_) return probe(frame);
  throw std::runtime_error("it was sent a frame out of turn");
}

void Examiner::listen(const Frame& frame) {
  Fields request(frame.body);
  Fields reply;
  try {
    const Secret secret = hmac_sha256(bytes_of(request.take()), {});
    const auto given_or_own = [&](Setting setting) {
      const std::string given = request.take();
      return given.empty() ? value_of(setting) : given;
    };
    const std::string interfaces = given_or_own(Setting::interfaces);
    const PortRange ports = ports_in(given_or_own(Setting::ports), name_of(Setting::ports));
    const Mapping trial = SharedSpace().map(0, SharedSpace::alignment);
    ear_ = std::make_unique<Ear>(io_, frame.number, secret, tcp::Reach::other_machines(interfaces, ports));
    reply.add("").add(ear_->listener.address().to_text()).add(data_format()).add(usable_cores());
  } catch (const std::exception& fault) {
    reply.add(fault.what());
  }
  answer_({.kind = frame.kind, .number = frame.number, .body = reply.body()});
}

void Examiner::probe(const Frame& frame) {
  const auto timer = std::make_shared<asio::steady_timer>(io_, time_to_answer);
  const auto conclude = [this, timer, node = frame.number](const std::string& fault, const std::string& host) {
    timer->cancel();
    answer_({.kind = Frame::Kind::probe, .number = node, .body = Fields().add(fault).add(host).body()});
  };
  const auto dialler = tcp::Dialler::dial(
      io_, ear_->credentials.self(), {0, frame.number}, {tcp::Address::parse(frame.body), ear_->secret},
      {nullptr, [conclude](const tcp::ConnectionPtr& connection) { conclude("", connection->dialled_host); },
       [conclude](tcp::Dialler::Failure /*failure*/, const std::string& why) { conclude(why, ""); }});
  timer->async_wait([dialler](std::error_code cancelled) {
    if (!cancelled) dialler->time_out();
  });
}

}  // namespace weft::launch
