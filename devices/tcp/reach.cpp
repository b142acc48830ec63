#include "devices/tcp/reach.hpp"

#include <algorithm>
#include <charconv>
#include <stdexcept>
#include <utility>

// Asio 1.22 needs <utility> first.
#include <asio/ip/address.hpp>

#include "devices/tcp/greeting.hpp"
#include "platform/environment.hpp"
#include "platform/interfaces.hpp"
#include "platform/letter_case.hpp"
#include "platform/text.hpp"

namespace weft::tcp {
namespace {

using asio::ip::address;

std::vector<bool> bits_of(const address& whole) {
  std::vector<bool> bits;
  const auto add = [&](const auto& bytes) {
    for (const unsigned byte : bytes) {
      for (int bit = 7; bit >= 0; --bit) bits.push_back((byte >> bit & 1) != 0);
    }
  };
  whole.is_v4() ? add(whole.to_v4().to_bytes()) : add(whole.to_v6().to_bytes());
  return bits;
}

bool is_meant_by(const std::string& pattern, const InterfaceAddress& entry) {
  const std::size_t slash = std::min(pattern.find('/'), pattern.size());
  std::error_code is_a_name;
  const std::vector<bool> subnet = bits_of(asio::ip::make_address(pattern.substr(0, slash), is_a_name));
  if (is_a_name) return lower_case(pattern) == lower_case(entry.interface_name);
  std::size_t length = subnet.size();
  if (slash < pattern.size()) std::from_chars(pattern.data() + slash + 1, pattern.data() + pattern.size(), length);
  const std::vector<bool> own = bits_of(asio::ip::make_address(entry.address));
  return own.size() == subnet.size() && length <= own.size() &&
         std::equal(own.begin(), own.begin() + static_cast<std::ptrdiff_t>(length), subnet.begin());
}

}  // namespace

Reach Reach::this_machine() { return {{std::string(loopback)}, {}}; }

Reach Reach::other_machines(const std::string& interfaces, PortRange ports) {
  const std::vector<std::string> patterns = split(interfaces, ',');
  Reach reach{{}, ports};
  std::string listing;
  for (const InterfaceAddress& entry : interface_addresses()) {
    const address own = asio::ip::make_address(entry.address);
    if (own.is_v6() && own.to_v6().is_link_local()) continue;  // of no use without the caller's own interface
    listing += text(listing.empty() ? "" : ", ", entry.interface_name, ' ', entry.address);
    const auto means_it = [&](const std::string& pattern) { return is_meant_by(pattern, entry); };
    const bool is_wanted = patterns.empty() ? !own.is_loopback() : std::ranges::any_of(patterns, means_it);
    if (is_wanted && std::ranges::count(reach.addresses, entry.address) == 0) reach.addresses.push_back(entry.address);
  }
  if (reach.addresses.empty() && !patterns.empty()) {
    throw std::runtime_error(text(host_name(), " has no interface '", interfaces, "'; it has ", listing));
  }
  // The other nodes may be this same machine.
  if (reach.addresses.empty()) reach.addresses.emplace_back(loopback);
  std::ranges::stable_partition(reach.addresses, [](const std::string& each) { return each.find(':') == each.npos; });
  reach.addresses.resize(std::min(reach.addresses.size(), most_addresses));
  return reach;
}

Reach Reach::other_machines() {
  return other_machines(value_of(Setting::interfaces), ports_in(value_of(Setting::ports), name_of(Setting::ports)));
}

}  // namespace weft::tcp
