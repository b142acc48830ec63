#include "mpi/check/signature.hpp"

#include <algorithm>

#include "mpi/check/mistake.hpp"
#include "platform/text.hpp"

namespace weft::check {
namespace {

// A sequence as the digits of a number, so that joining two costs a multiplication and repeating one a logarithm.
struct Digits {
  Digits then(const Digits& next) const {
    return {value * next.scale + next.value, scale * next.scale, is_untyped || next.is_untyped};
  }

  Digits times(std::size_t count) const {
    Digits all;
    for (Digits some = *this; count > 0; count /= 2, some = some.then(some)) {
      if (count % 2 != 0) all = all.then(some);
    }
    return all;
  }

  std::uint64_t value = 0;
  std::uint64_t scale = 1;
  bool is_untyped = false;
};

constexpr std::uint64_t radix = 0x9e3779b97f4a7c15;
constexpr Digits broken_element{~std::uint64_t{0}, radix};

Digits digit_of(const Element& element) {
  const bool is_untyped =
      element.family == Family::byte || (element.family == Family::none && element.format == Format::uint8);
  const Family family = is_integer(element.family) ? Family::c_integer : element.family;
  return {static_cast<std::uint64_t>(element.format) << 8 | static_cast<std::uint64_t>(family), radix, is_untyped};
}

Digits digits_of(const Datatype& type, std::size_t bytes);

Digits digits_within_item(const Datatype& type, std::size_t bytes) {
  if (type.members.empty()) return bytes == type.size ? digit_of(type.element) : broken_element;
  Digits digits;
  for (const Datatype::Member& member : type.members) {
    const std::size_t taken = std::min(bytes, member.count * member.type->size);
    digits = digits.then(digits_of(*member.type, taken));
    bytes -= taken;
  }
  return digits;
}

Digits digits_of(const Datatype& type, std::size_t bytes) {
  if (bytes == 0) return {};
  if (type.common_element) return digits_of(*type.common_element, bytes);
  const Digits items = bytes < type.size ? Digits() : digits_within_item(type, type.size).times(bytes / type.size);
  return bytes % type.size == 0 ? items : items.then(digits_within_item(type, bytes % type.size));
}

std::string describe_items(const Datatype& type, std::size_t count, int depth) {
  constexpr std::size_t most_members = 4;
  if (type.is_predefined || type.members.empty()) return text(count, ' ', type.label());
  if (type.members.size() == 1) return describe_items(*type.members[0].type, count * type.members[0].count, depth);
  std::string members;
  for (std::size_t index = 0; index < type.members.size(); ++index) {
    if (index > 0) members += ", ";
    if (index == most_members || depth == 0) return text(count, " of {", members, "...}");
    members += describe_items(*type.members[index].type, type.members[index].count, depth - 1);
  }
  return text(count, " of {", members, '}');
}

}  // namespace

Signature signature_of(const Datatype* type, std::size_t bytes) {
  if (type == nullptr) return {bytes, 0, true};
  const Digits digits = digits_of(*type, bytes);
  return {bytes, digits.value, digits.is_untyped};
}

bool can_take(const Buffer& room, const Signature& message) {
  return message.bytes <= room.bytes() && signature_of(room.type(), message.bytes).matches(message);
}

std::string describe(const Buffer& data) {
  return data.bytes() == 0 ? "nothing" : describe_items(*data.type(), data.count(), 1);
}

void put_signature(std::string& note, const Signature& signature) {
  put_number(note, signature.bytes);
  put_number(note, signature.hash);
  put_number(note, signature.is_untyped ? 1 : 0);
}

Signature take_signature(std::string_view& note) {
  Signature signature;
  signature.bytes = take_number(note);
  signature.hash = take_number(note);
  signature.is_untyped = take_number(note) != 0;
  return signature;
}

}  // namespace weft::check
