#include "bootstrap/protocol.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>
#include <stdexcept>

#include "bootstrap/nodes.hpp"
#include "platform/little_endian.hpp"
#include "platform/text.hpp"

namespace weft::control {
namespace {

struct Header {
  Little<std::uint32_t> kind;
  Little<std::int32_t> number;
  Little<std::uint32_t> key_bytes;
  Little<std::uint32_t> value_bytes;
};

void check_lengths(std::size_t key, std::size_t value) {
  if (key <= max_key && value <= max_value) return;
  throw std::length_error(text("a control message has a key of ", key, " and a value of ", value,
                               " bytes; the limits are ", max_key, " and ", max_value));
}

[[noreturn]] void throw_damaged() { throw std::runtime_error(text(ticket_variable, " was not written by mpiexec")); }

std::string_view take_word(std::string_view& rest) {
  const std::string_view word = rest.substr(0, rest.find(' '));
  if (word.empty()) throw_damaged();
  rest.remove_prefix(std::min(rest.size(), word.size() + 1));
  return word;
}

template <class Number>
Number take_number(std::string_view& rest) {
  const std::string_view word = take_word(rest);
  Number number = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  if (error != std::errc{} || end != word.data() + word.size() || number < 0) throw_damaged();
  return number;
}

// The fields of a spawn request were C strings, so a zero byte can end each.
std::string take_field(std::string_view& rest) {
  const std::size_t end = rest.find('\0');
  if (end == std::string_view::npos) throw std::runtime_error("a spawn request is cut short");
  const std::string_view field = rest.substr(0, end);
  rest.remove_prefix(end + 1);
  return std::string(field);
}

}  // namespace

std::string encode(const Ticket& ticket) {
  const Job& job = ticket.job;
  return text(version, ' ', job.id, ' ', job.rank, ' ', job.size, ' ', job.app_number, ' ', job.cores, ' ',
              job.launcher_process, ' ', static_cast<int>(job.device), ' ', int{job.is_spawned}, ' ',
              ticket.first_processor, ' ', ticket.channel, ' ', ticket.memory, ' ', ticket.start_time, ' ',
              int{ticket.hosts_all_ranks}, ' ', int{ticket.has_several_programs}, ' ', ticket.layout);
}

Ticket decode_ticket(std::string_view encoded) {
  if (const int theirs = take_number<int>(encoded); theirs != version) {
    throw std::runtime_error(text("mpiexec speaks protocol version ", theirs, " and this library version ", version,
                                  "; use the mpiexec that was installed with the library"));
  }
  Ticket ticket;
  Job& job = ticket.job;
  job.id = take_number<std::uint32_t>(encoded);
  job.rank = take_number<int>(encoded);
  job.size = take_number<int>(encoded);
  job.app_number = take_number<int>(encoded);
  job.cores = take_number<int>(encoded);
  job.launcher_process = take_number<std::int64_t>(encoded);
  job.device = static_cast<DeviceKind>(take_number<int>(encoded));
  job.is_spawned = take_number<int>(encoded) != 0;
  ticket.first_processor = take_number<int>(encoded);
  ticket.channel = take_word(encoded);
  ticket.memory = take_word(encoded);
  ticket.start_time = take_number<std::int64_t>(encoded);
  ticket.hosts_all_ranks = take_number<int>(encoded) != 0;
  ticket.has_several_programs = take_number<int>(encoded) != 0;
  if (job.rank >= job.size || job.cores < 1 || job.device > DeviceKind::sim) throw_damaged();
  if (encoded.find_first_not_of("(,)0123456789") != std::string_view::npos) throw_damaged();
  ticket.layout = encoded;
  lay_out(job, ticket.layout);
  return ticket;
}

std::string unlike_formats(std::string_view rank, std::string_view format, std::string_view other_rank,
                           std::string_view other_format) {
  return text("this version cannot convert between unlike data formats: ", rank, " has ", format, ", but ", other_rank,
              " has ", other_format);
}

std::string encode(const Message& message) {
  check_lengths(message.key.size(), message.value.size());
  const auto header = encode_header(message.kind, message.number, message.key.size(), message.value.size());
  return text(std::string_view(header.data(), header.size()), message.key, message.value);
}

std::array<char, 16> encode_header(Kind kind, std::int32_t number, std::size_t key_bytes, std::size_t value_bytes) {
  return std::bit_cast<std::array<char, 16>>(Header{static_cast<std::uint32_t>(kind), number,
                                                    static_cast<std::uint32_t>(key_bytes),
                                                    static_cast<std::uint32_t>(value_bytes)});
}

std::string encode(const SpawnRequest& request) {
  std::string encoded = text(request.origin, '\0', request.parent_port, '\0');
  for (const SpawnRequest::Program& program : request.programs) {
    encoded += text(program.ranks, '\0', program.directory, '\0', program.search_path, '\0', program.host, '\0',
                    program.arguments.size(), '\0');
    for (const std::string& argument : program.arguments) encoded += text(argument, '\0');
  }
  return encoded;
}

SpawnRequest decode_spawn_request(std::string_view encoded) {
  SpawnRequest request;
  request.origin = take_field(encoded);
  request.parent_port = take_field(encoded);
  do {
    SpawnRequest::Program& program = request.programs.emplace_back();
    program.ranks = std::stoi(take_field(encoded));
    program.directory = take_field(encoded);
    program.search_path = take_field(encoded);
    program.host = take_field(encoded);
    for (int left = std::stoi(take_field(encoded)); left > 0; --left) program.arguments.push_back(take_field(encoded));
    if (program.ranks < 0 || program.arguments.empty()) throw std::runtime_error("a spawn request is damaged");
  } while (!encoded.empty());
  return request;
}

std::optional<Message> Decoder::next() {
  Header header;
  if (bytes_.size() < sizeof header) return std::nullopt;
  std::memcpy(&header, bytes_.data(), sizeof header);
  const auto kind = static_cast<Kind>(std::uint32_t{header.kind});
  if (kind < Kind::join || kind > Kind::refusal) throw std::runtime_error("a control message is of no known kind");
  check_lengths(header.key_bytes, header.value_bytes);
  const std::size_t value_start = sizeof header + header.key_bytes;
  if (bytes_.size() < value_start + header.value_bytes) return std::nullopt;
  Message message{kind, header.number, bytes_.substr(sizeof header, header.key_bytes),
                  bytes_.substr(value_start, header.value_bytes)};
  bytes_.erase(0, value_start + header.value_bytes);
  return message;
}

}  // namespace weft::control
