#include "client/play/session.h"

#include <sys/eventfd.h>
#include <unistd.h>

#include <random>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "api/refusal.h"
#include "api/timestamp.h"
#include "client/play/news.h"
#include "client/play/together.h"
#include "client/rpc/player_ids.h"
#include "client/text/describe.h"

namespace yearworm::play {
namespace {

constexpr absl::Duration kStallAfter = absl::Seconds(2);
constexpr absl::Duration kBotRetryDelay = absl::Milliseconds(500);

absl::StatusOr<v1::Match> StartMatch(const client::GameClient& client, const std::string& id) {
  v1::StartMatchRequest request;
  request.set_match_id(id);
  ASSIGN_OR_RETURN(const v1::StartMatchResponse started, client.Call(request));
  return started.match();
}

}  // namespace

Session::Session(Seating seating, const v1::GetMatchResponse& first, Pace pace)
    : seating_(std::move(seating)),
      bots_(pace, seating_.seed.value_or(std::random_device()())),
      skew_(FromProto(first.server_time()) - absl::Now()),
      wake_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  seating_.client = seating_.client.WithPatience(absl::InfiniteDuration());
  table_.access_id = first.access_id();
  table_.now = FromProto(first.server_time());
  Follow(first.match());
}

Session::~Session() {
  // The threads write to the descriptor, so they go first.
  watcher_ = {};
  caller_ = {};
  media_fetcher_ = {};
  link_fetcher_ = {};
  close(wake_);
}

Session::News Session::Poll(bool people_occupied) {
  eventfd_t ignored = 0;
  eventfd_read(wake_, &ignored);
  std::vector<std::function<void()>> inbox;
  {
    const std::lock_guard lock(mutex_);
    inbox.swap(inbox_);
  }
  for (const auto& work : inbox) work();

  table_.now = absl::Now() + skew_;
  table_.reconnecting = stream_broken_ || stalled();
  if (!busy()) PrepareToPlay();
  if (!busy()) {
    if (auto move = bots_.TakeDueMove(table_, people_occupied)) SendAs(Sender::kBot, {*move});
  }
  table_.bot_pause = busy() || people_occupied ? std::nullopt : bots_.pause();
  return std::exchange(news_, {});
}

bool Session::stalled() const { return busy() && absl::Now() - call_start_ > kStallAfter; }

void Session::Send(std::vector<v1::Move> moves) { SendAs(Sender::kPerson, std::move(moves)); }

void Session::LetStand(std::vector<v1::Move> passes) {
  bots_.EndPause();
  eventfd_write(wake_, 1);
  if (!passes.empty()) SendAs(Sender::kBot, std::move(passes));
}

void Session::Start() {
  Run(Sender::kPerson, [id = table_.view.match_id()](const client::GameClient& client) {
    return StartMatch(client, id);
  });
}

void Session::Rematch() {
  Run(Sender::kPerson,
      [seating = seating_, table = table_](const auto& client) -> absl::StatusOr<v1::Match> {
        client::LastMatch last = seating.last;
        last.match_id = table.view.rematch_id();
        if (last.match_id.empty()) {
          v1::CreateRematchRequest request;
          request.set_match_id(table.view.match_id());
          ASSIGN_OR_RETURN(const auto created, client.Call(request));
          last.match_id = created.match().match_id();
        }
        RETURN_IF_ERROR(seating.saved.CarryOver(table.view.match_id(), last.match_id));
        RETURN_IF_ERROR(seating.saved.SetLast(last));
        ASSIGN_OR_RETURN(const auto found, client.GetMatch(last.match_id));
        const bool start = table.IsHost() && !seating.online && !table.HasRemotePlayers() &&
                           found.match().phase() == v1::PHASE_LOBBY;
        return start ? StartMatch(client, last.match_id) : found.match();
      });
}

v1::GetMediaRequest Session::MediaRequest() const {
  v1::GetMediaRequest request;
  request.set_match_id(table_.view.match_id());
  request.set_draw(table_.view.turn().draw());
  return request;
}

v1::GetMediaResponse Session::FetchMedia(const v1::GetMediaRequest& request,
                                         const std::stop_token& stop) const {
  v1::GetMediaResponse media =
      seating_.client.WithStop(stop).Call(request).value_or(v1::GetMediaResponse());
  media.set_draw(request.draw());
  return media;
}

void Session::FetchPreview() {
  media_fetcher_ = std::jthread([this, request = MediaRequest()](const std::stop_token& stop) {
    const v1::GetMediaResponse media = FetchMedia(request, stop);
    if (!stop.stop_requested()) Post([this, media] { news_.media = media; });
  });
}

// A view hides a link that spells its song out. The server may have another, or a search for the
// host.
void Session::ShowLink() {
  table_.search.clear();
  if (!table_.HasSong() || !table_.view.turn().qr_payload_is_search()) return;
  const std::pair card(table_.view.match_id(), table_.view.turn().draw());
  if (std::exchange(linkless_card_, card) == card) {
    if (found_link_.qr_payload_is_search()) {
      table_.search = found_link_.qr_payload();
    } else {
      table_.view.mutable_turn()->set_qr_payload(found_link_.qr_payload());
    }
    return;
  }
  found_link_.Clear();
  link_fetcher_ = std::jthread([this, card, request = MediaRequest()](const std::stop_token& stop) {
    Post([this, card, media = FetchMedia(request, stop)] {
      if (card != linkless_card_) return;
      found_link_ = media;
      news_.found_link = true;
      ShowLink();
    });
  });
}

void Session::Post(std::function<void()> work) {
  const std::lock_guard lock(mutex_);
  inbox_.push_back(std::move(work));
  eventfd_write(wake_, 1);
}

// The table changes only through the stream, so that each event is told once and in order.
void Session::Follow(const v1::Match& view) {
  v1::Update snapshot;
  snapshot.set_version(view.version());
  snapshot.set_snapshot(true);
  *snapshot.mutable_match() = view;
  stream_broken_ = false;
  prepared_ = false;
  table_.away.clear();
  claim_ = client::SeatClaim(seating_.saved, view.match_id(), table_.access_id);
  Apply(snapshot);

  v1::WatchMatchRequest request;
  request.set_match_id(view.match_id());
  request.set_after_version(view.version());
  request.set_await_rematch(true);
  request.set_own_guess(true);
  // The line serves one watch at a time.
  watcher_ = {};
  watcher_ = std::jthread([this, request](const std::stop_token& stop) {
    // The last words of an earlier match's stream may still be in the inbox.
    const auto post = [&](std::function<void()> work) {
      Post([this, id = request.match_id(), work = std::move(work)] {
        if (id == table_.view.match_id()) work();
      });
    };
    client::WatchObserver observer;
    observer.on_update = [&](const v1::Update& update) { post([this, update] { Apply(update); }); };
    observer.on_heartbeat = [&](const v1::Heartbeat& beat) {
      post([this, skew = FromProto(beat.server_time()) - absl::Now()] { skew_ = skew; });
      post([this, beat] {
        NoteAway({beat.away_access_ids().begin(), beat.away_access_ids().end()});
      });
    };
    observer.on_reconnecting = [&](const absl::Status&) {
      post([this] { stream_broken_ = true; });
    };
    observer.on_reconnected = [&] { post([this] { stream_broken_ = false; }); };
    const absl::Status ended = seating_.client.WithStop(stop).Watch(request, observer, &line_);
    if (!stop.stop_requested()) post([this, ended] { failure_ = ended; });
  });
}

void Session::Apply(const v1::Update& update) {
  table_.view = update.match();
  if (table_.IsTogether()) ArrangeTogether(table_);
  ShowLink();
  if (update.snapshot()) {
    awaited_version_ = 0;
    // It may name a player who has been erased.
    table_.news.clear();
  }
  const std::string& server = seating_.last.server;
  if (seating_.online || table_.HasRemotePlayers() || !server.empty()) {
    table_.join_command = absl::StrCat("yearworm play --join ", table_.view.join_code(),
                                       server.empty() ? "" : " --server ", server);
  }
  table_.news = NewsAfter(table_.news, update);
  news_.updates.push_back(update);
}

void Session::NoteAway(const std::set<int>& away) {
  for (const int access_id : away) {
    if (!table_.away.contains(access_id))
      news_.remarks.push_back(client::DescribeAbsence(access_id, table_.view));
  }
  table_.away = away;
}

// Once for each match, when its settings can no longer change.
void Session::PrepareToPlay() {
  if (table_.view.phase() == v1::PHASE_LOBBY || table_.view.finished() ||
      std::exchange(prepared_, true))
    return;
  const auto remark = [this](const std::string& sentence) {
    if (sentence.empty()) return;
    news_.remarks.push_back(sentence);
    absl::StrAppend(&table_.news, table_.news.empty() ? "" : " ", sentence);
  };
  remark(client::DescribeShortDeck(table_.view));
  if (table_.Bots().empty()) return;
  // As a call, so that the bots wait for it.
  Run(Sender::kBot, [this, remark, view = table_.view](const client::GameClient& /*client*/) {
    Post([this, remark,
          songs = seating_.read_songs ? seating_.read_songs(view.settings()) : SongBook()] {
      table_.bots_know_songs = !songs.empty();
      bots_.Learn(songs);
      remark(DescribeBots(table_));
    });
    return view;
  });
}

void Session::SendAs(Sender sender, std::vector<v1::Move> moves) {
  for (v1::Move& move : moves) client::AddPlayerIds(table_.view, move);
  Run(sender,
      [&line = line_, id = table_.view.match_id(),
       moves = std::move(moves)](const client::GameClient& client) -> absl::StatusOr<v1::Match> {
        v1::Match after;
        after.set_match_id(id);
        for (const v1::Move& move : moves) {
          ASSIGN_OR_RETURN(const int version, client.Move(id, move, line));
          after.set_version(version);
        }
        return after;
      });
}

void Session::Run(Sender sender, Call call) {
  calling_ = true;
  call_start_ = absl::Now();
  caller_ = std::jthread([this, sender, call = std::move(call)](const std::stop_token& stop) {
    Post([this, sender, outcome = call(seating_.client.WithStop(stop))] {
      Finish(sender, outcome);
    });
  });
}

void Session::Finish(Sender sender, const absl::StatusOr<v1::Match>& outcome) {
  calling_ = false;
  if (outcome.ok() && outcome->match_id() != table_.view.match_id()) {
    Follow(*outcome);
  } else if (outcome.ok()) {
    awaited_version_ = outcome->version();
  } else if (sender == Sender::kBot) {
    // Someone else moved first.
    bots_.RetryAt(table_.now + kBotRetryDelay);
  } else {
    news_.refusal = outcome.status();
  }
}

}  // namespace yearworm::play
