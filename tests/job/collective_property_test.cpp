// Random calls of every collective, against what point-to-point messages deliver. CMake runs this once for each value
// of WEFT_ALGORITHM.
#include <algorithm>
#include <cstdint>
#include <numeric>
#include <random>

#include "tests/job/job.hpp"

namespace weft::test {
namespace {

using Word = std::uint64_t;
using Words = std::vector<Word>;
using Ints = std::vector<int>;

constexpr Word untouched = 0xdeadbeef;

// Composes the maps x -> high * x + low, which is associative but not commutative.
Word compose(Word left, Word right) {
  const Word factor = right >> 32;
  return (left >> 32) * factor << 32 | static_cast<std::uint32_t>(left * factor + right);
}

void compose_all(void* left, void* right, int* count, MPI_Datatype* type) {
  MPI_Aint lb = 0;
  MPI_Aint extent = 0;
  MPI_Type_get_extent(*type, &lb, &extent);
  for (std::ptrdiff_t item = 0; item < *count; ++item) {
    const std::ptrdiff_t at = item * extent / std::ptrdiff_t{sizeof(Word)};
    static_cast<Word*>(right)[at] = compose(static_cast<Word*>(left)[at], static_cast<Word*>(right)[at]);
  }
}

// Makes the call in the form that the case has drawn.
#define COLLECTIVE(Name, Nonblocking, ...)                                                                 \
  ASSERT_EQ(finish(form == Form::blocking      ? MPI_##Name(__VA_ARGS__)                                   \
                   : form == Form::nonblocking ? MPI_##Nonblocking(__VA_ARGS__, &request)                  \
                                               : MPI_##Name##_init(__VA_ARGS__, MPI_INFO_NULL, &request)), \
            MPI_SUCCESS)

class CollectiveProperty : public Job {
 protected:
  enum class Form { blocking, nonblocking, persistent };

  // Blocks in the reverse order of the ranks with a gap after each, or else regular ones.
  struct Layout {
    Layout(Ints its_counts, bool is_regular) : counts(std::move(its_counts)), places(counts.size()) {
      for (std::size_t index = 0; index < counts.size(); ++index) {
        const std::size_t block = is_regular ? index : counts.size() - 1 - index;
        places[block] = total;
        total += counts[block] + (is_regular ? 0 : 1);
      }
    }
    Words holding(const std::vector<Words>& blocks) const {
      Words all(total, untouched);
      for (std::size_t block = 0; block < blocks.size(); ++block)
        std::ranges::copy(blocks[block], all.begin() + places[block]);
      return all;
    }
    Ints counts;
    Ints places;
    int total = 0;
  };

  CollectiveProperty() {
    MPI_Op_create(compose_all, 0, &composition);
    MPI_Type_create_resized(MPI_UINT64_T, 0, 2 * sizeof(Word), &spaced);
    MPI_Type_commit(&spaced);
  }
  ~CollectiveProperty() override {
    MPI_Op_free(&composition);
    MPI_Type_free(&spaced);
  }

  // On all ranks, on a shuffled part of them, and between two unequal groups.
  template <class Check>
  void for_each_case(Check check, bool includes_inter = true) {
    run_cases(comm, check);
    MPI_Comm part = MPI_COMM_NULL;
    is_second_group = rank % 3 == 1;
    MPI_Comm_split(comm, is_second_group ? 1 : 0, rank == 0 || rank == 1 ? -1 : rank * 5 % 7, &part);
    run_cases(part, check);
    if (includes_inter && size > 1) {
      MPI_Comm inter = MPI_COMM_NULL;
      MPI_Intercomm_create(part, 0, comm, is_second_group ? 0 : 1, 0, &inter);
      run_cases(inter, check);
      MPI_Comm_free(&inter);
    }
    MPI_Comm_free(&part);
  }

  template <class Check>
  void run_cases(MPI_Comm subject, Check check) {
    team = subject;
    me = rank_in(team);
    peers = members = size_of(team);
    MPI_Comm_test_inter(team, &is_inter);
    if (is_inter != 0) MPI_Comm_remote_size(team, &peers);
    for (int seed = 0; seed < 24; ++seed) {
      SCOPED_TRACE(testing::Message() << "case " << seed << " on " << members << " ranks with " << peers << " peers");
      shared.seed(seed * 7919 + 1);
      own.seed(seed * 1000 + rank);
      // The last is longer than a stage of a hall, and than a message that is sent before its receive is known.
      const int longest[] = {1, 4, 70, 1200, 40'000};
      count = seed == 0 ? 0 : seed <= 2 ? longest[4] + seed : 1 + draw(longest[draw(4)]);
      form = seed == 1 ? Form::blocking : static_cast<Form>(std::max(0, draw(4) - 1));
      in_place = draw(3) == 0 && is_inter == 0;
      is_regular = draw(2) == 0 || seed == 1;
      is_ordered = draw(3) == 0 && seed != 1;
      // The ranks' layouts may differ, except under a predefined operation.
      is_spaced = own() % 3 == 0;
      draw_root();
      check();
    }
  }

  int draw(int limit) { return static_cast<int>(shared() % limit); }

  void draw_root() {
    const bool is_in_our_group = draw(2) == (is_second_group ? 1 : 0) || is_inter == 0;
    root = draw(is_in_our_group ? members : peers);
    is_root = is_in_our_group && root == me;
    has_part = is_inter == 0 || !is_in_our_group;
    if (!has_part) root = is_root ? MPI_ROOT : MPI_PROC_NULL;
  }

  int finish(int code) {
    if (code == MPI_SUCCESS && form == Form::persistent) code = MPI_Start(&request);
    if (code == MPI_SUCCESS && form != Form::blocking) code = MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (code == MPI_SUCCESS && form == Form::persistent) code = MPI_Request_free(&request);
    return code;
  }

  Words random_words(int words) {
    Words values(words);
    std::ranges::generate(values, std::ref(own));
    return values;
  }

  // What a rank has for another, by a rule that both ends can work out.
  int count_between(int one, int other) const { return is_regular ? count : (one + other + count) % 4 * count / 3; }
  Layout layout(int blocks, int with) const {
    Ints counts(blocks);
    for (int block = 0; block < blocks; ++block) counts[block] = count_between(block, with);
    return {counts, is_regular};
  }

  // The reference: sends block k to peer k, and returns what each peer sent here.
  std::vector<Words> exchanged(const std::vector<Words>& out) const {
    std::vector<MPI_Request> sends(peers);
    std::vector<Words> in(peers);
    for (int peer = 0; peer < peers; ++peer) {
      MPI_Isend(out[peer].data(), static_cast<int>(out[peer].size()), MPI_UINT64_T, peer, 0, team, &sends[peer]);
    }
    for (int peer = 0; peer < peers; ++peer) {
      MPI_Status status;
      MPI_Probe(peer, 0, team, &status);
      in[peer].resize(count_in(status, MPI_UINT64_T));
      MPI_Recv(in[peer].data(), count_in(status, MPI_UINT64_T), MPI_UINT64_T, peer, 0, team, MPI_STATUS_IGNORE);
    }
    MPI_Waitall(peers, sends.data(), MPI_STATUSES_IGNORE);
    return in;
  }
  std::vector<Words> from_each(const Words& words) const { return exchanged(std::vector<Words>(peers, words)); }

  std::vector<Words> random_blocks(const Layout& shape) {
    std::vector<Words> blocks;
    blocks.reserve(shape.counts.size());
    for (const int words : shape.counts) blocks.push_back(random_words(words));
    return blocks;
  }

  MPI_Datatype type() const { return is_spaced ? spaced : MPI_UINT64_T; }
  Words laid_out(const Words& words) const {
    if (!is_spaced) return words;
    Words memory(2 * words.size(), untouched);
    for (std::size_t item = 0; item < words.size(); ++item) memory[2 * item] = words[item];
    return memory;
  }
  Words blank(std::size_t words) const { return laid_out(Words(words, untouched)); }

  MPI_Op op() const { return is_ordered ? composition : MPI_SUM; }
  Words reduced(const std::vector<Words>& terms, int ranks) const {
    Words result = terms[0];
    for (int other = 1; other < ranks; ++other) {
      std::ranges::transform(result, terms[other], result.begin(),
                             [&](Word left, Word right) { return is_ordered ? compose(left, right) : left + right; });
    }
    return result;
  }

  // Sets `input` and `output` up for a reduction, and returns every peer's terms.
  std::vector<Words> prepare_reduction(int words, bool may_be_in_place = true) {
    is_spaced = is_spaced && is_ordered;
    const Words terms = random_words(words);
    input = laid_out(terms);
    output = in_place && may_be_in_place ? input : blank(words);
    source = in_place && may_be_in_place ? MPI_IN_PLACE : input.data();
    return from_each(terms);
  }

  // For the gathers: the receive buffer, with this rank's block in it if that is to be in place.
  Words gathering_buffer(const Layout& shape, const Words& mine) const {
    std::vector<Words> blocks(peers);
    if (in_place) blocks[me] = mine;
    return laid_out(shape.holding(blocks));
  }

  MPI_Op composition = MPI_OP_NULL;
  MPI_Datatype spaced = MPI_DATATYPE_NULL;
  bool is_second_group = false;

  MPI_Comm team = MPI_COMM_NULL;
  int me = 0;
  int members = 0;
  int peers = 0;
  int is_inter = 0;

  std::mt19937_64 shared;  // draws alike on all ranks
  std::mt19937_64 own;
  int count = 0;
  int root = 0;
  Form form = Form::blocking;
  bool is_root = false;
  bool has_part = false;
  bool in_place = false;
  bool is_regular = false;
  bool is_ordered = false;
  bool is_spaced = false;
  MPI_Request request = MPI_REQUEST_NULL;
  Words input;
  Words output;
  const void* source = nullptr;
};

TEST_F(CollectiveProperty, BarrierComesAfterWhatAnyRankSentBefore) {
  for_each_case([&] {
    // A synchronous send is over only once its receive has matched, and so the receive is past cancelling.
    std::vector<MPI_Request> receives(peers);
    for (int peer = 0; peer < peers; ++peer) MPI_Irecv(nullptr, 0, MPI_INT, peer, 1, team, &receives[peer]);
    for (int peer = 0; peer < peers; ++peer) MPI_Ssend(nullptr, 0, MPI_INT, peer, 1, team);
    COLLECTIVE(Barrier, Ibarrier, team);
    for (MPI_Request& receive : receives) {
      MPI_Status status;
      int was_cancelled = 0;
      MPI_Cancel(&receive);
      MPI_Wait(&receive, &status);
      MPI_Test_cancelled(&status, &was_cancelled);
      ASSERT_EQ(was_cancelled, 0);
    }
  });
}

TEST_F(CollectiveProperty, Bcast) {
  for_each_case([&] {
    const Words mine = random_words(count);
    const std::vector<Words> all = from_each(mine);
    Words data = laid_out(mine);
    COLLECTIVE(Bcast, Ibcast, data.data(), count, type(), root, team);
    ASSERT_TRUE(data == laid_out(has_part ? all[root] : mine));
  });
}

TEST_F(CollectiveProperty, Gather) {
  for_each_case([&] {
    const Layout shape = layout(peers, 0);
    const int length = count_between(me, 0);
    const Words mine = random_words(length);
    const Words expected = laid_out(shape.holding(from_each(mine)));
    Words all = gathering_buffer(shape, mine);
    const void* from = in_place && is_root ? MPI_IN_PLACE : mine.data();
    if (is_regular) {
      COLLECTIVE(Gather, Igather, from, length, MPI_UINT64_T, all.data(), count, type(), root, team);
    } else {
      COLLECTIVE(Gatherv, Igatherv, from, length, MPI_UINT64_T, all.data(), shape.counts.data(), shape.places.data(),
                 type(), root, team);
    }
    ASSERT_TRUE(all == (is_root ? expected : gathering_buffer(shape, mine)));
  });
}

TEST_F(CollectiveProperty, Scatter) {
  for_each_case([&] {
    const Layout shape = layout(peers, 0);
    const int length = count_between(me, 0);
    const std::vector<Words> blocks = random_blocks(shape);
    const std::vector<Words> expected = exchanged(blocks);
    const Words all = shape.holding(blocks);
    Words mine = blank(length);
    void* to = in_place && is_root ? MPI_IN_PLACE : mine.data();
    if (is_regular) {
      COLLECTIVE(Scatter, Iscatter, all.data(), count, MPI_UINT64_T, to, length, type(), root, team);
    } else {
      COLLECTIVE(Scatterv, Iscatterv, all.data(), shape.counts.data(), shape.places.data(), MPI_UINT64_T, to, length,
                 type(), root, team);
    }
    ASSERT_TRUE(mine == (has_part && to != MPI_IN_PLACE ? laid_out(expected[root]) : blank(length)));
  });
}

TEST_F(CollectiveProperty, Allgather) {
  for_each_case([&] {
    const Layout shape = layout(peers, 0);
    const int length = count_between(me, 0);
    const Words mine = random_words(length);
    const Words expected = laid_out(shape.holding(from_each(mine)));
    Words all = gathering_buffer(shape, mine);
    const void* from = in_place ? MPI_IN_PLACE : mine.data();
    if (is_regular) {
      COLLECTIVE(Allgather, Iallgather, from, length, MPI_UINT64_T, all.data(), count, type(), team);
    } else {
      COLLECTIVE(Allgatherv, Iallgatherv, from, length, MPI_UINT64_T, all.data(), shape.counts.data(),
                 shape.places.data(), type(), team);
    }
    ASSERT_TRUE(all == expected);
  });
}

TEST_F(CollectiveProperty, Alltoall) {
  for_each_case([&] {
    const Layout shape = layout(peers, me);
    const std::vector<Words> blocks = random_blocks(shape);
    const Words expected = laid_out(shape.holding(exchanged(blocks)));
    const Words out = laid_out(shape.holding(blocks));
    Words in = in_place ? out : blank(shape.total);
    const void* from = in_place ? MPI_IN_PLACE : out.data();
    const int* counts = shape.counts.data();
    Ints places = shape.places;
    if (is_regular) {
      COLLECTIVE(Alltoall, Ialltoall, from, count, type(), in.data(), count, type(), team);
    } else if (draw(2) == 0) {
      COLLECTIVE(Alltoallv, Ialltoallv, from, counts, places.data(), type(), in.data(), counts, places.data(), type(),
                 team);
    } else {
      const std::vector<MPI_Datatype> types(peers, type());
      for (int& place : places) place *= is_spaced ? 16 : 8;
      COLLECTIVE(Alltoallw, Ialltoallw, from, counts, places.data(), types.data(), in.data(), counts, places.data(),
                 types.data(), team);
    }
    ASSERT_TRUE(in == expected);
  });
}

TEST_F(CollectiveProperty, Reduce) {
  for_each_case([&] {
    const Words expected = reduced(prepare_reduction(count, is_root), peers);
    COLLECTIVE(Reduce, Ireduce, source, output.data(), count, type(), op(), root, team);
    ASSERT_TRUE(output == (is_root ? laid_out(expected) : blank(count)));
  });
}

TEST_F(CollectiveProperty, Allreduce) {
  for_each_case([&] {
    const Words expected = reduced(prepare_reduction(count), peers);
    COLLECTIVE(Allreduce, Iallreduce, source, output.data(), count, type(), op(), team);
    ASSERT_TRUE(output == laid_out(expected));
  });
}

TEST_F(CollectiveProperty, ReduceScatter) {
  for_each_case([&] {
    // Two groups must have the same total.
    count = (count + 7) / 8 * (is_inter != 0 ? peers : 1);
    Ints counts(members, count);
    for (int other = 1; other < members && !is_regular; other += 2)
      counts[other - 1] += std::exchange(counts[other], 0);
    const Words whole = reduced(prepare_reduction(count * members), peers);
    const auto first = whole.begin() + std::accumulate(counts.begin(), counts.begin() + me, 0);
    const Words expected = laid_out({first, first + counts[me]});
    if (is_regular) {
      COLLECTIVE(Reduce_scatter_block, Ireduce_scatter_block, source, output.data(), count, type(), op(), team);
    } else {
      COLLECTIVE(Reduce_scatter, Ireduce_scatter, source, output.data(), counts.data(), type(), op(), team);
    }
    output.resize(expected.size());
    ASSERT_TRUE(output == expected);
  });
}

TEST_F(CollectiveProperty, Scans) {
  const auto check = [&] {
    const Words inclusive = reduced(prepare_reduction(count), me + 1);
    COLLECTIVE(Scan, Iscan, source, output.data(), count, type(), op(), team);
    ASSERT_TRUE(output == laid_out(inclusive));
    const Words exclusive = reduced(prepare_reduction(count), me);
    const Words before = output;
    COLLECTIVE(Exscan, Iexscan, source, output.data(), count, type(), op(), team);
    ASSERT_TRUE(output == (me == 0 ? before : laid_out(exclusive)));
  };
  for_each_case(check, false);
}

}  // namespace
}  // namespace weft::test
