// The memory that operations in flight read or write. Nothing else may write it meanwhile, or read what is written.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "mpi/check/footprint.hpp"
#include "mpi/check/reporter.hpp"
#include "platform/address_sanitizer.hpp"

namespace weft::check {

enum class Use : std::uint8_t { read, write };

class Claim;

// Finds the claims whose bounds overlap a range. They are sorted by size class, so that a long one slows no search.
class ClaimIndex {
 public:
  using Entries = std::multimap<std::pair<int, std::uint64_t>, Claim*>;

  Entries::iterator add(Claim& claim);
  void remove(Entries::iterator entry) { entries_.erase(entry); }
  Claim* overlapping(const Footprint& footprint) const;

 private:
  Entries entries_;
};

struct Claims {
  ClaimIndex& of(Use use) { return use == Use::read ? reading : writing; }

  Reporter& reporter;
  const PoisonSearch poison_search = find_poison_search();
  ClaimIndex reading = {};
  ClaimIndex writing = {};
};

class Claim {
 public:
  static constexpr std::size_t all_bytes = ~std::size_t{0};

  // Reports memory that is not the program's.
  Claim(Claims& claims, Call call, Use use, std::vector<KeptBuffer> buffers);
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;
  ~Claim() { leave(); }

  const Footprint& footprint() const { return footprint_; }
  // For a write.
  void require_no_byte_twice() const;

  // A claim in flight that this one conflicts with, if there is one.
  Claim* rival() const;
  [[noreturn]] void report_overlap(const Claim& earlier) const;
  // A write to exactly the bytes of its rival passes, and shares them: on_written() then judges what it has stored.
  void require_no_rival();
  bool is_shared() const { return sharing_ != nullptr; }
  void on_written();

  // While it is entered, later claims find it.
  void enter();
  void leave();

  // From now on the contents must stay as they are, up to `bytes` of each buffer.
  void freeze(std::size_t bytes = all_bytes);
  bool has_changed() const { return frozen_bytes_ && digest(*frozen_bytes_) != digest_; }
  // For the call that completes the operation.
  void require_unchanged(Call completer) const;

  Side side() const;

  // Set if a write that stores the very same bytes again does no harm.
  bool may_be_repeated = false;

 private:
  // The first of the claims on one buffer to settle its contents, and what it left there.
  struct Sharing {
    std::optional<Side> first;
    std::string digest;
  };

  std::string digest(std::size_t bytes = all_bytes) const;

  Claims& claims_;
  const Call call_;
  const Use use_;
  const std::vector<KeptBuffer> buffers_;
  const Footprint footprint_;
  std::optional<ClaimIndex::Entries::iterator> entry_;
  std::optional<std::size_t> frozen_bytes_;
  std::string digest_;
  std::shared_ptr<Sharing> sharing_;
};

// Reports a buffer that the program wrote between `user`, which began an operation on it, and `finder`.
[[noreturn]] void report_change(const Reporter& reporter, const Side& user, const Side& finder);

// Only a program that was built with AddressSanitizer can fail this.
void require_owned(const Claims& claims, Call call, const Footprint& footprint, const std::string& deed);

}  // namespace weft::check
