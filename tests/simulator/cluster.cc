#include "tests/simulator/cluster.h"

#include "absl/strings/match.h"
#include "google/protobuf/empty.pb.h"
#include "services/game/match/janitor.h"

namespace yearworm::game::simulator {
namespace {

constexpr absl::Duration kClientDeadline = absl::Milliseconds(1200);

// Registering metrics would take longer than a whole simulation, so all share these.
GameMetrics& SharedMetrics() {
  static Metrics registry;
  static GameMetrics metrics(registry);
  return metrics;
}

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): it holds two short strings.
const Credentials kCredentials{.admin_token = kAdminToken,
                               .apps = Apps({}, {.keys = {{HashAppKey(kAppKey), {"app"}}}})};

// A call whose request is there at once.
class UnaryWire final : public Wire, public std::enable_shared_from_this<UnaryWire> {
 public:
  UnaryWire(Process& process, std::string method, std::string request, Cluster::Answered respond)
      : Wire(/*json=*/false),
        process_(process),
        method_(std::move(method)),
        request_(std::move(request)),
        respond_(std::move(respond)) {}

  void Read(const ReadLimits& /*limits*/) override { TellRead(Incoming{request_}); }
  bool Write(const SharedBytes& /*shared*/, absl::string_view /*own*/) override {
    throw std::logic_error("a call has one response");
  }
  void Answer(std::string response) override { End(absl::OkStatus(), response); }
  void Finish(const absl::Status& outcome) override { End(outcome, ""); }
  void Cancel() override { throw std::logic_error("a call is answered"); }
  void Close() { TellClosed(); }

 private:
  void End(const absl::Status& outcome, const std::string& bytes) {
    namespace pb = google::protobuf;
    const std::unique_ptr<pb::Message> response(
        pb::MessageFactory::generated_factory()
            ->GetPrototype(pb::DescriptorPool::generated_pool()->FindMessageTypeByName(
                "yearworm.game.v1." + method_ + "Response"))
            ->New());
    Require(response->ParseFromString(bytes), "a response can be parsed");
    respond_(outcome, *response);
    process_.Post([self = shared_from_this()] { self->Close(); });
  }

  Process& process_;
  const std::string method_;
  const std::string request_;
  const Cluster::Answered respond_;
};

}  // namespace

Replica::Replica(World& world, MemoryDatabase& database, const MarkedDeck& deck,
                 const MatchLimits& limits)
    : process(world),
      log(world, database, process),
      cards(world, deck, process),
      matches(std::make_shared<MatchCache>(process, log.storage(), cards, SharedMetrics(), limits)),
      app(*matches, kCredentials.apps, {}, /*max_streams=*/1000),
      streams(std::make_shared<Streams>(app)),
      dispatcher(process, kCredentials, SharedMetrics().registry, /*database=*/nullptr) {
  AddMethods(dispatcher, *streams);
}

void Replica::Serve(const std::string& method, const std::string& token,
                    const std::shared_ptr<Wire>& wire) {
  const auto route =
      std::ranges::find(dispatcher.routes(), method,
                        [](const Route& each) -> const std::string& { return each.method.name; });
  dispatcher.Serve(*route, {token, "192.0.2.1", /*is_local=*/true}, wire);
}

Cluster::Cluster(World& world, Coverage& coverage)
    : world(world),
      coverage(coverage),
      database(world),
      deck{.size = world.OneIn(4) ? world.Between(10, 20) : world.Between(5, 9)},
      auditor(database),
      tiny_caches_(world.OneIn(3)),
      stream_bytes_(world.OneIn(4) ? world.Between(4000, 12'000) : 1 << 20),
      page_rows_(world.OneIn(2) ? world.Between(2, 6) : MatchLog::kPageRows) {
  if (world.OneIn(5)) limits_.max_pending_commands = world.Between(2, 4);
  if (world.OneIn(2)) limits_.checkpoint_rows = world.Between(2, 9);
  if (!world.OneIn(4)) limits_.erasure_rows = 1;
  database.on_replace = std::bind_front(&Auditor::NoteReplacement, &auditor);
  database.on_insert = [this](const std::string& id, const std::shared_ptr<StoredRow>& row) {
    auditor.CheckRow(id, row);
  };
  for (int index = 0; index < kReplicas; ++index) Start(index);
}

Cluster::~Cluster() {
  for (const Replica& replica : replicas_) {
    for (const auto& close : replica.close_wires) close();
  }
  world.DropTasks();
}

void Cluster::Start(int index) {
  // The last replica has room for all, or the watchers of one match could keep another out for
  // good.
  MatchLimits limits = limits_;
  if (index < kReplicas - 1 && tiny_caches_) limits.max_matches = world.Between(1, 2);
  Replica& replica = replicas_.emplace_back(world, database, deck, limits);
  running_[index] = &replica;
  replica.app.shared.stream_bytes = FairPool(stream_bytes_, 0);
  replica.log.page_rows = page_rows_;
  replica.log.tail_rows = std::min(page_rows_, MatchLog::kTailRows);
  replica.matches->Start([](bool) {});
  replica.streams->Start();
  StartJanitor(*replica.matches, {});
}

void Cluster::Crash(int index) {
  Replica& crashed = replica(index);
  if (crashed.process.crashed()) return;
  crashed.process.Crash();
  for (const auto& tell : std::exchange(crashed.on_crash, {})) world.After(world.Latency(), tell);
  world.After(world.Millis(10, 500), [this, index] { Start(index); });
}

void Cluster::Call(const std::string& method, const std::string& token, std::string request,
                   Answered check, Answered done) {
  const auto waiting = std::make_shared<Answered>(std::move(done));
  const Scheduler::Timer deadline = world.After(kClientDeadline, [waiting] {
    std::exchange(*waiting, nullptr)(absl::DeadlineExceededError(""), google::protobuf::Empty());
  });
  if (world.OneIn(lost_message_odds)) return;
  Replica& replica = AnyReplica();
  auto respond = [=, this, &replica, check = std::move(check), answered = std::make_shared<bool>()](
                     const absl::Status& status, const google::protobuf::Message& response) {
    Require(!std::exchange(*answered, true), "a call is answered once");
    --replica.unanswered_calls;
    if (world.trace != nullptr) {
      world.Trace(method, ": ", ReasonOf(status), " ",
                  std::hash<std::string>()(response.SerializeAsString()));
    }
    if (!status.ok()) ++coverage[ReasonOf(status)];
    check(status, response);
    if (world.OneIn(lost_message_odds)) return;
    const std::shared_ptr<google::protobuf::Message> copy(response.New());
    // Clients read only the answers that give them a match, a token or events.
    if (absl::StartsWith(method, "Create") || method == "ListEvents") copy->CopyFrom(response);
    world.After(world.Latency(), [=, this] {
      world.Cancel(deadline);
      if (*waiting) std::exchange(*waiting, nullptr)(status, *copy);
    });
  };
  replica.process.After(world.Latency(), [&replica, method, token, request = std::move(request),
                                          respond = std::move(respond)] {
    ++replica.unanswered_calls;
    const auto wire = std::make_shared<UnaryWire>(replica.process, method, request, respond);
    replica.close_wires.emplace_back([weak = std::weak_ptr(wire)] {
      if (const auto open = weak.lock()) open->Close();
    });
    replica.Serve(method, token, wire);
    const MatchContext& shared = replica.app.shared;
    Require(shared.waiting_calls.used() <= shared.waiting_calls.capacity() &&
                shared.stream_bytes.used() <= shared.stream_bytes.capacity(),
            "memory is bounded");
  });
}

bool Cluster::IsAtRest() const {
  return std::all_of(running_.begin(), running_.end(), [](const Replica* replica) {
    const MatchContext& shared = replica->app.shared;
    return replica->unanswered_calls == 0 && shared.waiting_calls.used() == 0 &&
           shared.stream_bytes.used() == 0;
  });
}

}  // namespace yearworm::game::simulator
