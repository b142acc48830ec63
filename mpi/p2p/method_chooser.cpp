#include "mpi/p2p/method_chooser.hpp"

#include <algorithm>
#include <bit>

namespace weft {
namespace {

// Trials of a slower method may take about this share of the time.
constexpr double trial_share = 0.005;
constexpr double least_rest = 128;

}  // namespace

double MethodChooser::Experience::cost() const {
  const std::size_t known = std::clamp<std::uint64_t>(recorded, 1, costs.size());
  return *std::min_element(costs.begin(), costs.begin() + known);
}

MethodChooser::SizeClass& MethodChooser::size_class(std::size_t bytes) {
  return classes_[std::min<std::size_t>(std::bit_width(bytes >> 17), classes_.size() - 1)];
}

Method MethodChooser::choose(std::size_t bytes) {
  SizeClass& size = size_class(bytes);
  ++size.messages;
  const auto best = std::ranges::min_element(size.methods, {}, &Experience::cost);
  for (std::size_t method = 0; size.trial_left == 0 && method < size.methods.size(); ++method) {
    const Experience& other = size.methods[method];
    const double loss = best->cost() > 0 ? other.cost() / best->cost() - 1 : 0;
    const auto rested = static_cast<double>(size.messages - other.last_chosen);
    if (other.last_chosen == 0 || rested > least_rest + trial_length * loss / trial_share) {
      size.on_trial = method;
      size.trial_left = trial_length;
    }
  }
  std::size_t chosen = best - size.methods.begin();
  if (size.trial_left > 0) {
    --size.trial_left;
    chosen = size.on_trial;
  }
  size.methods[chosen].last_chosen = size.messages;
  return static_cast<Method>(chosen);
}

void MethodChooser::record(Method method, std::size_t bytes, double seconds) {
  Experience& experience = size_class(bytes).methods[static_cast<std::size_t>(method)];
  experience.costs[experience.recorded++ % trial_length] = static_cast<float>(seconds / static_cast<double>(bytes));
}

}  // namespace weft
