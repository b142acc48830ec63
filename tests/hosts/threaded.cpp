// A program with a thread, whose clocks therefore stay real.
#include <mpi.h>

#include <thread>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  std::thread([] {}).join();
  return MPI_Finalize();
}
