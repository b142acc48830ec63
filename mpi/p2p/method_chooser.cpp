#include "mpi/p2p/method_chooser.hpp"

#include <algorithm>
#include <bit>
#include <limits>

namespace weft {
namespace {

// Trials of a slower method may take about this share of the time.
constexpr double trial_share = 0.005;
constexpr double first_rest = 16;
constexpr double least_long_rest = 128;
// Packets leave all the data in the receiver's cache, which saves time that is not seen here.
constexpr double packets_discount = 0.85;
constexpr std::size_t larger_than_caches = std::size_t{4} << 20;

}  // namespace

double MethodChooser::Experience::cost() const {
  if (recorded == 0) return std::numeric_limits<double>::infinity();
  const std::size_t known = std::min<std::uint64_t>(recorded, costs.size());
  return *std::min_element(costs.begin(), costs.begin() + known);
}

MethodChooser::SizeClass& MethodChooser::size_class(std::size_t bytes) {
  return classes_[std::min<std::size_t>(std::bit_width(bytes >> 17), classes_.size() - 1)];
}

Method MethodChooser::choose(std::size_t bytes) {
  SizeClass& size = size_class(bytes);
  ++size.messages;
  const auto best = std::ranges::min_element(size.methods, {}, &Experience::cost);
  best->rest = 0;
  // What a get costs shows in the receiver's half of a split, so it needs no trial.
  for (std::size_t method = 0; size.trial_left == 0 && method < static_cast<std::size_t>(Method::get); ++method) {
    Experience& other = size.methods[method];
    const auto rested = static_cast<double>(size.messages - other.last_chosen);
    if (other.last_chosen != 0 && rested <= std::max(other.rest, first_rest)) continue;
    // One slow spell must not rule a method out for long, so its rest grows only as trials confirm the loss.
    const double loss = other.recorded > 0 && best->cost() > 0 ? other.cost() / best->cost() - 1 : 0;
    other.rest = other.last_chosen == 0 ? 0 : std::min(4 * rested, least_long_rest + trial_length * loss / trial_share);
    size.on_trial = method;
    size.trial_left = bytes < larger_than_caches ? trial_length : trial_length - 1;
  }
  std::size_t chosen = best - size.methods.begin();
  if (size.trial_left > 0) {
    --size.trial_left;
    chosen = size.on_trial;
  }
  size.methods[chosen].last_chosen = size.messages;
  return static_cast<Method>(chosen);
}

void MethodChooser::record(Method method, std::size_t bytes, double seconds, double own_seconds) {
  if (method == Method::split) record(Method::get, bytes, 2 * own_seconds, 2 * own_seconds);
  if (method == Method::packets) seconds *= packets_discount;
  Experience& experience = size_class(bytes).methods[static_cast<std::size_t>(method)];
  experience.costs[experience.recorded++ % trial_length] = static_cast<float>(seconds / static_cast<double>(bytes));
}

}  // namespace weft
