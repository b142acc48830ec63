// MPI's matching rule: of all entries that match, the one that came first.
//
// Most matches are at the front of their queue and are found by looking there. Only when that fails are the entries
// put in a hash table, each once, so a match costs O(1) however deep the queue is.
#pragma once

#include <mpi.h>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "mpi/core/list.hpp"
#include "platform/compiler.hpp"

namespace weft {

// In a receive's pattern, `source` and `tag` may be wildcards.
struct Envelope {
  std::uint64_t context;
  int source;
  int tag;

  bool operator==(const Envelope&) const = default;
  bool has_wildcard() const { return source == MPI_ANY_SOURCE || tag == MPI_ANY_TAG; }
  bool accepts(const Envelope& message) const {
    return context == message.context && (source == message.source || source == MPI_ANY_SOURCE) &&
           (tag == message.tag || tag == MPI_ANY_TAG);
  }
};

// The base of whatever waits in a MatchQueue.
template <class T>
struct Matchable {
  explicit Matchable(const Envelope& its_envelope) : envelope(its_envelope) {}

  Envelope envelope;
  std::uint64_t sequence = 0;  // 0 until it is in the hash table
  ListLinks<T> in_order;
  ListLinks<T> in_bucket;
};

template <class T>
class MatchQueue {
 public:
  bool empty() const { return order_.empty(); }

  WEFT_INLINE void push(T& entry) {
    order_.push_back(entry);
    if (first_unindexed_ == nullptr) first_unindexed_ = &entry;
  }

  WEFT_INLINE void remove(T& entry) {
    if (entry.sequence != 0) {
      unindex(entry);
    } else if (first_unindexed_ == &entry) {
      first_unindexed_ = Order::after(entry);
    }
    order_.remove(entry);
  }

  // For a queue of receives.
  WEFT_INLINE T* first_accepting(const Envelope& message) {
    T* entry = order_.front();
    for (int looked = 0; entry != nullptr; entry = Order::after(*entry)) {
      if (entry->envelope.accepts(message)) return entry;
      if (++looked == short_scan) return look_up_receive(message);
    }
    return nullptr;
  }

  // For a queue of messages.
  WEFT_INLINE T* first_accepted_by(const Envelope& pattern) {
    T* entry = order_.front();
    for (int looked = 0; entry != nullptr; entry = Order::after(*entry)) {
      if (pattern.accepts(entry->envelope)) return entry;
      if (++looked == short_scan && !pattern.has_wildcard()) return look_up(pattern);
    }
    return nullptr;
  }

  template <class Predicate>
  T* first_that(Predicate predicate) const {
    T* entry = order_.front();
    while (entry != nullptr && !predicate(*entry)) entry = Order::after(*entry);
    return entry;
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (T* entry = order_.front(); entry != nullptr; entry = Order::after(*entry)) visit(*entry);
  }

 private:
  using Order = List<T, &Matchable<T>::in_order>;
  using Bucket = List<T, &Matchable<T>::in_bucket>;

  static constexpr int short_scan = 4;

  Bucket& bucket(const Envelope& key) {
    const std::uint64_t both = std::uint64_t{static_cast<std::uint32_t>(key.source)} << 24 ^ key.tag;
    return buckets_[(key.context + both) * 0x9e3779b97f4a7c15 >> shift_];
  }

  WEFT_NOINLINE T* look_up(const Envelope& key) {
    if (first_unindexed_ != nullptr) index_the_rest();
    T* entry = bucket(key).front();
    while (entry != nullptr && entry->envelope != key) entry = Bucket::after(*entry);
    return entry;
  }

  // A message can match four patterns, and the earliest of the four receives wins.
  WEFT_NOINLINE T* look_up_receive(const Envelope& message) {
    T* first = look_up(message);
    if (wildcards_ == 0) return first;
    const auto [context, source, tag] = message;
    for (const Envelope& key : {Envelope{context, MPI_ANY_SOURCE, tag}, Envelope{context, source, MPI_ANY_TAG},
                                Envelope{context, MPI_ANY_SOURCE, MPI_ANY_TAG}}) {
      T* entry = look_up(key);
      if (entry != nullptr && (first == nullptr || entry->sequence < first->sequence)) first = entry;
    }
    return first;
  }

  void index_the_rest() {
    for (; first_unindexed_ != nullptr; first_unindexed_ = Order::after(*first_unindexed_)) {
      if (2 * ++indexed_ > buckets_.size()) grow();
      first_unindexed_->sequence = ++last_sequence_;
      if (first_unindexed_->envelope.has_wildcard()) ++wildcards_;
      bucket(first_unindexed_->envelope).push_back(*first_unindexed_);
    }
  }

  void grow() {
    buckets_.assign(buckets_.empty() ? 32 : 2 * buckets_.size(), Bucket{});
    shift_ = 64 - std::countr_zero(buckets_.size());
    for (T* entry = order_.front(); entry != first_unindexed_; entry = Order::after(*entry)) {
      bucket(entry->envelope).push_back(*entry);
    }
  }

  void unindex(T& entry) {
    bucket(entry.envelope).remove(entry);
    entry.sequence = 0;
    --indexed_;
    if (entry.envelope.has_wildcard()) --wildcards_;
  }

  Order order_;
  T* first_unindexed_ = nullptr;
  std::vector<Bucket> buckets_;
  int shift_ = 0;
  std::size_t indexed_ = 0;
  std::size_t wildcards_ = 0;
  std::uint64_t last_sequence_ = 0;
};

}  // namespace weft
