// Tables as people paste and save them, and the networks that are fitted to them.
#include "sim/fit/fit.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>
#include <string>

#include "platform/text.hpp"
#include "sim/fit/benchmarks.hpp"
#include "sim/fit/fitted_file.hpp"
#include "sim/network_file.hpp"

namespace weft::sim {
namespace {

Measurements read(std::string_view table) {
  Measurements measurements;
  measurements.read("t", table);
  return measurements;
}

void expect_series(const Series& read, const Series& expected) {
  ASSERT_EQ(read.size(), expected.size());
  for (const auto& [bytes, figure] : expected) {
    ASSERT_TRUE(read.contains(bytes)) << bytes;
    EXPECT_NEAR(read.at(bytes), figure, figure * 1e-9);
  }
}

std::string refusal(std::string_view table) {
  try {
    fit_file(read(table), nullptr, {}, "t");
  } catch (const std::exception& error) {
    return error.what();
  }
  return "nothing was thrown";
}

// NOLINTBEGIN(bugprone-suspicious-missing-comma): a long table takes several lines
TEST(Table, EveryFormOfALatencyTableReadsAlike) {
  for (const char* table : {
           "8,1.5\n1048576,1200.25",
           "bytes,microseconds\r\n8,1.5\r\n\r\n,\r\n1048576,1200.25,\r\n",
           "Run of 2024-03-01\n\n\"Size\";\"Latency (\u00b5s)\"\n8;1,5\n1.048.576;1.200,25\n",
           "SIZE\tTIME (\xB5s)\r8\t1.5\r\"1,048,576\"\t\"1,200.25\"\r",
           "$ mpirun -n 2 osu_latency\n# OSU MPI Latency Test v5.6.2\n# Size          Latency (us)\n8      1.50\n"
           "[node7:4242] 2 more processes have sent help message\n1048576   1200.25\n$ ",
           "# OSU MPI Latency Test v7.5\n# Datatype: MPI_CHAR.\n# Size  Avg Latency(us)  Min Latency(us)  Validation\n"
           "8  1.50  1.00  Pass\n1048576  1200.25  900.00  Pass\n",
           "[0] # Size Latency (us)\n[0] 8 1,5\n[0] 1048576 1200,25\n",
           "# List of Benchmarks to run:\n# PingPong\n# Allreduce\n#-----\n# Benchmarking PingPong\n# #processes = 2\n"
           "#-----\n  #bytes #repetitions  t[usec]  Mbytes/sec\n  8  1000  1.50  5.33\n  1048576  40  1200.25  "
           "873.63\n\n"
           "# Benchmarking PingPing\n  #bytes #repetitions  t[usec]  Mbytes/sec\n  16  1000  9.00  1.00\n",
           "8  1000  1.50  5.33\n1048576  40  1200.25  873.63\n",
           "| round trip (ms) | size |\n|---|---|\n| 0.003 | 8 B |\n| 2.4005 | 1 MiB |\n",
           "bytes,time (msecs)\n8,0.0015\n1048576,1.20025\n",
           "size (kilobytes),time (nsecs)\n0.0078125,1500\n1024,1200250\n",
           "Message size,Latency (micro seconds),ops/s\n8,1.5,3\n1048576,1200.25,4\n",
           "Size\t\tAvg Latency\n8\t\t\t1.5\n1048576\t1200.25\n",
           "bytes\truns\tus\tnote\n8\t\t1.5\t7\n1048576\t5\t1200.25\t\n",
           "4\n# Size Latency (us)\n8 1.5\nJob 4711\n1048576 1200.25\nreal 3.20\nuser\t0m3.2s\n0\n48211377\n3.20\n",
           " 0: # Size Latency (us)\n 0: 8 1.5\n10:\n 0: 1048576 1200.25\n",
           ",bytes,us\n0,8,1.5\n1,1048576,1200.25\n",
           "\tbytes\tus\tMB/s\n0\t8\t1.5\t\n1\t1048576\t1200.25\t873.63\n",
           "size, time\n8, 1500 ns\n1M, 1.20025e3\n8, 9\n8, 1\n",
       }) {
    SCOPED_TRACE(table);
    expect_series(read(table).latency(), {{8, 1.5e-6}, {1 << 20, 1200.25e-6}});
    EXPECT_TRUE(read(table).bandwidth().empty());
  }
}
// NOLINTEND(bugprone-suspicious-missing-comma)

TEST(Table, EveryFormOfABandwidthTableReadsAlike) {
  for (const char* table : {
           "# OSU MPI Bandwidth Test v5.8\n# Size      Bandwidth (MB/s)\n1  0.00\n8  50.00\n1024  2500.00\n",
           "bytes,bandwidth_MB_per_s\n8,50\n1024,2500\n",
           "bytes;Gb/s\n8;0.4\n1024;20\n",
           "bytes,Bandwidth (kbit/s)\n8,4e5\n1024,2e7\n",
           "bytes,Bandwidth (Kbps)\n8,4e5\n1024,2e7\n",
           "bytes,Bandwidth (kb/s)\n8,4e5\n1024,2e7\n",
           "bytes,Bandwidth (GBps)\n8,0.05\n1024,2.5\n",
           "bytes,TB/s\n8,5e-5\n1024,0.0025\n",
           "bytes,KiB/s\n8,48828.125\n1024,2441406.25\n",
           "size,bandwidth\n8,50\n1024,2500\n",
           "bytes us MB/s\n8 1 50\n1024 2 2500\n",
       }) {
    SCOPED_TRACE(table);
    expect_series(read(table).bandwidth(), {{8, 50e6}, {1024, 2500e6}});
  }
}

TEST(Table, OneFileMayHoldSeveral) {
  for (const char* tables : {
           "# Size Latency (us)\n8 1.5\n# Size Bandwidth (MB/s)\n8 50\n",
           "# OSU MPI Latency Test\n# Size Latency (us)\n8 1.5\n# OSU MPI Bandwidth Test\n8 50\n",
           "# OSU MPI Bandwidth Test\n8 50\n# OSU MPI Latency Test\n8 1.5\n",
       }) {
    SCOPED_TRACE(tables);
    expect_series(read(tables).latency(), {{8, 1.5e-6}});
    expect_series(read(tables).bandwidth(), {{8, 50e6}});
  }
}

TEST(Table, AMistakeIsNamedWithItsLine) {
  const std::pair<const char*, const char*> cases[] = {
      {"", "t: there is no table here"},
      {"bytes,us\n8,1.5\n16,-2", "t:3: '-2' is negative"},
      {"bytes,us\n8,1.5\n16,fast", "t:3: 'fast' is not a number"},
      {"bytes,us\n8,1.5\n16,1.2.3", "t:3: '1.2.3' is not a number"},
      {"bytes,us\n8,0", "t:2: '0' is not a time"},
      {"bytes,us\n8,1.5 MB", "t:2: '1.5 MB' has an unknown unit"},
      {"bytes,time (cycles)\n8,1.5", "t:2: 'time (cycles)' has an unknown unit"},
      {"bytes,time (1e-6 s)\n8,1.5", "t:2: 'time (1e-6 s)' has an unknown unit"},
      {"bytes,cycles\n8,1.5", "t:2: 'cycles' has an unknown unit"},
      {"bytes,PB/s\n8,1.5", "t:2: 'PB/s' has an unknown unit"},
      {"bytes,bandwidth (MB/ms)\n8,1.5", "t:2: 'bandwidth (MB/ms)' has an unknown unit"},
      {"size (doubles),us\n8,1.5", "t:2: 'size (doubles)' has an unknown unit"},
      {"bytes\tus\tMB/s\n8\t\t512", "t:2: a cell of this row is empty"},
      {"bytes\tus\tMB/s\n\t2\t512", "t:2: a cell of this row is empty"},
      {"bytes,us,MB/s\n,2,512", "t:2: a cell of this row is empty"},
      {"bytes\t\tus\tMB/s\n8\t\t\t512", "t:2: the table has 3 columns, but this row has 2"},
      {"bytes us\n8 1.5\n16", "t:3: '16' could be a row that has lost its figure"},
      {"bytes us\n8 1.5\n1.6\n32 1.7", "t:4: '1.6' stands alone within the table, on line 3"},
      {"bytes us\n8 1.5\nl6 1.6", "t:3: 'l6' is not a number"},
      {"bytes,us\n8,1.5\nten,1.6", "t:3: 'ten' is not a number"},
      {"bytes,us\n8.5,1", "t:2: '8.5' is not a whole size"},
      {"bytes,us\n8,1.5\n16,", "t:3: the table has 2 columns, but this row has 1"},
      {"bytes,us\n8,1,5", "t:2: the table has 2 columns, but this row has 3"},
      {"bytes;us\n8;1,500", "t:2: '1,500' could have decimals or thousands"},
      {"8 1 50", "t:1: a table of 3 columns needs a header"},
      {"4 30\n32 236\n1024 3644", "t: these figures grow like bandwidths"},
      {"# OSU MPI Allreduce Latency Test\n# Size Avg Latency(us)\n4 5.47", "t:1: this benchmark is no ping-pong"},
      {"8,1.5", "a fit needs figures for at least two sizes"},
      {"8,1.5\n16,1.5", "the times do not grow with the size"},
  };
  for (const auto& [table, message] : cases) EXPECT_TRUE(refusal(table).starts_with(message)) << refusal(table);
}

TEST(Fit, ALongNoisyTableStillFitsAFile) {
  std::minstd_rand random(1);
  std::string table;
  for (std::uint64_t bytes = 1; bytes < (8 << 20); bytes += bytes / 12 + 1) {
    const auto nanoseconds = (2000 + (bytes > 20'000 ? 5000 : 0) + bytes / 5) * (980 + random() % 41) / 1000;
    table += text(bytes, ',', nanoseconds, " ns\n");
  }
  const Measurements measured = read(table);
  const Network network = parse_network("fitted", fit_file(measured, nullptr, {}, "two\nlines").toml);
  const Misfit misfit = misfit_of(network, measured.latency(), predict_latency);
  EXPECT_LT(misfit.mean, 0.02);
  EXPECT_LT(misfit.worst, 0.08);
  EXPECT_NEAR(network.between_nodes.bandwidth, 5e9, 0.4e9);
}

TEST(Fit, TwoRowsGiveAStraightLine) {
  const Network network = fit_network({{0, 50e-6}, {1'000'000, 10'050e-6}}, {}, {});
  for (const std::uint64_t bytes : {0, 1000, 10'000, 300'000, 4'000'000}) {
    const double expected = 50e-6 + static_cast<double>(bytes) / 100e6;
    EXPECT_NEAR(predict_latency(network, bytes), expected, 0.06 * expected) << bytes;
  }
}

}  // namespace
}  // namespace weft::sim
