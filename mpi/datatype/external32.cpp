#include "mpi/datatype/external32.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

namespace weft {
namespace {

constexpr bool is_big_endian = std::endian::native == std::endian::big;

// From the machine's byte order to big-endian, or back.
void reorder(std::byte* to, const std::byte* from, std::size_t bytes) {
  for (std::size_t index = 0; index < bytes; ++index) to[index] = from[is_big_endian ? index : bytes - 1 - index];
}

template <std::size_t Bytes>
void reorder_all(std::byte* __restrict to, const std::byte* __restrict from, std::size_t count) {
  for (std::size_t at = 0; at < count * Bytes; at += Bytes) reorder(to + at, from + at, Bytes);
}

// The halves of an IEEE binary128: a sign, 15 bits of exponent and 48 of fraction, then 64 more of fraction.
constexpr int high_fraction_bits = 48;
constexpr std::uint64_t implied_one = std::uint64_t{1} << high_fraction_bits;
constexpr int exponent_bias = 16383;
constexpr int special_exponent = 0x7fff;

// By arithmetic, which serves whatever format `long double` has.
void write_binary128(std::byte* to, const std::byte* from) {
  long double value = 0;
  std::memcpy(&value, from, sizeof value);
  std::array<std::uint64_t, 2> halves{};
  if (!std::isfinite(value)) {
    halves[0] = special_exponent * implied_one + (std::isnan(value) ? implied_one / 2 : 0);
  } else if (value != 0) {
    const int exponent = std::max(std::ilogb(value), 1 - exponent_bias);
    long double high = 0;
    const long double low = std::modf(std::ldexp(std::fabs(value), high_fraction_bits - exponent), &high);
    // The leading one, which a subnormal number lacks, carries into the exponent.
    halves[0] = (exponent + exponent_bias - 1) * implied_one + static_cast<std::uint64_t>(high);
    halves[1] = static_cast<std::uint64_t>(std::ldexp(low, 64));
  }
  if (std::signbit(value)) halves[0] |= std::uint64_t{1} << 63;
  reorder_all<8>(to, reinterpret_cast<const std::byte*>(halves.data()), 2);
}

void read_binary128(std::byte* to, const std::byte* from) {
  using Limits = std::numeric_limits<long double>;
  std::array<std::uint64_t, 2> halves{};
  reorder_all<8>(reinterpret_cast<std::byte*>(halves.data()), from, 2);
  const int exponent = static_cast<int>(halves[0] >> high_fraction_bits) & special_exponent;
  const std::uint64_t high = halves[0] % implied_one;
  long double value = (high | halves[1]) == 0 ? Limits::infinity() : Limits::quiet_NaN();
  if (exponent != special_exponent) {
    const long double digits = static_cast<long double>(exponent == 0 ? high : high + implied_one) +
                               std::ldexp(static_cast<long double>(halves[1]), -64);
    value = std::ldexp(digits, std::max(exponent, 1) - exponent_bias - high_fraction_bits);
  }
  if (halves[0] >> 63 != 0) value = -value;
  // The x87 format fills only ten of its bytes.
  std::memset(to, 0, sizeof value);
  std::memcpy(to, &value, Limits::digits == 64 ? 10 : sizeof value);
}

// One number or truth value, of which a complex element has two.
struct Scalar {
  explicit Scalar(const Datatype& basic)
      : element(basic.element),
        per_element(element.family == Family::complex ? 2 : 1),
        size(basic.size / per_element),
        external_size(basic.external_size / per_element) {}

  bool needs_only_reordering() const {
    return size == external_size && element.family != Family::logical && element.format != Format::long_double;
  }

  Element element;
  std::size_t per_element;
  std::size_t size;
  std::size_t external_size;
};

using BigEndian = std::array<std::byte, 16>;

// Any byte that is set makes a truth value true.
void normalize_truth(BigEndian& value) {
  const bool is_true = value != BigEndian{};
  value = {};
  value.back() = static_cast<std::byte>(is_true);
}

void write_scalar(const Scalar& scalar, std::byte* to, const std::byte* from) {
  if (scalar.element.format == Format::long_double) return write_binary128(to, from);
  BigEndian value{};
  reorder(&value[value.size() - scalar.size], from, scalar.size);
  if (scalar.element.family == Family::logical) normalize_truth(value);
  std::memcpy(to, &value[value.size() - scalar.external_size], scalar.external_size);
}

void read_scalar(const Scalar& scalar, std::byte* to, const std::byte* from) {
  if (scalar.element.format == Format::long_double) return read_binary128(to, from);
  BigEndian value{};
  if (is_signed_integer(scalar.element.format) && *from >= std::byte{0x80}) value.fill(std::byte{0xff});
  std::memcpy(&value[value.size() - scalar.external_size], from, scalar.external_size);
  if (scalar.element.family == Family::logical) normalize_truth(value);
  reorder(to, &value[value.size() - scalar.size], scalar.size);
}

void reorder_all(std::byte* to, const std::byte* from, std::size_t count, std::size_t bytes) {
  switch (bytes) {
    case 1: return reorder_all<1>(to, from, count);
    case 2: return reorder_all<2>(to, from, count);
    case 4: return reorder_all<4>(to, from, count);
    case 8: return reorder_all<8>(to, from, count);
    default: return reorder_all<16>(to, from, count);
  }
}

using Stage = std::array<std::byte, 4096>;

// Calls `visit(scalar, count)` along the signature of `count` items, for no more at a time than a Stage holds.
template <class Visit>
void for_each_batch(const Datatype& type, std::size_t count, const Visit& visit) {
  if (type.size == 0) return;
  if (type.members.empty()) {
    const Scalar scalar(type);
    const std::size_t most = sizeof(Stage) / scalar.size;
    for (std::size_t left = count * scalar.per_element; left > 0; left -= std::min(left, most)) {
      visit(scalar, std::min(left, most));
    }
  } else if (type.members.size() == 1) {
    for_each_batch(*type.members[0].type, count * type.members[0].count, visit);
  } else {
    for (std::size_t item = 0; item < count; ++item) {
      for (const Datatype::Member& member : type.members) for_each_batch(*member.type, member.count, visit);
    }
  }
}

}  // namespace

void to_external32(const Buffer& items, const Buffer& external) {
  std::vector<std::byte> on_host(external.gpu() != nullptr ? external.bytes() : 0);
  std::byte* to = on_host.empty() ? external.start() : on_host.data();
  Stage native;
  std::size_t done = 0;
  for_each_batch(*items.type(), items.count(), [&](const Scalar& scalar, std::size_t count) {
    items.pack(done, native.data(), count * scalar.size);
    if (scalar.needs_only_reordering()) {
      reorder_all(to, native.data(), count, scalar.size);
    } else {
      for (std::size_t index = 0; index < count; ++index) {
        write_scalar(scalar, to + index * scalar.external_size, &native[index * scalar.size]);
      }
    }
    done += count * scalar.size;
    to += count * scalar.external_size;
  });
  if (!on_host.empty()) external.unpack(0, on_host.data(), on_host.size());
}

void from_external32(const Buffer& external, const Buffer& items) {
  std::vector<std::byte> on_host(external.gpu() != nullptr ? external.bytes() : 0);
  if (!on_host.empty()) external.pack(0, on_host.data(), on_host.size());
  const std::byte* from = on_host.empty() ? external.start() : on_host.data();
  Stage native;
  std::size_t done = 0;
  for_each_batch(*items.type(), items.count(), [&](const Scalar& scalar, std::size_t count) {
    if (scalar.needs_only_reordering()) {
      reorder_all(native.data(), from, count, scalar.size);
    } else {
      for (std::size_t index = 0; index < count; ++index) {
        read_scalar(scalar, &native[index * scalar.size], from + index * scalar.external_size);
      }
    }
    items.unpack(done, native.data(), count * scalar.size);
    done += count * scalar.size;
    from += count * scalar.external_size;
  });
}

}  // namespace weft
