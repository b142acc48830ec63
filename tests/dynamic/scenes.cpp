// The MPI programs that test_dynamic.py runs: `dynamic_scenes SCENE [ARGUMENT...]`. A failed check aborts.
#include <mpi.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <map>
#include <numeric>
#include <string>
#include <thread>
#include <utility>
#include <vector>

// Asio 1.22 needs <utility> first.
#include <asio/ip/tcp.hpp>

#define CHECK(condition) check(condition, #condition, __LINE__)

namespace {

using Words = std::vector<std::string>;
using Hints = std::map<std::string, std::string>;

std::string program;
Words words;
int rank = 0;
MPI_Comm parent = MPI_COMM_NULL;

void check(bool holds, const char* condition, int line) {
  if (holds) return;
  std::fprintf(stderr, "line %d: %s\n", line, condition);
  MPI_Abort(MPI_COMM_WORLD, 99);
}

void say(const std::string& line) { std::cout << line + "\n" << std::flush; }

std::string hear() {
  std::string line;
  if (rank == 0) std::cin >> line;
  return line;
}

int ask(int (*query)(MPI_Comm, int*), MPI_Comm comm) {
  int answer = 0;
  query(comm, &answer);
  return answer;
}

struct Launch {
  int ranks;
  Words arguments;
  Hints hints = {};
  std::string command = program;
};

// Returns the error code.
int try_spawn(MPI_Comm from, std::vector<Launch> launches, MPI_Comm& inter, std::vector<int>& codes) {
  std::vector<char*> commands;
  std::vector<std::vector<char*>> lists;
  std::vector<char**> argvs;
  std::vector<int> counts;
  std::vector<MPI_Info> infos;
  for (Launch& launch : launches) {
    commands.push_back(launch.command.data());
    std::vector<char*>& list = lists.emplace_back();
    for (std::string& argument : launch.arguments) list.push_back(argument.data());
    list.push_back(nullptr);
    argvs.push_back(list.data());
    counts.push_back(launch.ranks);
    MPI_Info_create(&infos.emplace_back());
    for (const auto& [key, value] : launch.hints) MPI_Info_set(infos.back(), key.c_str(), value.c_str());
  }
  codes.assign(std::accumulate(counts.begin(), counts.end(), 0), -1);
  const int root = ask(MPI_Comm_size, from) - 1;
  const int code = launches.size() == 1
                       ? MPI_Comm_spawn(commands[0], argvs[0], counts[0], infos[0], root, from, &inter, codes.data())
                       : MPI_Comm_spawn_multiple(static_cast<int>(counts.size()), commands.data(), argvs.data(),
                                                 counts.data(), infos.data(), root, from, &inter, codes.data());
  for (MPI_Info& info : infos) MPI_Info_free(&info);
  return code;
}

MPI_Comm spawn(MPI_Comm from, const std::vector<Launch>& launches) {
  MPI_Comm inter = MPI_COMM_NULL;
  std::vector<int> codes;
  CHECK(try_spawn(from, launches, inter, codes) == MPI_SUCCESS);
  CHECK(codes == std::vector<int>(ask(MPI_Comm_remote_size, inter), MPI_SUCCESS));
  return inter;
}

// Every pair of the two groups trades a short and a long message. Then they part.
void mingle(MPI_Comm& inter) {
  MPI_Comm all = MPI_COMM_NULL;
  MPI_Intercomm_merge(inter, 0, &all);
  const int own = ask(MPI_Comm_rank, all);
  const int size = ask(MPI_Comm_size, all);
  for (const int count : {1, 50'000}) {
    std::vector<int> out(static_cast<std::size_t>(count) * size);
    std::vector<int> in(out.size());
    std::iota(out.begin(), out.end(), own);
    MPI_Alltoall(out.data(), count, MPI_INT, in.data(), count, MPI_INT, all);
    for (int i = 0; i < count * size; ++i) CHECK(in[i] == i / count + own * count + i % count);
    out.assign(count, own);
    MPI_Allreduce(MPI_IN_PLACE, out.data(), count, MPI_INT, MPI_SUM, all);
    CHECK(out == std::vector<int>(count, size * (size - 1) / 2));
  }
  MPI_Comm_disconnect(&all);
  MPI_Comm_disconnect(&inter);
}

void wait_for_ever(MPI_Comm comm) { MPI_Recv(nullptr, 0, MPI_INT, MPI_ANY_SOURCE, 0, comm, MPI_STATUS_IGNORE); }

void family() {
  MPI_Comm children = spawn(MPI_COMM_WORLD, {{2, {"child", "two words", ""}}, {1, {"child"}}});
  mingle(children);
}

void child() {
  int* app = nullptr;
  int has_app = 0;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_APPNUM, static_cast<void*>(&app), &has_app);
  std::string line = "child " + std::to_string(rank) + " app " + std::to_string(*app);
  for (const std::string& word : words) line += " <" + word + ">";
  say(line);
  MPI_Comm again = MPI_COMM_NULL;
  MPI_Comm_get_parent(&again);
  CHECK(again == parent);
  mingle(parent);
  MPI_Comm_get_parent(&again);
  CHECK(again == MPI_COMM_NULL);
  MPI_Comm grandchildren = spawn(MPI_COMM_WORLD, {{1, {"leaf"}}});
  mingle(grandchildren);
}

void leaf() {
  say("leaf in " + std::filesystem::current_path().filename().string());
  mingle(parent);
}

// Hints as KEY VALUE pairs follow the command. Reports an error, and shows that it ended nothing.
void spawn_as_told() {
  Launch told{2, {"leaf"}, {}, words[0]};
  for (std::size_t i = 1; i < words.size(); i += 2) told.hints[words[i]] = words[i + 1];
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  MPI_Comm inter = MPI_COMM_NULL;
  std::vector<int> codes;
  if (const int code = try_spawn(MPI_COMM_WORLD, {{1, {"leaf"}}, told}, inter, codes); code != MPI_SUCCESS) {
    std::array<char, MPI_MAX_ERROR_STRING> message{};
    int number = 0;
    MPI_Error_string(code, message.data(), &number);
    MPI_Error_class(code, &number);
    CHECK(number == MPI_ERR_SPAWN && codes == std::vector<int>(3, MPI_ERR_SPAWN));
    if (rank == 0) say(message.data());
    inter = spawn(MPI_COMM_WORLD, {{1, {"leaf"}}});
  }
  mingle(inter);
}

// The first group is rank 0's first children and the whole parent job, and the second is its other children.
// Most pairs in the end have had no part in each other's spawn.
void cousins() {
  const bool is_second = parent != MPI_COMM_NULL && words[0] == "second";
  MPI_Comm first = MPI_COMM_WORLD;
  MPI_Comm through = MPI_COMM_NULL;
  if (!is_second) {
    MPI_Comm inter = parent != MPI_COMM_NULL ? parent : spawn(MPI_COMM_WORLD, {{2, {"cousins", "first"}}});
    MPI_Intercomm_merge(inter, parent != MPI_COMM_NULL ? 1 : 0, &first);
  }
  if (is_second || ask(MPI_Comm_rank, first) == 0) {
    MPI_Intercomm_merge(is_second ? parent : spawn(MPI_COMM_SELF, {{2, {"cousins", "second"}}}), int{is_second},
                        &through);
  }
  MPI_Comm inter = MPI_COMM_NULL;
  MPI_Intercomm_create(first, 0, through, is_second ? 0 : 1, 7, &inter);
  mingle(inter);
}

// Small sends must stay eager for good, although the jobs differ in size. Each side receives only after it has sent.
void flood() {
  MPI_Comm inter = parent != MPI_COMM_NULL ? parent : spawn(MPI_COMM_WORLD, {{6, {"flood"}}});
  std::vector<char> data(30'000);
  for (int turn = 0; rank == 0 && turn < 600; ++turn) {
    MPI_Send(data.data(), static_cast<int>(data.size()), MPI_CHAR, 0, 0, inter);
    MPI_Recv(data.data(), static_cast<int>(data.size()), MPI_CHAR, 0, 0, inter, MPI_STATUS_IGNORE);
  }
  MPI_Comm_disconnect(&inter);
}

// Rank 0 sleeps until its own job wakes it, and then until the other job does.
void sleepers() {
  MPI_Comm inter = parent != MPI_COMM_NULL ? parent : spawn(MPI_COMM_WORLD, {{1, {"sleepers"}}});
  for (int turn = 0; turn < 5; ++turn) {
    if (parent == MPI_COMM_NULL && rank == 0) {
      for (MPI_Comm comm : {MPI_COMM_WORLD, inter}) {
        MPI_Sendrecv(nullptr, 0, MPI_INT, comm == inter ? 0 : 1, 0, nullptr, 0, MPI_INT, MPI_ANY_SOURCE, 0, comm,
                     MPI_STATUS_IGNORE);
      }
    } else {
      MPI_Comm comm = parent != MPI_COMM_NULL ? parent : MPI_COMM_WORLD;
      MPI_Recv(nullptr, 0, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE);
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      MPI_Send(nullptr, 0, MPI_INT, 0, 0, comm);
    }
  }
  MPI_Comm_disconnect(&inter);
}

void by_name() {
  std::array<char, MPI_MAX_PORT_NAME> port{};
  MPI_Comm inter = MPI_COMM_NULL;
  if (parent != MPI_COMM_NULL) {
    MPI_Comm_disconnect(&parent);
    MPI_Lookup_name("ocean", MPI_INFO_NULL, port.data());
    MPI_Comm_connect(port.data(), MPI_INFO_NULL, 0, MPI_COMM_WORLD, &inter);
  } else {
    if (rank == 0) MPI_Open_port(MPI_INFO_NULL, port.data());
    if (rank == 0) MPI_Publish_name("ocean", MPI_INFO_NULL, port.data());
    inter = spawn(MPI_COMM_WORLD, {{2, {"by_name"}}});
    MPI_Comm_disconnect(&inter);
    MPI_Comm_accept(port.data(), MPI_INFO_NULL, 0, MPI_COMM_WORLD, &inter);
  }
  mingle(inter);
}

// One child meets the fate named, while all others wait.
void fate() {
  MPI_Comm inter = parent != MPI_COMM_NULL ? parent : spawn(MPI_COMM_WORLD, {{2, {"fate", words[0]}}});
  if (words[0] == "late") {
    MPI_Comm_disconnect(&inter);
    if (parent == MPI_COMM_NULL) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    return say("late");
  }
  if (parent != MPI_COMM_NULL && rank == 1) {
    if (words[0] == "crash") *static_cast<volatile int*>(nullptr) = 0;
    if (words[0] == "abort") MPI_Abort(parent, 7);
    if (words[0] == "exit") std::exit(5);
    say("ready");
  }
  wait_for_ever(inter);
}

// Prints its port, and serves as many clients as it is told.
void server() {
  std::array<char, MPI_MAX_PORT_NAME> port{};
  if (rank == 0) MPI_Open_port(MPI_INFO_NULL, port.data());
  if (rank == 0) say(port.data());
  for (int clients = std::stoi(words[0]); clients > 0; --clients) {
    MPI_Comm inter = MPI_COMM_NULL;
    MPI_Comm_accept(port.data(), MPI_INFO_NULL, 0, MPI_COMM_WORLD, &inter);
    mingle(inter);
  }
  hear();
}

void client() {
  MPI_Comm inter = MPI_COMM_NULL;
  MPI_Comm_connect(hear().c_str(), MPI_INFO_NULL, 0, MPI_COMM_WORLD, &inter);
  if (words.empty()) return mingle(inter);
  if (rank == 0) say("ready");
  wait_for_ever(inter);
}

// With "listen" it prints a TCP port, and otherwise it reads one.
void join() {
  using asio::ip::tcp;
  asio::io_context io;
  tcp::socket socket(io);
  if (words[0] == "listen") {
    tcp::acceptor acceptor(io, {asio::ip::address_v4::loopback(), 0});
    say(std::to_string(acceptor.local_endpoint().port()));
    acceptor.accept(socket);
  } else {
    socket.connect({asio::ip::address_v4::loopback(), static_cast<std::uint16_t>(std::stoi(hear()))});
  }
  MPI_Comm inter = MPI_COMM_NULL;
  MPI_Comm_join(static_cast<int>(socket.native_handle()), &inter);
  // The socket is the program's again, with nothing left in it.
  std::array letter{'!'};
  socket.send(asio::buffer(letter));
  socket.receive(asio::buffer(letter));
  CHECK(letter[0] == '!');
  mingle(inter);
}

}  // namespace

int main(int argc, char** argv) try {
  const std::map<std::string, void (*)()> scenes{{"family", family},       {"child", child},     {"leaf", leaf},
                                                 {"spawn", spawn_as_told}, {"flood", flood},     {"cousins", cousins},
                                                 {"sleepers", sleepers},   {"by_name", by_name}, {"fate", fate},
                                                 {"server", server},       {"client", client},   {"join", join}};
  MPI_Init(&argc, &argv);
  program = argv[0];
  words.assign(argv + 2, argv + argc);
  rank = ask(MPI_Comm_rank, MPI_COMM_WORLD);
  MPI_Comm_get_parent(&parent);
  scenes.at(argv[1])();
  return MPI_Finalize();
} catch (const std::exception& fault) {
  std::fputs(fault.what(), stderr);
  return EXIT_FAILURE;
}
