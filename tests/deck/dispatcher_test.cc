#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <future>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "api/refusal.h"
#include "services/common/server/event_loop.h"
#include "services/common/worker_pool.h"
#include "services/deck/app/limits.h"
#include "services/deck/app/methods.h"
#include "yearworm/deck/v1/deck_service.pb.h"

namespace yearworm::deck {
namespace {

using ::testing::ElementsAre;

constexpr char kAdminToken[] = "the admin's token";
constexpr char kQuizKey[] = "the quiz's key";
constexpr char kBotKey[] = "the bot's key";
constexpr char kRadioKey[] = "the radio's key";

Caller From(const std::string& network, const std::string& client, const std::string& secret = "") {
  return {.secret = secret, .network = network, .is_local = true, .client = client};
}

std::string Repeated(absl::string_view bytes, size_t times) {
  std::string text;
  for (size_t i = 0; i < times; ++i) absl::StrAppend(&text, bytes);
  return text;
}

TEST(ParseRequest, CountsFieldsAtEveryDepthAndInPackedLists) {
  v1::EditSongsRequest edits;
  for (int i = 0; i < 10; ++i) edits.add_edits()->mutable_add()->add_tags("");
  EXPECT_TRUE(ParseRequest(edits.SerializeAsString(), {1000, 30}, edits).ok());
  EXPECT_EQ(ReasonOf(ParseRequest(edits.SerializeAsString(), {1000, 29}, edits)),
            "REQUEST_TOO_LARGE");
  v1::DealRequest deal;
  for (int i = 0; i < 100; ++i) deal.add_revision_ids(1);
  EXPECT_EQ(ReasonOf(ParseRequest(deal.SerializeAsString(), {1000, 50}, deal)),
            "REQUEST_TOO_LARGE");
  // Groups of field 15, each opened and closed.
  EXPECT_EQ(ReasonOf(ParseRequest(Repeated("\x7b\x7c", 30), {1000, 50}, deal)),
            "REQUEST_TOO_LARGE");
}

TEST(ParseRequest, RefusesARequestThatIsCutShortAnywhere) {
  v1::AddSongRequest request;
  request.mutable_song()->set_title("Heroes");
  request.mutable_song()->set_year(1977);
  const std::string bytes = request.SerializeAsString();
  for (size_t size = 1; size < bytes.size(); ++size) {
    EXPECT_EQ(ReasonOf(ParseRequest(bytes.substr(0, size), kSmallRequest, request)),
              "UNREADABLE_REQUEST");
  }
}

TEST(ParseRequest, TakesFiveThousandUpdatesWithEveryListFull) {
  v1::SongEdit edit;
  v1::Song& song = *edit.mutable_update()->mutable_song();
  song.set_song_id(1);
  song.set_year(1977);
  for (std::string* text : {song.mutable_title(), song.mutable_artist(), song.mutable_main_artist(),
                            song.mutable_preview_source(), song.mutable_qr_payload()}) {
    *text = "text";
  }
  for (int i = 0; i < 20; ++i) {
    for (auto* list : {song.mutable_other_titles(), song.mutable_other_artists(),
                       song.mutable_tags(), song.mutable_links()}) {
      list->Add("entry");
    }
  }
  for (int i = 0; i < 9; ++i) edit.mutable_update()->mutable_update_mask()->add_paths("field");
  v1::EditSongsRequest request;
  *request.add_edits() = edit;
  EXPECT_TRUE(
      ParseRequest(Repeated(request.SerializeAsString(), 5000), kManySongsRequest, request).ok());
}

TEST(MemoryBudget, AGreedyClientLeavesRoomAtItsAddressAndAGreedyAddressForOthers) {
  MemoryBudget budget({.bytes = 8000, .bytes_per_call = 10});
  std::vector<std::shared_ptr<MemoryBudget::Share>> held;
  const auto take_all = [&](const Caller& caller) {
    size_t calls = 0;
    for (auto share = budget.Take(caller, 0); share.ok(); share = budget.Take(caller, 0), ++calls) {
      held.push_back(*share);
    }
    return calls;
  };
  EXPECT_EQ(take_all(From("home", "first")), 450U);
  EXPECT_EQ(take_all(From("home", "second")), 112U);
  for (int client = 0; client < 256; ++client) take_all(From("home", absl::StrCat(client)));
  EXPECT_EQ(take_all(From("elsewhere", "other")), 113U);
  held.clear();
  EXPECT_EQ(take_all(From("home", "first")), 450U);
}

TEST(WorkerPool, NetworksTakeTurnsAndSoDoTheClientsOfEach) {
  std::vector<std::string> order;
  {
    std::promise<void> all_queued;
    const std::shared_future<void> start = all_queued.get_future();
    WorkerPool queue({}, /*threads=*/1, /*max_waiting_jobs=*/100);
    ASSERT_TRUE(queue.Submit({"gate", ""}, [start](Connection&) { start.wait(); }).ok());
    for (const std::string name : {"a1", "a1", "a1", "a2", "b1", "b1"}) {
      EXPECT_TRUE(queue
                      .Submit({name.substr(0, 1), name},
                              [&order, name](Connection&) { order.push_back(name); })
                      .ok());
    }
    all_queued.set_value();
  }
  EXPECT_THAT(order, ElementsAre("a1", "b1", "a2", "b1", "a1", "a1"));
}

TEST(WorkerPool, AnAppLeavesAThreadForOthersAndStillGetsAllItsJobsDone) {
  std::atomic<int> done = 0;
  {
    std::promise<void> other_ran;
    const std::shared_future<void> go_on = other_ran.get_future();
    std::promise<void> first_began;
    WorkerPool queue({}, /*threads=*/2, /*max_waiting_jobs=*/100);
    const WorkerPool::Sender app{"quiz", "first"};
    for (int job = 0; job < 5; ++job) {
      const auto wait = [&, go_on, job](Connection&) {
        if (job == 0) first_began.set_value();
        go_on.wait();
        ++done;
      };
      ASSERT_TRUE(queue.Submit(app, wait).ok());
    }
    first_began.get_future().wait();
    ASSERT_TRUE(queue.Submit({"home", ""}, [&](Connection&) { other_ran.set_value(); }).ok());
    go_on.wait();
  }
  EXPECT_EQ(done, 5);
}

// A call whose request comes when the test says, and whose response is never read.
class FakeWire final : public Wire {
 public:
  explicit FakeWire(EventLoop& loop) : Wire(/*json=*/false), loop_(loop) {}

  void Read(const ReadLimits& /*limits*/) override { reading_ = true; }
  bool Write(const SharedBytes& /*shared*/, absl::string_view /*own*/) override { return false; }
  void Answer(std::string /*response*/) override { answer_.set_value(absl::OkStatus()); }
  void Finish(const absl::Status& outcome) override { answer_.set_value(outcome); }
  void Cancel() override { TellClosed(); }

  bool reading() const { return reading_; }
  void Deliver(const absl::StatusOr<std::string>& request) {
    reading_ = false;
    loop_.Await([&] {
      TellRead(request.ok() ? absl::StatusOr<Incoming>(Incoming{*request}) : request.status());
    });
  }
  std::string AwaitReason() { return ReasonOf(answer_.get_future().get()); }

 private:
  EventLoop& loop_;
  bool reading_ = false;
  std::promise<absl::Status> answer_;
};

class DispatcherTest : public ::testing::Test {
 protected:
  DispatcherTest() {
    AddMethods(dispatcher_, backend_);
    loop_.Start();
  }
  ~DispatcherTest() override {
    loop_.Await([&] { std::ranges::for_each(wires_, &FakeWire::Cancel); });
    loop_.Stop();
  }

  std::shared_ptr<FakeWire> Begin(const std::string& name, const Caller& caller) {
    auto wire = wires_.emplace_back(std::make_shared<FakeWire>(loop_));
    for (const Route& route : dispatcher_.routes()) {
      if (route.method.name == name) loop_.Await([&] { dispatcher_.Serve(route, caller, wire); });
    }
    return wire;
  }

  Metrics metrics_;
  EventLoop loop_;
  const DatabaseOptions database_;
  const Credentials credentials_{
      .admin_token = kAdminToken,
      .apps = Apps({{"quiz", kQuizKey}, {"bot", kBotKey}, {"radio", kRadioKey}})};
  Backend backend_{std::nullopt, {}, absl::Hours(1), {}, metrics_};
  Dispatcher dispatcher_{loop_, credentials_, metrics_, &database_};
  std::vector<std::shared_ptr<FakeWire>> wires_;
};

TEST_F(DispatcherTest, HasARowForEachRpc) {
  const auto& service = *v1::DealRequest::descriptor()->file()->service(0);
  for (int i = 0; i < service.method_count(); ++i) {
    EXPECT_EQ(std::ranges::count(dispatcher_.routes(), service.method(i),
                                 [](const Route& route) { return route.method.descriptor; }),
              1)
        << service.method(i)->name();
  }
}

TEST_F(DispatcherTest, CallsThatNeedNoTokenShareNoLaneWithThoseThatDo) {
  for (const Route& open : dispatcher_.routes()) {
    for (const Route& closed : dispatcher_.routes()) {
      if (open.method.descriptor == nullptr || open.method.gate != nullptr ||
          closed.method.gate == nullptr)
        continue;
      EXPECT_NE(open.lane, closed.lane) << open.method.name << " and " << closed.method.name;
    }
  }
}

TEST_F(DispatcherTest, ReadsNothingFromACallerWithoutTheToken) {
  for (const Route& route : dispatcher_.routes()) {
    if (route.method.gate == nullptr) continue;
    const auto call = Begin(route.method.name, From("home", "stranger"));
    EXPECT_FALSE(call->reading()) << route.method.name;
    EXPECT_EQ(call->AwaitReason(), "BAD_TOKEN");
  }
}

TEST_F(DispatcherTest, AnUploadWhoseCallerGoesGivesItsTurnAway) {
  const std::vector calls = {Begin("ImportDeck", From("a", "", kQuizKey)),
                             Begin("ImportDeck", From("a", "", kQuizKey)),
                             Begin("ImportDeck", From("a", "", kQuizKey))};
  loop_.Await([&] {
    calls[1]->Cancel();
    calls[0]->Cancel();
  });
  EXPECT_FALSE(calls[1]->reading());
  EXPECT_TRUE(calls[2]->reading());
}

TEST_F(DispatcherTest, ReadsTwoUploadsAtATime) {
  const Caller admin = From("office", "admin", kAdminToken);
  const std::vector calls = {Begin("ImportDeck", admin), Begin("EditSongs", admin),
                             Begin("ImportDeck", admin)};
  EXPECT_FALSE(calls[2]->reading());
  for (const auto& call : calls) {
    ASSERT_TRUE(call->reading());
    call->Deliver(absl::CancelledError(""));
  }
}

TEST_F(DispatcherTest, ReadsOneUploadOfAnAppAtATimeAndAppsTakeTurns) {
  const auto upload = [&](const std::string& network, const std::string& key) {
    return Begin("ImportDeck", From(network, "", key));
  };
  const std::vector calls = {upload("a", kQuizKey), upload("b", kQuizKey), upload("a", kBotKey),
                             upload("a", kRadioKey)};
  EXPECT_FALSE(calls[1]->reading());
  for (const int next : {0, 3, 1, 2}) {
    ASSERT_TRUE(calls[next]->reading()) << next;
    calls[next]->Deliver(absl::CancelledError(""));
  }
}

TEST_F(DispatcherTest, AnAppAtManyAddressesLeavesRoomForOthers) {
  for (const std::string method : {"ImportDeck", "LookUpSongs", "ListSongs"}) {
    std::vector<std::shared_ptr<FakeWire>> calls;
    calls.reserve(1002);
    for (int network = 0; network < 1000; ++network) {
      calls.push_back(Begin(method, From(absl::StrCat(network), "", kQuizKey)));
    }
    EXPECT_EQ(calls.back()->AwaitReason(), "OVERLOADED") << method;
    EXPECT_TRUE(calls.emplace_back(Begin(method, From("0", "", kBotKey)))->reading()) << method;
    calls.back()->Deliver(absl::CancelledError(""));
    for (const auto& call : calls) {
      if (call->reading()) call->Deliver(absl::CancelledError(""));
    }
  }
}

TEST_F(DispatcherTest, RefusesOnlyTheClientThatLeavesItsResponsesUnread) {
  v1::RenderQrRequest request;
  request.set_payload("x");
  std::vector<std::shared_ptr<FakeWire>> unread;
  const auto draw = [&](const std::string& client) {
    const auto call = unread.emplace_back(Begin("RenderQr", From("home", client)));
    if (call->reading()) call->Deliver(request.SerializeAsString());
    return call->AwaitReason();
  };
  while (unread.size() < 1000 && draw("slow") == "OK") {
  }
  EXPECT_EQ(draw("slow"), "OVERLOADED");
  EXPECT_EQ(draw("other"), "OK");
}

}  // namespace
}  // namespace yearworm::deck
