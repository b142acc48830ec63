// The simulated time of the rank that is running, as its program sees it through sleeps, clocks and mpi-ext.h.
#pragma once

#include <chrono>

#include "platform/program/instances.hpp"
#include "sim/time.hpp"

namespace weft::sim {

class Endpoint;
struct Lobby;

// Makes this process a simulated one, and redirects its clocks if that is safe. `start` is in seconds since 1970.
void start_program_time(std::chrono::seconds start);
bool is_simulated();

// What a host of several ranks must keep for each.
Variable program_time_variable();

// From here on the program's time is the endpoint's. Returns how much has passed before.
Time join_program_time(Endpoint& endpoint, Lobby& lobby);

void declare_computing(Time time);

// A rank's clock, and what has moved it. The rest was waiting.
struct Account {
  Time clock{};
  Time computing{};
  Time communicating{};
};

// Unlike the program's own look at the clock, this takes no simulated time.
Account own_account();

// While one lives, the library's own work stays off a simulated rank's clock. In a real run it does nothing.
class Aside {
 public:
  Aside();
  Aside(const Aside&) = delete;
  Aside& operator=(const Aside&) = delete;
  ~Aside();

 private:
  Endpoint* const endpoint_;
};

}  // namespace weft::sim
