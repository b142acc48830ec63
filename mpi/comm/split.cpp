#include "mpi/comm/split.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <span>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "mpi/coll/collectives.hpp"
#include "mpi/coll/driver.hpp"
#include "mpi/comm/intercomm.hpp"
#include "mpi/comm/leaders.hpp"

namespace weft {
namespace {

// Up to this size every member gets all choices, which takes one collective. Beyond it only rank 0 does.
constexpr int small_size = 64;

struct Choice {
  Little<std::int64_t> color;
  Little<std::int32_t> key;
  Little<std::int32_t> rank;
};

void sort(std::span<Choice> choices) {
  std::ranges::sort(choices, {}, [](const Choice& choice) {
    return std::tuple<std::int64_t, int, int>(choice.color, choice.key, choice.rank);
  });
}

// The members of `from` that chose `color`, in the order of their keys. Spoils `choices`.
Ref<Group> group_for(std::int64_t color, std::span<Choice> choices, const Group& from) {
  const auto others = std::ranges::remove_if(choices, [&](const Choice& choice) { return choice.color != color; });
  const std::span<Choice> alike = choices.first(choices.size() - others.size());
  sort(alike);
  GroupBuilder members(from);
  for (const Choice& choice : alike) members.add(from[choice.rank]);
  return members.finish();
}

Ref<Group> split_small(Comm& comm, Choice own) {
  std::array<Choice, small_size> choices;
  run_collective(comm, allgather, Buffer::of(own), Blocks(Buffer::of(choices.front())));
  return group_for(own.color, std::span(choices).first(comm.size()), *comm.group);
}

// What rank 0 tells a member about the ranks that chose its colour.
struct Verdict {
  Little<std::int32_t> first = 0;
  Little<std::int32_t> stride = 1;
  Little<std::int32_t> count = 0;
  Little<std::int32_t> choices_follow = 0;  // for all members, if the ranks of any colour are not evenly spaced
};

std::vector<Verdict> judge(std::span<const Choice> askers, std::span<Choice> choices) {
  sort(choices);
  std::unordered_map<std::int64_t, RankRange> ranges;
  for (const Choice& choice : choices) {
    if (choice.color == MPI_UNDEFINED) continue;
    RankRange& range = ranges.try_emplace(choice.color, RankRange{.first = choice.rank}).first->second;
    if (range.count == 1) range.stride = choice.rank - range.first;
    if (choice.rank != range[range.count++]) return {askers.size(), {.choices_follow = 1}};
  }
  std::vector<Verdict> verdicts;
  verdicts.reserve(askers.size());
  for (const Choice& asker : askers) {
    const RankRange& range = ranges[asker.color];
    verdicts.push_back({range.first, range.stride, range.count});
  }
  return verdicts;
}

template <class T>
Blocks one_each(std::vector<T>& items) {
  return items.empty() ? Blocks() : Blocks(Buffer::of(items.front()));
}

// Gives each member of `comm` the part of `from` that chose its `color`. Only rank 0 knows the choices, of the
// `askers` in `comm` and of the members of `from`.
Ref<Group> deal(Comm& comm, std::int64_t color, std::span<const Choice> askers, std::vector<Choice> choices,
                const Group& from) {
  std::vector<Verdict> verdicts = judge(askers, choices);
  Verdict verdict;
  run_collective(comm, scatter, one_each(verdicts), Buffer::of(verdict), 0);
  if (verdict.choices_follow == 0) return from.select(RankRange{verdict.first, verdict.stride, verdict.count});
  choices.resize(from.size());
  run_collective(comm, bcast, Buffer(choices.data(), choices.size() * sizeof(Choice)), 0);
  return group_for(color, choices, from);
}

std::vector<Choice> gather_choices(Comm& comm, Choice own) {
  std::vector<Choice> choices(comm.rank == 0 ? comm.size() : 0);
  run_collective(comm, gather, Buffer::of(own), one_each(choices), 0);
  return choices;
}

Ref<Group> split_large(Comm& comm, Choice own) {
  const std::vector<Choice> choices = gather_choices(comm, own);
  return deal(comm, own.color, choices, choices, *comm.group);
}

// The part of the other side that chose `color`.
Ref<Group> split_remote(Comm& inter, Context channel, std::int64_t color, std::span<const Choice> choices) {
  std::vector<Choice> remote;
  if (inter.rank == 0) {
    const std::string note = swap_notes(inter.process, channel, (*inter.peers)[0],
                                        {reinterpret_cast<const char*>(choices.data()), choices.size_bytes()});
    remote.resize(note.size() / sizeof(Choice));
    std::memcpy(remote.data(), note.data(), remote.size() * sizeof(Choice));
  }
  return deal(*inter.local, color, choices, std::move(remote), *inter.peers);
}

int own_rank_in(const Group& group, const Comm& parent) {
  return group.rank_of((*parent.group)[parent.rank]).value_or(MPI_UNDEFINED);
}

}  // namespace

Ref<Comm> comm_split(Comm& comm, std::int64_t color, int key) {
  const Context context = comm.next_child_context();
  const Choice own{color, key, comm.rank};
  if (comm.is_inter()) {
    const std::vector<Choice> choices = gather_choices(*comm.local, own);
    const Ref<Group> remote = split_remote(comm, context, color, choices);
    const Ref<Group> group = deal(*comm.local, color, choices, choices, *comm.group);
    if (color == MPI_UNDEFINED || remote->size() == 0) return {};
    return make_intercomm(comm, group, own_rank_in(*group, comm), remote, context.derive(color));
  }
  const Ref<Group> group = comm.size() <= small_size ? split_small(comm, own) : split_large(comm, own);
  if (color == MPI_UNDEFINED) return {};
  return make_ref<Comm>(comm.process, group, own_rank_in(*group, comm), context.derive(color), comm.errhandler);
}

}  // namespace weft
