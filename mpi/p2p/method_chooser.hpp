// Picks how a long message crosses from one peer, by what each way has lately cost for messages of its size.
// No way is always best: the order changes with the distance between two cores, the size of their caches, and whether
// the sender is inside MPI to do its part.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace weft {

enum class Method : std::uint8_t {
  packets,  // the sender fills packets while the receiver empties them
  split,    // the sender puts one half while the receiver gets the other
  get,      // the receiver fetches it all
};

class MethodChooser {
 public:
  Method choose(std::size_t bytes);
  // `own_seconds` is the part of the time that the receiver spent fetching.
  void record(Method method, std::size_t bytes, double seconds, double own_seconds);

 private:
  // The first of a row of messages finds the caches cold, so a trial takes a few and the best one counts.
  static constexpr std::size_t trial_length = 3;

  struct Experience {
    double cost() const;

    std::array<float, trial_length> costs{};  // seconds a byte, of the latest messages
    std::uint64_t recorded = 0;
    std::uint64_t last_chosen = 0;
    double rest = 0;  // messages between its trials
  };

  struct SizeClass {
    std::array<Experience, 3> methods;
    std::uint64_t messages = 0;
    std::size_t on_trial = 0;
    std::size_t trial_left = 0;
  };

  SizeClass& size_class(std::size_t bytes);

  std::array<SizeClass, 12> classes_;
};

}  // namespace weft
