#include "sim/world.hpp"

#include <array>
#include <stdexcept>

#include "sim/event_log.hpp"

namespace weft::sim {
namespace {

// The layout is no promise between releases, so the ranks check whose it is.
using Version = std::array<char, 32>;
constexpr Version this_version{WEFT_VERSION};

struct Notice {
  Version version;
  Model model;
};

const Model& share_model(SharedArrays& arrays, const Model* given) {
  auto& notice = arrays.take_one<Notice>();
  if (given != nullptr) notice = {this_version, *given};
  if (notice.version != this_version) {
    throw std::runtime_error("this program uses Weft MPI " WEFT_VERSION ", and needs that version's mpiexec for --net");
  }
  return notice.model;
}

}  // namespace

World::World(const SharedSpace& space, const Model* given, bool is_alone)
    : arrays_(space, is_alone),
      model(share_model(arrays_, given)),
      lobby(arrays_.take_one<Lobby>()),
      seats(arrays_.take<Seat>(model.ranks)),
      engine(model, arrays_) {
  if (lobby.event_log.front() == '\0') return;
  log_ = std::make_unique<EventLog>(lobby.event_log.data());
  engine.log_to(*log_);
}

World::~World() = default;

}  // namespace weft::sim
