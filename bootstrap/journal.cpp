#include "bootstrap/journal.hpp"

#include <algorithm>
#include <functional>
#include <stdexcept>

#include "platform/round_up.hpp"
#include "platform/text.hpp"

namespace weft::journal {
namespace {

// Beyond the devices' pieces, and before the heap's.
constexpr std::uint64_t cover_offset = std::uint64_t{1} << 60;

constexpr std::size_t most_sites = 4096;
constexpr std::size_t most_tallies = std::size_t{1} << 21;
constexpr std::size_t sketch_spans_in_all = std::size_t{1} << 18;
constexpr int most_groups = 1024;
// So that ranks seldom meet at the counter, and yet many ranks leave little unused.
constexpr std::size_t events_at_a_time = 16;

// The layout is no promise between releases.
using Version = std::array<char, 32>;
constexpr Version this_version{WEFT_VERSION};

template <class T>
std::span<T> take(std::span<T> all, std::atomic<std::size_t>& taken, std::size_t count) {
  const std::size_t first = std::min(taken.fetch_add(count, std::memory_order_relaxed), all.size());
  return all.subspan(first, std::min(count, all.size() - first));
}

}  // namespace

struct Journal::Cover {
  Version version;
  int ranks;
  std::size_t most_events;
  std::chrono::steady_clock::time_point origin;
  std::atomic<std::size_t> events_taken;
  std::atomic<std::size_t> tallies_taken;
};

Journal::Journal(const SharedSpace& space)
    : cover_memory_(space.map(cover_offset, SharedSpace::alignment)),
      cover_(reinterpret_cast<Cover*>(cover_memory_.get())) {}

Journal::Journal(const SharedSpace& space, int rank_count, std::size_t most_events) : Journal(space) {
  cover_->version = this_version;
  cover_->ranks = rank_count;
  cover_->most_events = most_events;
  cover_->origin = std::chrono::steady_clock::now();
  lay_out(space);
}

std::optional<Journal> Journal::open(const SharedSpace& space) {
  Journal journal(space);
  if (journal.cover_->version == Version{}) return std::nullopt;
  if (journal.cover_->version != this_version) {
    throw std::runtime_error("this program uses Weft MPI " WEFT_VERSION
                             ", and needs that version's mpiexec for --report and --trace");
  }
  journal.lay_out(space);
  return journal;
}

void Journal::lay_out(const SharedSpace& space) {
  const auto ranks = static_cast<std::size_t>(cover_->ranks);
  origin_ = cover_->origin;
  ranks_per_group_ = (cover_->ranks + most_groups - 1) / most_groups;
  groups_ = (cover_->ranks + ranks_per_group_ - 1) / ranks_per_group_;
  const auto for_each_array = [&](auto action) {
    action(ranks_, ranks);
    action(sites_, most_sites);
    action(tallies_, std::min(ranks * most_sites, most_tallies));
    action(sketches_, ranks * std::clamp<std::size_t>(sketch_spans_in_all / ranks / 2 * 2, 8, 2048));
    action(traffic_, purposes * groups_ * groups_);
    action(events_, cover_->most_events);
  };
  std::size_t bytes = 0;
  for_each_array([&]<class T>(std::span<T>&, std::size_t count) { bytes += round_up(count * sizeof(T), cache_line); });
  memory_ = space.map(cover_offset + SharedSpace::alignment, bytes);
  std::byte* next = memory_.get();
  for_each_array([&]<class T>(std::span<T>& array, std::size_t count) {
    array = {reinterpret_cast<T*>(next), count};
    next += round_up(count * sizeof(T), cache_line);
  });
}

std::span<Event> Journal::take_events() const { return take(events_, cover_->events_taken, events_at_a_time); }

Tally* Journal::take_tally() const {
  const std::span<Tally> taken = take(tallies_, cover_->tallies_taken, 1);
  return taken.empty() ? nullptr : taken.data();
}

// Sites are handed out from the front, so that a program with few has low numbers and touches few pages.
std::uint32_t Journal::site_for(std::string_view call, std::string_view place) const {
  const std::uint64_t hash = std::hash<std::string>()(text(call, ' ', place)) | 1;
  for (std::uint32_t index = 1; index < sites_.size(); ++index) {
    Site& site = sites_[index];
    std::uint64_t found = site.hash.load(std::memory_order_relaxed);
    if (found == 0 && site.hash.compare_exchange_strong(found, hash)) {
      call.copy(site.call.data(), site.call.size());
      place.copy(site.place.data(), site.place.size());
      return index;
    }
    if (found == hash) return index;
  }
  return 0;
}

std::span<const Event> Journal::events() const {
  return events_.first(std::min(cover_->events_taken.load(), events_.size()));
}

std::span<const Tally> Journal::tallies() const {
  return tallies_.first(std::min(cover_->tallies_taken.load(), tallies_.size()));
}

std::span<Span> Journal::sketch(int rank) const {
  const std::size_t each = sketches_.size() / ranks_.size();
  return sketches_.subspan(rank * each, each);
}

}  // namespace weft::journal
