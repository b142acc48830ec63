#include "tools/mpiexec/frames.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <stdexcept>

#include "platform/little_endian.hpp"
#include "platform/text.hpp"

namespace weft::launch {
namespace {

constexpr std::string_view opening = "weft-agent-protocol ";
constexpr std::size_t longest_banner = 65536;

// A newline follows the body, since srun passes on whole lines only.
struct Header {
  std::uint8_t kind;
  std::uint8_t lane;
  std::uint8_t spare[2];
  Little<std::int32_t> node;
  Little<std::int32_t> number;
  Little<std::uint32_t> body_bytes;
};

[[noreturn]] void throw_damaged() { throw std::runtime_error("what it sent is damaged"); }

void add_variables(Fields& fields, const Variables& variables) {
  fields.add(static_cast<int>(variables.size()));
  for (const auto& [name, value] : variables) fields.add(name).add(value);
}

// No count is trusted: each item takes at least one field, and those run out.
template <class Item, class Take>
std::vector<Item> take_list(Fields& fields, Take take_item) {
  std::vector<Item> items;
  for (int left = fields.take_number(0); left > 0; --left) items.push_back(take_item());
  return items;
}

Variables take_variables(Fields& fields) {
  return take_list<Variables::value_type>(fields, [&] { return Variables::value_type{fields.take(), fields.take()}; });
}

Share take_share(Fields& fields, int job_size) {
  Share share;
  share.app.arguments = take_list<std::string>(fields, [&] { return fields.take(); });
  share.app.directory = fields.take();
  share.app.search_path = fields.take();
  share.app.variables = take_variables(fields);
  share.app_number = fields.take_number(0);
  share.ranks = take_list<RankRun>(fields, [&] {
    const int first = fields.take_number(0, job_size - 1);
    return RankRun{first, fields.take_number(1, job_size - first)};
  });
  if (share.ranks.empty()) throw_damaged();
  return share;
}

}  // namespace

std::string opening_line() { return text(opening, agent_version, '\n'); }

std::string encode(const Frame& frame) {
  if (frame.body.size() > max_frame_body) throw std::length_error("a host's arguments and variables exceed 16 MiB");
  const Header header{
      static_cast<std::uint8_t>(frame.kind),        static_cast<std::uint8_t>(frame.lane), {}, frame.node, frame.number,
      static_cast<std::uint32_t>(frame.body.size())};
  return text(std::string_view(reinterpret_cast<const char*>(&header), sizeof header), frame.body, '\n');
}

bool FrameDecoder::find_opening() {
  const std::size_t start = bytes_.find(opening);
  const std::size_t end = bytes_.find('\n', start);
  if (end == std::string::npos) {
    if (bytes_.size() > longest_banner) throw std::runtime_error("what answers there is not Weft");
    return false;
  }
  int version = 0;
  if (std::from_chars(&bytes_[start + opening.size()], &bytes_[end], version).ptr != &bytes_[end]) {
    throw std::runtime_error("something on the way alters what it sends, as a terminal would");
  }
  if (version != agent_version) {
    throw std::runtime_error(text("its Weft speaks protocol version ", version, " and ours version ", agent_version,
                                  "; install the same Weft on both"));
  }
  taken_ = end + 1;
  return has_opened_ = true;
}

std::optional<Frame> FrameDecoder::next() {
  if (!has_opened_ && !find_opening()) return std::nullopt;
  const std::string_view rest = std::string_view(bytes_).substr(taken_);
  Header header{};
  std::memcpy(&header, rest.data(), std::min(rest.size(), sizeof header));
  const Frame::Kind kind{header.kind};
  const Lane lane{header.lane};
  const std::size_t body_bytes = header.body_bytes;
  if (kind > Frame::Kind::lost || lane > Lane::in || body_bytes > max_frame_body) throw_damaged();
  if (rest.size() <= sizeof header + body_bytes) {
    bytes_.erase(0, std::exchange(taken_, 0));
    return std::nullopt;
  }
  if (rest[sizeof header + body_bytes] != '\n') throw_damaged();
  taken_ += sizeof header + body_bytes + 1;
  return Frame{kind, header.node, header.number, lane, std::string(rest.substr(sizeof header, body_bytes))};
}

Fields& Fields::add(std::string_view field) {
  body_ += text(field.size(), ':', field);
  return *this;
}

std::string Fields::take() {
  const char* const end = body_.data() + body_.size();
  std::size_t bytes = 0;
  const auto [colon, error] = std::from_chars(body_.data() + taken_, end, bytes);
  if (error != std::errc() || *colon != ':' || bytes >= static_cast<std::size_t>(end - colon)) throw_damaged();
  taken_ = colon + 1 + bytes - body_.data();
  return {colon + 1, bytes};
}

int Fields::take_number(int least, int most) {
  const std::string field = take();
  int number = 0;
  const std::errc error = std::from_chars(field.data(), field.data() + field.size(), number).ec;
  if (error != std::errc() || number < least || number > most) throw_damaged();
  return number;
}

std::string encode(const Assignment& assignment) {
  control::Ticket ticket = assignment.ticket;
  ticket.channel = ticket.memory = "-";
  Fields fields;
  fields.add(control::encode(ticket)).add(assignment.origin).add(static_cast<int>(assignment.binding));
  fields.add(assignment.wants_terminal).add(assignment.separate_errors).add(assignment.has_own_prefix);
  add_variables(fields, assignment.variables);
  fields.add(static_cast<int>(assignment.shares.size()));
  for (const auto& [app, app_number, ranks] : assignment.shares) {
    fields.add(static_cast<int>(app.arguments.size()));
    for (const std::string& argument : app.arguments) fields.add(argument);
    fields.add(app.directory).add(app.search_path);
    add_variables(fields, app.variables);
    fields.add(app_number).add(static_cast<int>(ranks.size()));
    for (const RankRun& run : ranks) fields.add(run.first).add(run.count);
  }
  return fields.body();
}

Assignment decode_assignment(std::string body) {
  Fields fields(std::move(body));
  Assignment assignment;
  assignment.ticket = control::decode_ticket(fields.take());
  assignment.origin = fields.take();
  assignment.binding = static_cast<Binding>(fields.take_number(0, static_cast<int>(Binding::hwthread)));
  assignment.wants_terminal = fields.take_number() != 0;
  assignment.separate_errors = fields.take_number() != 0;
  assignment.has_own_prefix = fields.take_number() != 0;
  assignment.variables = take_variables(fields);
  assignment.shares = take_list<Share>(fields, [&] { return take_share(fields, assignment.ticket.job.size); });
  if (assignment.shares.empty()) throw_damaged();
  return assignment;
}

std::string encode(const Login& login) {
  const Host& host = login.host;
  Fields fields;
  fields.add(host.name).add(host.login).add(host.ssh_port).add(static_cast<int>(host.shell)).add(host.is_allocated);
  return fields.add(login.agent).add(login.ssh).body();
}

Login decode_login(std::string body) {
  Fields fields(std::move(body));
  Login login;
  login.host.name = fields.take();
  login.host.login = fields.take();
  login.host.ssh_port = fields.take_number(0, 65535);
  login.host.shell = static_cast<Shell>(fields.take_number(0, static_cast<int>(Shell::powershell)));
  login.host.is_allocated = fields.take_number() != 0;
  login.agent = fields.take();
  login.ssh = fields.take();
  return login;
}

}  // namespace weft::launch
