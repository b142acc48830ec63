#include "sim/links.hpp"

#include <algorithm>

#include "platform/text.hpp"

namespace weft::sim {

Links::Links(const Model& model, SharedArrays& arrays)
    : model_(model), fabric_(model), links_(arrays.take<Link>(fabric_.links())) {}

// Switches cut through: a packet's head moves on as soon as it has the link, and it arrives with its tail. The
// switches' delays are all added at the end, so one call crosses every link up to the first that is busy.
Links::Progress Links::cross(Transit& transit, int from, int to, Time now) {
  const Time wire_time = model_.path(from, to).wire_time(transit.bytes);
  for (;;) {
    const Fabric::Hop hop = fabric_.hop(from, to, transit.place++);
    Link& link = links_[hop.link];
    const Time start = std::max(now, link.free_at);
    link.free_at = transit.tail = start + wire_time;
    link.busy += wire_time;
    transit.delay += hop.delay;
    if (hop.last) return {.time = transit.tail + transit.delay, .arrived = true};
    if (start > now) return {.time = start};
  }
}

std::optional<Links::Load> Links::busiest() const {
  const auto link = std::ranges::max_element(links_, {}, &Link::busy);
  if (link->busy == Time(0)) return std::nullopt;
  return Load{.link = text("link ", link - links_.begin()), .busy = link->busy};
}

}  // namespace weft::sim
