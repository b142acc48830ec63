#include "bootstrap/testimony.hpp"

#include <charconv>
#include <stdexcept>
#include <type_traits>

#include "platform/text.hpp"

namespace weft {
namespace {

// One list of fields serves both directions.
template <class Fields, class Whole>
void each_field(Fields& fields, Whole& whole) {
  using Type = std::remove_const_t<Whole>;
  const auto take = [&](auto&... field) { (fields(field), ...); };
  if constexpr (std::is_same_v<Type, Testimony::Communicator>) {
    take(whole.context, whole.label, whole.collectives, whole.members);
  } else if constexpr (std::is_same_v<Type, Testimony::Message>) {
    take(whole.role, whole.context, whole.rank, whole.tag, whole.peer_job, whole.peer);
  } else {
    take(whole.state, whole.is_new, whole.packets_out, whole.job, whole.rank, whole.call, whole.place, whole.collective,
         whole.awaited, whole.unmatched, whole.communicators);
  }
}

template <class T>
concept Number = std::is_integral_v<T> || std::is_enum_v<T>;

// A zero byte ends each field. The texts were C strings.
struct Writer {
  void operator()(const std::string& field) { bytes += text(field, '\0'); }
  void operator()(Number auto field) { (*this)(text(static_cast<std::int64_t>(field))); }
  template <class T>
  void operator()(const std::vector<T>& list) {
    (*this)(list.size());
    for (const T& item : list) each_field(*this, item);
  }

  std::string bytes;
};

struct Reader {
  [[noreturn]] static void fail() { throw std::runtime_error("a rank's account of its wait is damaged"); }

  void operator()(std::string& field) {
    const std::size_t end = rest.find('\0');
    if (end == std::string_view::npos) fail();
    field = rest.substr(0, end);
    rest.remove_prefix(end + 1);
  }
  template <Number T>
  void operator()(T& field) {
    std::string digits;
    (*this)(digits);
    std::int64_t number = 0;
    if (std::from_chars(digits.data(), digits.data() + digits.size(), number).ec != std::errc{}) fail();
    field = static_cast<T>(number);
  }
  template <class T>
  void operator()(std::vector<T>& list) {
    std::size_t count = 0;
    for ((*this)(count); count > 0; --count) each_field(*this, list.emplace_back());
  }

  std::string_view rest;
};

}  // namespace

std::string encode(const Testimony& testimony) {
  Writer writer;
  each_field(writer, testimony);
  return writer.bytes;
}

Testimony decode_testimony(std::string_view encoded) {
  Testimony testimony;
  Reader reader{encoded};
  each_field(reader, testimony);
  return testimony;
}

}  // namespace weft
