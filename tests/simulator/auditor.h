// Holds all that the replicas commit and say to the guarantees of docs/architecture.md.
#ifndef YEARWORM_TESTS_SIMULATOR_AUDITOR_H_
#define YEARWORM_TESTS_SIMULATOR_AUDITOR_H_

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "services/game/rules/rules.h"
#include "tests/simulator/memory_database.h"
#include "yearworm/game/v1/game_service.pb.h"

namespace yearworm::game::simulator {

// What was true when a call was sent, against which its answer is judged.
struct Sent {
  std::string match_id;
  std::string token_hash;
  // The key of the call's receipt. 0 for a read.
  uint64_t receipt_key = 0;
  int era = 0;
  int durable_version = 0;
};

// It works out every version of every history from the database's rows alone. A broken guarantee
// throws std::logic_error.
class Auditor {
 public:
  explicit Auditor(MemoryDatabase& database) : database_(database) {}

  // Notes a call as it leaves its client. `move` is null unless it is a move.
  Sent NoteCall(const std::string& match_id, const std::string& token_hash, uint64_t receipt_key,
                const v1::Move* move);
  // The database's clock has been set. Replicas may go by any earlier setting for a while.
  void NoteClock() { largest_clock_error_ = std::max(largest_clock_error_, database_.clock_error); }

  void CheckRow(const std::string& match_id, const std::shared_ptr<StoredRow>& stored);
  // An erasure has taken a guess out of a row, and has yet to end. From now on, a replica may know
  // the match's guesses or not.
  void NoteReplacement(const std::string& match_id, uint64_t before, uint64_t after);

  // Each is called at the moment at which a replica sends it.
  // `view` is null for a move on a stream, whose answer has only the version.
  void CheckAcknowledgement(const Sent& sent, int version, const v1::Match* view);
  void CheckView(const Sent& sent, const v1::Match& view, bool current);
  void CheckRefusal(const Sent& sent, const absl::Status& refusal);
  // `previous` is the fingerprint of the client's last update, where it has one.
  void CheckDelivery(const Sent& sent, const v1::Update& update, std::optional<uint64_t> previous);
  // For two updates that follow each other on one stream of Together.
  void CheckSkipped(const Sent& sent, const v1::Update& update, uint64_t previous) const;
  // What holds of an update whoever gets it. `bytes` are those of the message that it is in.
  void CheckContent(const v1::Update& update, absl::string_view bytes);

  // Whether the caller's player has been removed from the match.
  bool WasRemoved(const Sent& sent) const;
  // The marks of the songs that no row of the match has shown.
  uint64_t NeverShown(const std::string& match_id) const;

  // The state at the end of the match's log. Null if there is no such match.
  const rules::State* StateOf(const std::string& match_id) const;

 private:
  struct Version {
    std::shared_ptr<StoredRow> stored;
    const Version* previous;
    rules::State state;
    std::string view;
    // The marks of what is still secret.
    uint64_t secrets = 0;
    // The tokens whose players have been removed before this version, or by it.
    std::vector<std::string> removed_before, removed;
  };
  using Events = google::protobuf::RepeatedPtrField<v1::Event>;
  struct MoveCall {
    std::string token_hash;
    v1::Move move;
  };

  const Version* Head(const std::string& match_id) const;
  // Null if there has been no such row.
  const Version* WithFingerprint(uint64_t fingerprint) const;
  // Whether two views or events are the same, as far as they have to be in this match.
  bool Agree(const std::string& match_id, const google::protobuf::Message& one,
             const google::protobuf::Message& other) const;
  bool Agree(const std::string& match_id, const Events& one, const Events& other) const;
  bool IsViewOf(const Version& version, const v1::Match& shown) const;
  void CheckDecision(const rules::State& before, const Row& row);
  static void CheckErasure(const Version& version);
  void CheckNames(const Version& version) const;
  static void Describe(Version& version);
  // Checks that `sent`'s caller may hear of `version` now.
  static void CheckHeard(const Sent& sent, const Version& version);
  const Version& Find(const v1::Update& update) const;
  const Version& FindByView(const Sent& sent, const v1::Match& view);

  MemoryDatabase& database_;
  // Of every history that there has been, by fingerprint.
  std::map<uint64_t, Version> versions_;
  std::multimap<std::pair<std::string, int>, const Version*> by_number_;
  // The versions whose rows have been replaced, by their new fingerprints, and their matches.
  std::map<uint64_t, const Version*> replaced_;
  std::set<std::string> half_erased_;
  // By receipt key.
  std::map<uint64_t, MoveCall> moves_;
  absl::Duration largest_clock_error_;
};

}  // namespace yearworm::game::simulator

#endif  // YEARWORM_TESTS_SIMULATOR_AUDITOR_H_
