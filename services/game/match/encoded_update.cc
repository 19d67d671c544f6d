#include "services/game/match/encoded_update.h"

#include "api/timestamp.h"
#include "services/game/rules/wire.h"

namespace yearworm::game {

namespace {

void FillHead(const Row& row, v1::Update& update) {
  update.set_version(row.version);
  update.set_fingerprint(row.fingerprint);
  *update.mutable_time() = ToProto(absl::FromUnixMicros(row.outcome.time_micros()));
}

}  // namespace

void AddEvents(const Row& row, google::protobuf::RepeatedPtrField<v1::Event>& events) {
  for (const v1::Event& event : row.outcome.events()) {
    const std::optional<v1::Event> redacted = rules::Redacted(event);
    *events.Add() = redacted ? *redacted : event;
  }
}

void FillUpdate(const Row& row, v1::Update& update) {
  FillHead(row, update);
  AddEvents(row, *update.mutable_events());
}

EncodedUpdate::EncodedUpdate(const rules::State& state, uint64_t fingerprint, absl::Time now,
                             std::optional<int> viewers)
    : state_(state),
      snapshot_row_{.version = rules::Version(state), .fingerprint = fingerprint},
      row_(snapshot_row_),
      snapshot_(true),
      viewers_(viewers) {
  snapshot_row_.outcome.set_time_micros(absl::ToUnixMicros(now));
}

const std::string& EncodedUpdate::SharedView() {
  constexpr size_t kUsualBytes = 2 << 10;
  if (view_.empty()) {
    view_.reserve(kUsualBytes);
    rules::AppendView(state_, view_);
  }
  return view_;
}

std::string EncodedUpdate::View(rules::Onlooker onlooker) {
  if (!rules::HasOwnView(state_, onlooker)) return SharedView();
  std::string view;
  if (onlooker.access_id == rules::kViewerAccess) {
    rules::AppendView(state_, view, onlooker);
    return view;
  }
  if (all_but_players_.empty()) rules::AppendAllButPlayers(state_, all_but_players_);
  view = all_but_players_;
  rules::AppendPlayers(state_, view, onlooker);
  return view;
}

SharedBytes EncodedUpdate::Bytes(bool with_view, rules::Onlooker onlooker) {
  with_view = with_view || snapshot_;
  if (with_view && rules::HasOwnView(state_, onlooker)) {
    const std::string own = View(onlooker);
    return Encode(&own);
  }
  SharedBytes& encoded = encoded_[with_view];
  if (!encoded) encoded = Encode(with_view ? &SharedView() : nullptr);
  return encoded;
}

SharedBytes EncodedUpdate::Encode(const std::string* shown) const {
  // Kept from one update to the next, to reuse their memory.
  thread_local v1::Update head;
  thread_local std::string update;
  FillHead(row_, head);
  head.set_snapshot(snapshot_);
  head.set_viewers(viewers_.value_or(0));
  std::ignore = head.SerializeToString(&update);
  for (const v1::Event& event : row_.outcome.events()) {
    const std::optional<v1::Event> redacted = rules::Redacted(event);
    rules::AppendField(v1::Update::kEventsFieldNumber, redacted ? *redacted : event, update);
  }
  const absl::string_view view = shown != nullptr ? absl::string_view(*shown) : "";
  if (shown != nullptr) rules::BeginField(v1::Update::kMatchFieldNumber, view.size(), update);
  constexpr size_t kLongestFieldHead = 10;
  std::string bytes;
  bytes.reserve(kLongestFieldHead + update.size() + view.size());
  rules::BeginField(v1::WatchMatchResponse::kUpdateFieldNumber, update.size() + view.size(), bytes);
  bytes.append(update).append(view.data(), view.size());
  return std::make_shared<std::string>(std::move(bytes));
}

}  // namespace yearworm::game
