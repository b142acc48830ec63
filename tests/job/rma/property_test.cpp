// Random accesses with random layouts, in every kind of epoch, against a model in plain arrays.
#include <functional>
#include <memory>
#include <random>

#include "tests/job/rma/windows.hpp"

namespace weft::test {
namespace {

using Random = std::mt19937;
using Value = std::int64_t;

int below(Random& random, int limit) { return static_cast<int>(random() % limit); }

// `count` items of `type`, from `first` on, hold the elements at `places` in this order.
struct Shape {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  int count = 1;
  int first = 0;
  std::vector<int> places;
};

// It takes at most three times as many places as it has elements.
Shape random_shape(Random& random, MPI_Datatype element, int blocks, int length) {
  Shape shape;
  std::vector<int> starts(blocks);
  const int stride = length + below(random, 2 * length + 1);
  for (int block = 0; block < blocks; ++block) starts[block] = block * stride;
  switch (below(random, 5)) {
    case 0:
      for (int block = 0; block < blocks; ++block) starts[block] = block * length;
      MPI_Type_dup(element, &shape.type);
      shape.count = blocks * length;
      break;
    case 1: MPI_Type_vector(blocks, length, stride, element, &shape.type); break;
    case 2:
      std::ranges::reverse(starts);
      shape.first = starts[0];
      MPI_Type_vector(blocks, length, -stride, element, &shape.type);
      break;
    case 3:
      for (int block = 1; block < blocks; ++block) std::swap(starts[block], starts[below(random, block + 1)]);
      MPI_Type_create_indexed_block(blocks, length, starts.data(), element, &shape.type);
      break;
    default:
      MPI_Datatype block = MPI_DATATYPE_NULL;
      MPI_Type_contiguous(length, element, &block);
      MPI_Type_create_resized(block, 0, stride * MPI_Aint{sizeof(Value)}, &shape.type);
      MPI_Type_free(&block);
      shape.count = blocks;
  }
  MPI_Type_commit(&shape.type);
  for (const int start : starts) {
    for (int index = 0; index < length; ++index) shape.places.push_back(start + index);
  }
  return shape;
}

// Each origin has a lane of its own in every target, so its model of that lane is exact.
class RmaProperty : public Windows {
 protected:
  // Whole numbers, which are as exact in a double. An adapter treats the two differently.
  template <class T>
  void run(MPI_Datatype element, int seed) {
    const int lane = bytes / ranks / static_cast<int>(sizeof(T));
    std::vector<T> models(static_cast<std::size_t>(lane) * ranks);
    Random common(seed);
    Random random(seed * 1000 + me);
    for (int round = 0; round < 40; ++round) {
      const int distance = below(common, ranks);
      const int target = (me + distance) % ranks;
      const MPI_Aint start = at(target, me * MPI_Aint{sizeof(T)} * lane);
      std::function<void()> check;
      in_epoch(below(common, 4), distance, [&](bool is_passive) {
        check =
            access(random, element, target, start, &models[target * static_cast<std::size_t>(lane)], lane, is_passive);
      });
      check();
    }
    std::vector<T> expected(models.size());
    MPI_Alltoall(models.data(), lane, element, expected.data(), lane, element, team);
    MPI_Win_sync(win);
    EXPECT_EQ(std::memcmp(base, expected.data(), expected.size() * sizeof(T)), 0);
  }

 private:
  void in_epoch(int style, int distance, const std::function<void(bool)>& work) {
    const int target = (me + distance) % ranks;
    if (style == 0) {
      expect_success(MPI_Win_fence(MPI_MODE_NOPRECEDE, win));
      work(false);
      expect_success(MPI_Win_fence(MPI_MODE_NOSUCCEED, win));
    } else if (style == 1) {
      MPI_Group origins = group_of({(me + ranks - distance) % ranks});
      MPI_Group targets = group_of({target});
      expect_success(MPI_Win_post(origins, 0, win));
      expect_success(MPI_Win_start(targets, 0, win));
      work(false);
      expect_success(MPI_Win_complete(win));
      expect_success(MPI_Win_wait(win));
      MPI_Group_free(&origins);
      MPI_Group_free(&targets);
    } else {
      expect_success(style == 2 ? MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, win) : MPI_Win_lock_all(0, win));
      work(true);
      expect_success(style == 2 ? MPI_Win_unlock(target, win) : MPI_Win_unlock_all(win));
    }
    MPI_Barrier(team);
  }

  // Returns the check to make once the epoch is over, which also keeps the buffers until then.
  template <class T>
  std::function<void()> access(Random& random, MPI_Datatype element, int target, MPI_Aint start, T* model, int lane,
                               bool is_passive) {
    const int length = below(random, 3) == 0 ? 1 + below(random, 300) : 1 + below(random, 3);
    const int blocks = 1 + below(random, std::min(1 << below(random, 12), std::min(lane / 4, 12000) / length));
    Shape there = random_shape(random, element, blocks, length);
    Shape out = random_shape(random, element, length, blocks);
    Shape in = random_shape(random, element, blocks, length);
    const int elements = blocks * length;
    const int shift = below(random, lane - 3 * elements + 1);
    const auto source = std::make_shared<std::vector<T>>(3 * elements);
    const auto result = std::make_shared<std::vector<T>>(3 * elements, -1);
    for (T& value : *source) value = below(random, 1000);

    enum { put, get, accumulate, get_accumulate };
    const int verb = below(random, 4);
    const MPI_Op ops[] = {MPI_REPLACE, MPI_SUM, MPI_MAX, MPI_NO_OP};
    const MPI_Op op = ops[verb == put ? 0 : verb == get ? 3 : below(random, verb == accumulate ? 3 : 4)];
    std::vector<T> expected = *result;
    for (int index = 0; index < elements; ++index) {
      T& value = model[shift + there.places[index]];
      const T operand = (*source)[out.places[index]];
      if (verb == get || verb == get_accumulate) expected[in.places[index]] = value;
      if (op != MPI_NO_OP) value = op == MPI_SUM ? value + operand : op == MPI_MAX ? std::max(value, operand) : operand;
    }

    const T* const from = source->data() + out.first;
    T* const to = result->data() + in.first;
    const MPI_Aint disp = start + (shift + there.first) * MPI_Aint{sizeof(T)};
    MPI_Request request = MPI_REQUEST_NULL;
    const bool has_request = is_passive && below(random, 2) == 0;
    const auto call = [&](auto plain, auto with_request, auto... arguments) {
      expect_success(has_request ? with_request(arguments..., win, &request) : plain(arguments..., win));
    };
    if (verb == put) call(MPI_Put, MPI_Rput, from, out.count, out.type, target, disp, there.count, there.type);
    if (verb == get) call(MPI_Get, MPI_Rget, to, in.count, in.type, target, disp, there.count, there.type);
    if (verb == accumulate) {
      call(MPI_Accumulate, MPI_Raccumulate, from, out.count, out.type, target, disp, there.count, there.type, op);
    }
    if (verb == get_accumulate) {
      call(MPI_Get_accumulate, MPI_Rget_accumulate, from, out.count, out.type, to, in.count, in.type, target, disp,
           there.count, there.type, op);
    }
    for (Shape* shape : {&there, &out, &in}) MPI_Type_free(&shape->type);
    if (is_passive && (has_request || below(random, 2) == 0)) {
      expect_success(has_request ? MPI_Wait(&request, MPI_STATUS_IGNORE) : MPI_Win_flush_local(target, win));
      EXPECT_TRUE(*result == expected);
      std::ranges::fill(*source, -7);
    }
    return [source, result, expected] { EXPECT_TRUE(*result == expected); };
  }
};

TEST_P(RmaProperty, IntegersMatchTheModel) { run<Value>(MPI_INT64_T, 1); }
TEST_P(RmaProperty, DoublesMatchTheModel) { run<double>(MPI_DOUBLE, 2); }

TEST_P(RmaProperty, MegabytesGoAndComeBack) {
  const Bytes sent = pattern(bytes, me);
  Bytes back(bytes);
  MPI_Win_lock(MPI_LOCK_SHARED, right, 0, win);
  MPI_Put(sent.data(), bytes, MPI_BYTE, right, at(right), bytes, MPI_BYTE, win);
  MPI_Win_flush(right, win);
  MPI_Get_c(back.data(), bytes, MPI_BYTE, right, at(right), bytes, MPI_BYTE, win);
  MPI_Win_unlock(right, win);
  EXPECT_TRUE(back == sent);
}

INSTANTIATE_TEST_SUITE_P(Kinds, RmaProperty, every_kind());

}  // namespace
}  // namespace weft::test
