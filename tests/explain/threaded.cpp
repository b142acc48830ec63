// Every rank waits in MPI_Recv, until a sleeping thread of rank 0 wakes and sends.
#include <mpi.h>

#include <chrono>
#include <thread>

int main() {
  int level = 0;
  int rank = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  std::thread sender([rank] {
    if (rank != 0) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(1500));
    for (int peer = 0; peer < 2; ++peer) MPI_Send(nullptr, 0, MPI_INT, peer, 0, MPI_COMM_WORLD);
  });
  MPI_Recv(nullptr, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  sender.join();
  MPI_Finalize();
}
