// What the whole-job tests share. Every rank runs every test; the first failure on any rank ends the job.
#pragma once

#include <gtest/gtest.h>
#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace weft::test {

inline int rank_in(MPI_Comm comm) {
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  return rank;
}

inline int size_of(MPI_Comm comm) {
  int size = 0;
  MPI_Comm_size(comm, &size);
  return size;
}

inline int count_in(const MPI_Status& status, MPI_Datatype type) {
  int count = 0;
  MPI_Get_count(&status, type, &count);
  return count;
}

inline int class_of(int code) {
  int error_class = 0;
  MPI_Error_class(code, &error_class);
  return error_class;
}

inline std::string text_of(int code) {
  std::string text(MPI_MAX_ERROR_STRING, '\0');
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  return text.substr(0, length);
}

inline void expect_error(int code, int error_class, const std::string& text) {
  EXPECT_EQ(class_of(code), error_class) << text;
  EXPECT_NE(text_of(code).find(text), std::string::npos) << text_of(code);
}

inline std::string value_in(MPI_Info info, const char* key) {
  std::string value(MPI_MAX_INFO_VAL, '\0');
  int room = MPI_MAX_INFO_VAL;
  int is_there = 0;
  MPI_Info_get_string(info, key, &room, value.data(), &is_there);
  return is_there != 0 ? value.substr(0, room - 1) : "unset";
}

using Bytes = std::vector<std::uint8_t>;

// Differs from one seed, and from one place, to the next.
inline Bytes pattern(std::size_t size, std::uint32_t seed) {
  Bytes bytes(size);
  std::uint32_t state = seed * 2654435761U + 1;
  for (std::uint8_t& byte : bytes) {
    state = state * 1664525 + 1013904223;
    byte = static_cast<std::uint8_t>(state >> 24);
  }
  return bytes;
}

// Gives each test a communicator of its own, on which errors are returned. The ranks form a ring, which for one rank
// leads to itself.
class Job : public testing::Test {
 protected:
  Job() {
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  }
  ~Job() override {
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_free(&comm);
  }

  MPI_Comm comm = MPI_COMM_NULL;
  const int rank = rank_in(MPI_COMM_WORLD);
  const int size = size_of(MPI_COMM_WORLD);
  const int next = (rank + 1) % size;
  const int previous = (rank + size - 1) % size;
};

}  // namespace weft::test
