#include "mpi/comm/dims.hpp"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <vector>

#include "mpi/core/error.hpp"

namespace weft {
namespace {

// With repeats, smallest first.
std::vector<int> prime_factors(int number) {
  std::vector<int> primes;
  for (int prime = 2; prime <= number / prime; prime += prime == 2 ? 1 : 2) {
    for (; number % prime == 0; number /= prime) primes.push_back(prime);
  }
  if (number > 1) primes.push_back(number);
  return primes;
}

// Of the product of `primes`, largest first.
std::vector<int> divisors_of(const std::vector<int>& primes) {
  std::vector<int> divisors{1};
  for (const int prime : primes) {
    for (std::size_t index = divisors.size(); index-- > 0;) divisors.push_back(divisors[index] * prime);
    std::ranges::sort(divisors, std::greater());
    divisors.erase(std::unique(divisors.begin(), divisors.end()), divisors.end());
  }
  return divisors;
}

// Stops growing once it is beyond every int.
std::int64_t power(std::int64_t base, std::size_t exponent) {
  std::int64_t result = 1;
  for (; exponent > 0 && result <= std::numeric_limits<int>::max(); --exponent) result *= base;
  return result;
}

// Branch and bound over the factorisations, each written smallest factor first. Larger factors are tried first, so of
// two with the same spread the better is found first.
class Balancer {
 public:
  Balancer(int product, std::size_t count) {
    const std::vector<int> primes = prime_factors(product);
    largest_prime_ = primes.empty() ? 1 : primes.back();
    divisors_ = divisors_of(primes);
    // Further factors could only be ones.
    trial_.resize(std::min(count, primes.size() + 1));
    extend(0, product);
  }

  // Smallest first. Some leading ones may be left out.
  const std::vector<int>& best() const { return best_; }

 private:
  void extend(std::size_t place, int rest) {
    const std::size_t left = trial_.size() - place;
    if (left == 1) {
      trial_[place] = rest;
      spread_ = rest - trial_.front();
      best_ = trial_;
      return;
    }
    const int least = place == 0 ? 1 : trial_[place - 1];
    auto factor = std::ranges::partition_point(divisors_, [&](int divisor) { return power(divisor, left) > rest; });
    for (; factor != divisors_.end() && *factor >= least; ++factor) {
      if (rest % *factor != 0) continue;
      trial_[place] = *factor;
      const std::int64_t limit = trial_.front() + spread_ - 1;  // on the largest factor, if this is to be better
      if (limit < largest_prime_ || power(limit, left - 1) < rest / *factor) return;
      extend(place + 1, rest / *factor);
    }
  }

  int largest_prime_;
  std::vector<int> divisors_;
  std::vector<int> trial_;
  std::vector<int> best_;
  std::int64_t spread_ = std::numeric_limits<int>::max();
};

}  // namespace

void dims_create(int nodes, std::span<int> sizes) {
  if (nodes < 1) fail(MPI_ERR_ARG, "nnodes is ", nodes, ", but it must be 1 or more");
  int rest = nodes;
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
    if (sizes[axis] < 0) fail(MPI_ERR_DIMS, "dims[", axis, "] is ", sizes[axis], ", but it must be 0 or more");
    if (sizes[axis] == 0) continue;
    if (rest % sizes[axis] != 0) {
      fail(MPI_ERR_DIMS, "nnodes is ", nodes, ", which is not a multiple of the sizes given up to dims[", axis,
           "] = ", sizes[axis], "; set those that are to be chosen to 0");
    }
    rest /= sizes[axis];
  }
  const auto open = static_cast<std::size_t>(std::ranges::count(sizes, 0));
  if (open == 0) {
    if (rest == 1) return;
    fail(MPI_ERR_DIMS, "nnodes is ", nodes, ", but dims has no 0 to fill in and its product is ", nodes / rest);
  }
  const Balancer balancer(rest, open);
  auto factor = balancer.best().rbegin();
  for (int& size : sizes) {
    if (size == 0) size = factor != balancer.best().rend() ? *factor++ : 1;
  }
}

}  // namespace weft
