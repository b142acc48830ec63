#include "mpi/comm/split_type.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <optional>
#include <string_view>

#include "mpi/comm/hints.hpp"
#include "mpi/comm/locality.hpp"
#include "mpi/comm/split.hpp"
#include "mpi/core/process.hpp"
#include "platform/processors.hpp"

namespace weft {
namespace {

constexpr std::string_view resource_key = "mpi_hw_resource_type";
// The standard's examples use hwloc's names, so programs do too.
constexpr std::string_view provider = "hwloc://";

struct Level {
  std::string_view name;
  std::optional<Hardware> within_node;
};

// Largest first.
constexpr std::array<Level, 8> levels{{
    {"Machine", std::nullopt},
    {"Package", Hardware::package},
    {"NUMANode", Hardware::numa_node},
    {"L3Cache", Hardware::l3_cache},
    {"L2Cache", Hardware::l2_cache},
    {"L1Cache", Hardware::l1_cache},
    {"Core", Hardware::core},
    {"PU", Hardware::thread},
}};
constexpr const Level& node_level = levels.front();

struct Place {
  bool exists = false;       // whether the node has such hardware at all
  std::optional<int> piece;  // the lowest processor of the one piece that this process is confined to
};

Place place_at(const Process& process, const Level& level) {
  if (!level.within_node) return {true, 0};
  // A simulated node has no parts, and the host's say nothing about it.
  if (process.device->traits().simulated) return {};
  const std::vector<Core> cores = allowed_cores();
  const std::vector<int> sharing = processors_sharing(*level.within_node, cores.front().front());
  if (sharing.empty()) return {};
  const auto is_inside = [&](const Core& core) { return std::ranges::includes(sharing, core); };
  return {true, std::ranges::all_of(cores, is_inside) ? std::optional(sharing.front()) : std::nullopt};
}

// A hash that is not negative, and so never MPI_UNDEFINED.
std::int64_t color_named(std::string_view name) {
  return static_cast<std::int64_t>(Context::named(0).derive(name).bits() >> 1);
}

std::int64_t color_at(const Process& process, const Level& level) {
  const std::optional<int> piece = place_at(process, level).piece;
  return piece ? color_named(text(node_identity(process), '/', level.name, '/', *piece)) : MPI_UNDEFINED;
}

std::int64_t hardware_color(const Process& process, std::string_view name) {
  if (name == "mpi_shared_memory") return color_at(process, node_level);
  if (name.starts_with(provider)) name.remove_prefix(provider.size());
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  for (const Level& level : levels) {
    if (std::ranges::equal(name, level.name, {}, lower, lower)) return color_at(process, level);
  }
  return MPI_UNDEFINED;
}

std::int64_t process_set_color(Process& process, std::string_view name) {
  if (name == "mpi://WORLD") return color_named(text(name, process.self().job));
  return name == "mpi://SELF" ? color_named(text(name, number_of(process.self()))) : MPI_UNDEFINED;
}

std::int64_t color_for(Process& process, int type, const Info* info) {
  if (type == MPI_COMM_TYPE_SHARED) return color_at(process, node_level);
  if (type == MPI_COMM_TYPE_HW_UNGUIDED) return 0;
  if (type == MPI_UNDEFINED || info == nullptr) return MPI_UNDEFINED;
  if (const auto hardware = info->find(resource_key)) return hardware_color(process, *hardware);
  const auto process_set = info->find("mpi_pset_name");
  return process_set && type == MPI_COMM_TYPE_RESOURCE_GUIDED ? process_set_color(process, *process_set)
                                                              : MPI_UNDEFINED;
}

// Splits at the largest kind of hardware that not all members share. Those not confined at a level count as sharing
// it with each other, so that all members leave the loop together.
Ref<Comm> split_unguided(Comm& comm, Info* info) {
  for (const Level& level : levels) {
    const std::int64_t color = color_at(comm.process, level);
    Ref<Comm> part = comm_split(comm, color == MPI_UNDEFINED ? 0 : color, 0);
    if (part && part->size() == comm.size() && part->peers->size() == comm.peers->size()) continue;
    if (color == MPI_UNDEFINED) return {};
    if (info != nullptr) info->set(resource_key, text(provider, level.name));
    return part;
  }
  return {};
}

}  // namespace

Ref<Comm> comm_split_type(Comm& comm, int type, int key, Info* info) {
  Ref<Comm> part = comm_split(comm, color_for(comm.process, type, info), key);
  if (part && type == MPI_COMM_TYPE_HW_UNGUIDED) part = split_unguided(*part, info);
  return info != nullptr ? with_hints(part, *info) : part;
}

Ref<Info> get_hw_resource_info(Process& process) {
  Ref<Info> info = info_create();
  for (const Level& level : levels) {
    const Place place = place_at(process, level);
    if (place.exists) info->set(text(provider, level.name), place.piece ? "true" : "false");
  }
  return info;
}

}  // namespace weft
