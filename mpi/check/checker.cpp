#include "mpi/check/checker.hpp"

#include "bootstrap/settings.hpp"

namespace weft {

Ref<Checker> make_checker(Process& process) {
  const std::string choice = value_of(Setting::check);
  return choice == "off" ? nullptr : make_ref<Checker>(process, choice == "all");
}

}  // namespace weft
