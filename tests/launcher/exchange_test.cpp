#include "tools/mpiexec/exchange.hpp"

#include <gtest/gtest.h>

#include "platform/text.hpp"

namespace weft::launch {
namespace {

using control::Kind;
using Replies = std::vector<std::string>;

struct ExchangeTest : testing::Test {
  Replies replies;
  Exchange exchange{3, [this](int rank, const control::Message& reply) {
                      replies.push_back(text(rank, ':', reply.kind == Kind::answer ? reply.value : "refused"));
                    }};
};

TEST_F(ExchangeTest, GetWaitsForItsOwnKey) {
  exchange.serve(0, {Kind::get, 2, "port"});
  exchange.serve(1, {Kind::put, 0, "port", "11"});
  exchange.serve(2, {Kind::put, 0, "other", "0"});
  EXPECT_EQ(replies, Replies{});
  exchange.serve(2, {Kind::put, 0, "port", "22"});
  exchange.serve(0, {Kind::get, 1, "port"});
  EXPECT_EQ(replies, (Replies{"0:22", "0:11"}));
}

TEST_F(ExchangeTest, FenceWaitsForAllEachTime) {
  for (int round = 0; round < 2; ++round) {
    replies.clear();
    exchange.serve(2, {Kind::fence});
    exchange.serve(0, {Kind::fence});
    EXPECT_EQ(replies, Replies{});
    exchange.serve(1, {Kind::fence});
    EXPECT_EQ(replies, (Replies{"2:", "0:", "1:"}));
  }
}

TEST_F(ExchangeTest, WhatCanNeverComeIsRefused) {
  exchange.serve(0, {Kind::get, 3, "port"});
  exchange.serve(0, {Kind::get, 2, "port"});
  exchange.serve(1, {Kind::fence});
  exchange.serve(2, {Kind::put, 0, "kept", "yes"});
  exchange.retire(2);
  exchange.serve(1, {Kind::get, 2, "kept"});
  EXPECT_EQ(replies, (Replies{"0:refused", "0:refused", "1:refused", "1:yes"}));
  EXPECT_ANY_THROW(exchange.serve(0, {Kind::answer}));
}

}  // namespace
}  // namespace weft::launch
