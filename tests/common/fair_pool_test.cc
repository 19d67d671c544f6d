#include "services/common/fair_pool.h"

#include <gtest/gtest.h>

#include <future>

#include "services/common/worker_pool.h"

namespace yearworm {
namespace {

size_t TakeAllowed(FairPool::Lease& lease) {
  while (lease.Resize(lease.amount() + 1)) {
  }
  return lease.amount();
}

TEST(FairPool, GreedyOwnersAlwaysLeaveSomethingForANewcomer) {
  FairPool pool(1024, /*allowance=*/1);
  FairPool::Lease ann = pool.Open("Ann"), also_ann = pool.Open("Ann"), bo = pool.Open("Bo");
  EXPECT_EQ(TakeAllowed(ann), 768);
  EXPECT_EQ(TakeAllowed(also_ann), 0);
  EXPECT_EQ(TakeAllowed(bo), 192);
  EXPECT_TRUE(pool.Open("Cy").Resize(48));
  EXPECT_EQ(pool.used(), 960);
  ann = {};
  EXPECT_EQ(pool.used(), 192);
}

TEST(FairPool, APoolWithinTheAllowanceCanBeFilledAndNoFurther) {
  FairPool pool(8, /*allowance=*/256);
  FairPool::Lease ann = pool.Open("Ann");
  EXPECT_EQ(TakeAllowed(ann), 8);
  EXPECT_FALSE(pool.Open("Bo").Resize(1));
}

TEST(FairPool, AnOwnerGainsNothingByManyMembersAndOneMemberLeavesRoomForTheOthers) {
  FairPool pool(1600, /*allowance=*/100);
  std::vector<FairPool::Lease> leases;
  const auto take_all = [&](const std::string& owner, const std::string& member) {
    FairPool::Lease& lease = leases.emplace_back(pool.Open(owner, member));
    while (lease.Resize(lease.amount() + 1)) continue;
    return lease.amount();
  };
  EXPECT_EQ(take_all("the pub", "Ann"), 900U);
  EXPECT_EQ(take_all("the pub", "Bo"), 225U);
  for (int guest = 0; guest < 100; ++guest) take_all("the pub", std::to_string(guest));
  EXPECT_LE(pool.used(), 1200U);
  EXPECT_GE(take_all("home", "Cy"), 225U);
}

TEST(WorkerPool, OwnersTakeTurnsAndNoneFillsTheQueue) {
  std::string order;
  {
    std::promise<void> started, release;
    WorkerPool pool({}, /*threads=*/1, /*max_waiting_jobs=*/8);
    ASSERT_TRUE(pool.Submit({"first"},
                            [&](Connection&) {
                              started.set_value();
                              release.get_future().wait();
                            })
                    .ok());
    started.get_future().wait();
    while (pool.Submit({"Ann"}, [&](Connection&) { order += 'a'; }).ok()) {
    }
    EXPECT_TRUE(pool.Submit({"Bo"}, [&](Connection&) { order += 'b'; }).ok());
    release.set_value();
  }
  EXPECT_EQ(order, "abaaaaa");
}

}  // namespace
}  // namespace yearworm
