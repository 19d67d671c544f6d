#include "tests/simulator/faults.h"

#include "yearworm/game/v1/admin_service.pb.h"

namespace yearworm::game::simulator {

Faults::Faults(Cluster& cluster) : cluster_(cluster), world_(cluster.world) {
  for (int kind = 0; kind < kKinds; ++kind) {
    if (world_.OneIn(3) || (kind == kErasure && cluster.chatty))
      kinds_.push_back(static_cast<Kind>(kind));
  }
  const auto sometimes = [&](int low, int high) {
    return world_.OneIn(2) ? 0 : world_.Between(low, high);
  };
  cluster.database.lost_answer_odds = sometimes(10, 60);
  cluster.database.unconfirmed_commit_odds = sometimes(3, 20);
  cluster.database.failover_odds = sometimes(1, 3);
  cluster.database.lost_notification_odds = sometimes(1, 5);
  cluster.database.frozen_erasure_odds = sometimes(1, 3);
  cluster.lost_message_odds = sometimes(15, 60);
  if (!kinds_.empty()) ScheduleNext();
}

void Faults::Stop() {
  world_.Trace("the faults stop");
  world_.calm = true;
  MemoryDatabase& database = cluster_.database;
  database.lost_answer_odds = database.unconfirmed_commit_odds = cluster_.lost_message_odds = 0;
  database.lost_notification_odds = database.failover_odds = database.frozen_erasure_odds = 0;
  cluster_.coverage["answers shared a commit"] += database.shared_commits[absl::StatusCode::kOk];
  cluster_.coverage["a shared commit came second"] +=
      database.shared_commits[absl::StatusCode::kAborted];
  cluster_.coverage["a shared commit was left in doubt"] +=
      database.shared_commits[absl::StatusCode::kUnavailable];
  cluster_.coverage["a statement waited for a lock"] += database.waits_for_locks;
  cluster_.coverage["a replica froze inside an erasure"] += database.frozen_erasures;
  cluster_.coverage["a failover lost a row"] += database.rows_lost_in_failovers();
  cluster_.coverage["a match was loaded from a checkpoint"] += database.checkpoints_read;
}

void Faults::ScheduleNext() {
  world_.After(world_.Millis(20, 700), [this] {
    if (world_.calm) return;
    Cause(kinds_[world_.Between(0, static_cast<int>(kinds_.size()) - 1)]);
    ScheduleNext();
  });
}

void Faults::Hold(bool& flag, bool value) {
  flag = value;
  world_.After(world_.Millis(20, 700), [&flag, value] { flag = !value; });
}

void Faults::Cause(Kind kind) {
  constexpr const char* kNames[kKinds] = {
      "crash",         "pause",    "drain",      "database down", "standby down",
      "failover",      "restore",  "clock jump", "deck down",     "deck edit",
      "older release", "operator", "erasure"};
  const int index = world_.Between(0, Cluster::kReplicas - 1);
  world_.Trace("fault: ", kNames[kind], " ", index);
  ++cluster_.coverage[kNames[kind]];
  Replica& replica = cluster_.replica(index);
  MemoryDatabase& database = cluster_.database;
  switch (kind) {
    case kCrash:
      return cluster_.Crash(index);
    case kPause:
      return replica.process.Pause(world_.OneIn(10) ? world_.Millis(5000, 6000)
                                                    : world_.Millis(50, 1500));
    case kDrain:
      replica.process.Post([&replica] { replica.streams->Drain(); });
      world_.After(world_.Millis(10, 1200), [this, index, &replica] {
        if (&cluster_.replica(index) == &replica) cluster_.Crash(index);
      });
      return;
    case kDatabaseDown:
      return Hold(database.reachable, false);
    case kStandbyDown:
      return Hold(database.standby_present, false);
    case kFailover:
      return database.FailOver();
    case kRestore:
      return database.Restore(world_.Between(1, 6));
    case kClockJump:
      database.clock_error += world_.Millis(0, 3000) - absl::Milliseconds(1500);
      return cluster_.auditor.NoteClock();
    case kDeckDown:
      return Hold(cluster_.deck.reachable, false);
    case kDeckEdit:
      ++cluster_.deck.revision;
      return;
    case kOlderRelease:
      return Hold(replica.log.outdated, true);
    case kErasure:
      return EraseAPlayer();
    case kOperator:
    case kKinds:
      return EndOrDeleteAMatch();
  }
}

std::string Faults::AnyMatch() {
  const auto& matches = cluster_.database.matches();
  if (matches.empty()) return "";
  return std::next(matches.begin(), world_.Between(0, static_cast<int>(matches.size()) - 1))->first;
}

void Faults::EraseAPlayer() {
  v1::ErasePlayerRequest request;
  request.set_match_id(AnyMatch());
  request.set_name(world_.OneIn(2) ? "Host" : "Guest 1");
  const auto count = [&coverage = cluster_.coverage](const absl::Status& status,
                                                     const google::protobuf::Message&) {
    if (status.ok()) ++coverage["a player was erased"];
  };
  cluster_.Call("ErasePlayer", kAdminToken, request.SerializeAsString(), count,
                [](const absl::Status&, const google::protobuf::Message&) {});
}

void Faults::EndOrDeleteAMatch() {
  // Both calls have only the match's id.
  v1::EndMatchRequest request;
  request.set_match_id(AnyMatch());
  const auto ignore = [](const absl::Status&, const google::protobuf::Message&) {};
  cluster_.Call(world_.OneIn(6) ? "DeleteMatch" : "EndMatch", kAdminToken,
                request.SerializeAsString(), ignore, ignore);
}

}  // namespace yearworm::game::simulator
