#include "platform/interfaces.hpp"

#include <winsock2.h>
#include <ws2tcpip.h>

// After winsock2.h, or it leaves out what we need.
#include <iphlpapi.h>

#include "platform/win32/win32.hpp"

namespace weft {

std::vector<InterfaceAddress> interface_addresses() {
  constexpr ULONG flags = GAA_FLAG_SKIP_ANYCAST | GAA_FLAG_SKIP_MULTICAST | GAA_FLAG_SKIP_DNS_SERVER;
  std::vector<IP_ADAPTER_ADDRESSES> list;
  ULONG result = ERROR_BUFFER_OVERFLOW;
  for (ULONG bytes = 16 * 1024; result == ERROR_BUFFER_OVERFLOW;) {
    list.resize(bytes / sizeof(IP_ADAPTER_ADDRESSES) + 1);
    result = GetAdaptersAddresses(AF_UNSPEC, flags, nullptr, list.data(), &bytes);
  }
  if (result == ERROR_NO_DATA) return {};
  if (result != ERROR_SUCCESS) throw_system_error("cannot list the network interfaces", result);
  std::vector<InterfaceAddress> found;
  for (const IP_ADAPTER_ADDRESSES* adapter = list.data(); adapter != nullptr; adapter = adapter->Next) {
    if (adapter->OperStatus != IfOperStatusUp) continue;
    for (const auto* entry = adapter->FirstUnicastAddress; entry != nullptr; entry = entry->Next) {
      sockaddr* const address = entry->Address.lpSockaddr;
      void* bytes = &reinterpret_cast<sockaddr_in*>(address)->sin_addr;
      if (address->sa_family == AF_INET6) bytes = &reinterpret_cast<sockaddr_in6*>(address)->sin6_addr;
      char written[INET6_ADDRSTRLEN];
      if (inet_ntop(address->sa_family, bytes, written, sizeof written) == nullptr) continue;
      found.push_back({narrow(adapter->FriendlyName), written});
    }
  }
  return found;
}

}  // namespace weft
