// What the C++ library keeps for a program must be each rank's own: cxx_scenes [throw].
#include <mpi.h>

#include <chrono>
#include <iomanip>
#include <iostream>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

namespace {

struct Witness {
  ~Witness() { std::cout << name << " ends\n"; }
  std::string name;
};

Witness global{"a global whose name is too long for a short string"};
thread_local Witness of_thread{"a thread's variable"};

void rethrow_after_waiting(int rank) {
  try {
    throw std::runtime_error("thrown by " + std::to_string(rank));
  } catch (...) {
    MPI_Barrier(MPI_COMM_WORLD);
    throw;
  }
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): one scene lets it
  std::ios::sync_with_stdio(false);
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  global.name += std::to_string(rank);
  of_thread.name += std::to_string(rank);
  if (rank == 1) std::cout << std::fixed << std::setprecision(1);
  std::string word = "nothing";
  if (rank != 0) std::cin >> word;
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) std::cin >> word;
  std::cout << 2.25 << ' ' << word << std::endl;  // NOLINT(performance-avoid-endl)
  try {
    rethrow_after_waiting(rank);
  } catch (const std::exception& error) {
    std::cout << error.what() << '\n';
  }
  const auto start = std::chrono::steady_clock::now();
  std::this_thread::sleep_for(std::chrono::minutes(90));
  std::cout << (std::chrono::steady_clock::now() - start) / std::chrono::minutes(1) << " minutes\n";
  if (argc > 1 && rank == 1) throw std::runtime_error("nobody catches this");
  MPI_Finalize();
}
