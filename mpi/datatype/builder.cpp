#include "mpi/datatype/builder.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <utility>

#include "mpi/core/error.hpp"

namespace weft {
namespace {

constexpr std::int64_t largest = std::numeric_limits<std::int64_t>::max();

// Packing and freeing recurse, and a thread's stack may be as small as 1 MiB.
constexpr int deepest = 2048;

[[noreturn]] void fail_too_large() {
  fail(MPI_ERR_VALUE_TOO_LARGE, "the size or a bound of the datatype would be beyond ", largest, " bytes");
}

void add_product(std::size_t& total, std::int64_t count, std::size_t each) {
  total = checked_sum(static_cast<std::int64_t>(total), checked_product(count, static_cast<std::int64_t>(each)));
}

// Whether one loop can compute on both, and convert both.
bool are_alike(const Datatype* a, const Datatype* b) {
  return a != nullptr && b != nullptr && a->element == b->element && a->external_size == b->external_size;
}

}  // namespace

std::int64_t checked_sum(std::int64_t a, std::int64_t b) {
  if (b > 0 ? a > largest - b : a < -largest - b) fail_too_large();
  if (a + b < -largest) fail_too_large();
  return a + b;
}

std::int64_t checked_product(std::int64_t a, std::int64_t b) {
  if (std::in_range<int>(a) && std::in_range<int>(b)) return a * b;
  if (a == 0 || b == 0) return 0;
  if (a < -largest || b < -largest || std::abs(a) > largest / std::abs(b)) fail_too_large();
  return a * b;
}

void TypeBuilder::add_to_signature(Datatype& type, std::int64_t items) {
  add_product(made_->size, items, type.size);
  add_product(made_->elements, items, type.elements);
  add_product(made_->external_size, items, type.external_size);
  made_->alignment = std::max(made_->alignment, type.alignment);
  std::vector<Datatype::Member>& members = made_->members;
  if (members.empty()) made_->common_element = type.element_type();
  if (!are_alike(made_->common_element.get(), type.element_type())) made_->common_element = {};
  if (members.empty() || members.back().type.get() != &type) members.push_back({0, &type});
  members.back().count += items;
}

TypeBuilder& TypeBuilder::add(Datatype& type, std::int64_t length, std::int64_t offset, std::int64_t blocks,
                              std::int64_t stride) {
  if (type.depth >= deepest) fail(MPI_ERR_TYPE, "datatypes can be nested only ", deepest, " deep");
  made_->depth = std::max(made_->depth, type.depth + 1);
  if (length == 0 || blocks == 0) return *this;

  // Extents and strides may be negative, so the lowest item is not always the first.
  Bounds origins{offset, offset};
  for (const std::int64_t reach : {checked_product(length - 1, type.extent), checked_product(blocks - 1, stride)}) {
    std::int64_t& side = reach < 0 ? origins.lower : origins.upper;
    side = checked_sum(side, reach);
  }
  const auto widen = [&](std::optional<Bounds>& bounds, std::int64_t lb, std::int64_t extent) {
    const Bounds added{checked_sum(origins.lower, lb), checked_sum(origins.upper, lb + extent)};
    bounds = bounds ? Bounds{std::min(bounds->lower, added.lower), std::max(bounds->upper, added.upper)} : added;
  };
  if (type.has_fixed_bounds) widen(fixed_, type.lb, type.extent);
  if (type.size == 0) return *this;
  if (!type.has_fixed_bounds) widen(natural_, type.lb, type.extent);
  widen(data_, type.true_lb, type.true_extent);

  add_to_signature(type, checked_product(length, blocks));
  parts_.push_back(shifted(repeated(repeated(type.layout, length, type.extent), blocks, stride), offset));
  return *this;
}

TypeBuilder& TypeBuilder::resize(std::int64_t lb, std::int64_t extent) {
  fixed_ = Bounds{checked_sum(lb, 0), checked_sum(lb, extent)};
  return *this;
}

Ref<Datatype> TypeBuilder::finish() {
  Datatype& type = *made_;
  const Bounds data = data_.value_or(Bounds{});
  type.true_lb = data.lower;
  type.true_extent = checked_sum(data.upper, -data.lower);
  const Bounds bounds = fixed_.value_or(natural_.value_or(Bounds{}));
  type.lb = bounds.lower;
  type.extent = checked_sum(bounds.upper, -bounds.lower);
  type.has_fixed_bounds = fixed_.has_value();
  if (!type.has_fixed_bounds) {
    // Padded as a C compiler pads a struct.
    type.extent = checked_sum(type.extent, -type.extent & static_cast<std::int64_t>(type.alignment - 1));
    checked_sum(type.lb, type.extent);
  }
  type.layout = joined(std::move(parts_));
  return std::move(made_);
}

}  // namespace weft
