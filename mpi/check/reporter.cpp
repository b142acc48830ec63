#include "mpi/check/reporter.hpp"

#include <cstdlib>
#include <utility>

#include "platform/places.hpp"

namespace weft::check {

Side Reporter::side(Call call, std::string deed) {
  std::string& place = places_[call.site];
  if (place.empty()) place = place_of(call.site);
  return {process.self().rank, call.name, std::move(deed), place};
}

void Reporter::stop(std::string_view headline, std::initializer_list<Side> sides, std::string_view fix) const {
  process.bootstrap->abort(EXIT_FAILURE, word_report(headline, sides, fix));
  std::abort();  // GCC does not carry [[noreturn]] through a virtual call
}

}  // namespace weft::check
