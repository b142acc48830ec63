#include "mpi/comm/hints.hpp"

#include <array>
#include <bitset>

namespace weft {
namespace {

// In the order of the bits of Comm::assertions.
constexpr std::array assertion_keys{
    "mpi_assert_no_any_tag",
    "mpi_assert_no_any_source",
    "mpi_assert_exact_length",
    "mpi_assert_allow_overtaking",
    "mpi_assert_strict_persistent_collective_ordering",
};
using Assertions = std::bitset<assertion_keys.size()>;

}  // namespace

void comm_set_info(Comm& comm, const Info& info) {
  Assertions assertions = comm.assertions;
  for (std::size_t bit = 0; bit < assertion_keys.size(); ++bit) {
    const std::optional<std::string_view> value = info.find(assertion_keys[bit]);
    if (value == "true" || value == "false") assertions[bit] = value == "true";
  }
  comm.assertions = static_cast<std::uint8_t>(assertions.to_ulong());
}

Ref<Info> comm_get_info(const Comm& comm) {
  Ref<Info> info = info_create();
  const Assertions assertions = comm.assertions;
  for (std::size_t bit = 0; bit < assertion_keys.size(); ++bit) {
    info->set(assertion_keys[bit], assertions[bit] ? "true" : "false");
  }
  info->set(memory_kinds_key, memory_kinds);
  return info;
}

}  // namespace weft
