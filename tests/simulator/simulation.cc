#include "tests/simulator/simulation.h"

#include <algorithm>
#include <list>

#include "services/game/app/requests.h"
#include "services/game/match/identifiers.h"
#include "tests/simulator/client.h"
#include "tests/simulator/faults.h"
#include "tests/simulator/feed_reader.h"

namespace yearworm::game::simulator {
namespace {

using google::protobuf::Message;

constexpr absl::Duration kTimeToFinish = absl::Seconds(100);

// People who play a match together, and perhaps its rematch. Each token has a client in each match.
class Table {
 public:
  // `key` is that of the app that makes the match, or empty.
  Table(Cluster& cluster, int number, std::string key)
      : cluster_(cluster),
        world_(cluster.world),
        name_(absl::StrCat("the request of table ", number)),
        key_(std::move(key)) {}

  void Create() {
    v1::CreateMatchRequest request;
    request.set_request_id(name_);
    request.add_player_names("Host");
    if (world_.OneIn(3)) request.set_group("the secret of all tables");
    v1::Settings& settings = *request.mutable_settings();
    settings.set_target(world_.OneIn(6) ? 3 : 2);
    settings.set_challenge_window_seconds(world_.OneIn(4) ? 1 : 0);
    settings.set_challenge_answer_seconds(1);
    settings.set_result_seconds(world_.Between(0, 1));
    settings.set_allow_late_joins(world_.OneIn(2));
    if (world_.OneIn(4)) settings.set_preview_seconds(1);
    if (world_.OneIn(4)) settings.set_turn_seconds(1);
    if (world_.OneIn(5)) settings.set_mode(world_.OneIn(2) ? v1::MODE_CO_OP : v1::MODE_EXPERT);
    // These players never know a year, so they would play Expert to the end of the deck.
    if (settings.mode() == v1::MODE_EXPERT || world_.OneIn(8)) settings.set_rounds(2);
    if (settings.mode() == v1::MODE_CO_OP) settings.set_starting_tokens(world_.Between(1, 2));
    const bool together = settings.mode() != v1::MODE_CO_OP && world_.OneIn(5);
    if (together) {
      settings.set_together(true);
      settings.set_preview_seconds(world_.Between(0, 1));
      settings.set_rounds(3);
    }
    Enter<v1::CreateMatchResponse>("CreateMatch", request, [this, together](const auto& created) {
      AddMatch(created.match_id());
      AddToken(created.access_token());
      for (int guests = world_.Between(1, together ? 6 : 2); guests > 0; --guests) {
        world_.After(world_.Millis(0, 300),
                     [this, guests, code = created.join_code()] { Join(code, guests); });
      }
    });
  }

  bool IsDone() const {
    return !matches_.empty() && std::all_of(clients_.begin(), clients_.end(),
                                            [](const Client& client) { return client.IsDone(); });
  }

  void Stop() {
    for (Client& client : clients_) client.Stop();
  }

 private:
  void Join(const std::string& code, int number) {
    v1::JoinMatchRequest request;
    request.set_request_id(absl::StrCat(name_, ", guest ", number));
    request.set_join_code(code);
    if (!world_.OneIn(5)) request.add_player_names(absl::StrCat("Guest ", number));
    if (!request.player_names().empty() && world_.OneIn(4)) request.set_team("Guests");
    // Known in advance, since a join that its client has given up on can still take a seat.
    AddToken(DeriveAccessToken(matches_.front(), request.request_id()));
    Enter<v1::JoinMatchResponse>("JoinMatch", request, [](const auto&) {});
  }

  template <typename Response, typename Request, typename Done>
  void Enter(const char* method, const Request& request, Done done) {
    Sent sent{.receipt_key = ReceiptFor({}, request.request_id(), "", "")->key};
    const auto accepted = [this](Sent call, const Message& message) {
      const auto& response = static_cast<const Response&>(message);
      call.token_hash = HashAccessToken(response.access_token());
      cluster_.auditor.CheckAcknowledgement(call, response.match().version(), &response.match());
      if (first_id_.empty()) first_id_ = response.match_id();
      Require(response.match_id() == first_id_, "a retried create makes no second match");
    };
    SendCommand(
        cluster_, method, key_, request.SerializeAsString(), [sent] { return sent; }, accepted,
        [done](const absl::Status& status, const Message& response) {
          if (status.ok()) done(static_cast<const Response&>(response));
        });
  }

  void AddMatch(const std::string& id) {
    if (std::find(matches_.begin(), matches_.end(), id) != matches_.end()) return;
    matches_.push_back(id);
    if (matches_.size() > 1) ++cluster_.coverage["rematch"];
    for (const std::string& token : tokens_) AddClient(id, token);
  }

  void AddToken(const std::string& token) {
    tokens_.push_back(token);
    for (const std::string& id : matches_) AddClient(id, token);
  }

  void AddClient(const std::string& id, const std::string& token) {
    std::function<void(const std::string&)> on_rematch;
    if (id == matches_.front()) on_rematch = [this](const std::string& next) { AddMatch(next); };
    Client& client = clients_.emplace_back(cluster_, id, token, on_rematch);
    world_.After(world_.Millis(10, 60), [&client] { client.Start(); });
  }

  Cluster& cluster_;
  World& world_;
  const std::string name_;
  const std::string key_;
  std::string first_id_;
  std::vector<std::string> matches_;
  std::vector<std::string> tokens_;
  std::list<Client> clients_;
};

void RunFor(World& world, absl::Duration time) {
  bool over = false;
  world.After(time, [&over] { over = true; });
  while (!over) world.Step();
}

}  // namespace

void Simulate(uint64_t seed, Coverage& coverage, std::string* trace) {
  World world(seed);
  world.trace = trace;
  Cluster cluster(world, coverage);
  std::list<Table> tables;
  const bool has_app = world.OneIn(2);
  FeedReader feed(cluster);
  if (has_app) feed.Start();
  for (int number = world.OneIn(3) ? 2 : 1; number > 0; --number) {
    Table& table = tables.emplace_back(cluster, number, has_app && !world.OneIn(8) ? kAppKey : "");
    world.After(world.Millis(10, 100), [&table] { table.Create(); });
  }
  Faults faults(cluster);
  RunFor(world, world.Millis(800, world.OneIn(5) ? 5000 : 2200));

  faults.Stop();
  const absl::Duration deadline = world.now() + kTimeToFinish;
  do {
    Require(world.now() < deadline, "every match can finish once the faults stop");
    RunFor(world, absl::Milliseconds(100));
  } while (!std::all_of(tables.begin(), tables.end(), [](const Table& t) { return t.IsDone(); }));

  cluster.closing = true;
  for (Table& table : tables) table.Stop();
  while (!cluster.IsAtRest() || (has_app && !feed.IsDone())) {
    Require(world.now() < deadline,
            "every call is answered, and nothing is held for those who left");
    RunFor(world, absl::Milliseconds(100));
  }
  if (has_app) feed.CheckAll();
}

}  // namespace yearworm::game::simulator
