#include "services/game/cards/deals.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

namespace yearworm::game {
namespace {

using deck::v1::DealRequest;
using deck::v1::DealResponse;

DealRequest NewShuffle(const std::string& app, const v1::Settings& settings, Scheduler& random) {
  DealRequest request;
  request.set_app(app);
  *request.mutable_decks() = settings.decks();
  if (settings.decks().empty()) request.add_decks("builtin");
  request.set_shuffle_key(settings.has_seed() ? absl::StrCat("seed ", settings.seed())
                                              : random.RandomBytes(32));
  return request;
}

}  // namespace

DealRequest SameShuffle(const std::string& app, const stored::Shuffle& shuffle) {
  DealRequest request;
  request.set_app(app);
  *request.mutable_revision_ids() = shuffle.revision_ids();
  request.set_shuffle_key(shuffle.key());
  request.set_shuffle_version(shuffle.version());
  return request;
}

DealRequest RequestFor(const std::string& app, const v1::Settings& settings,
                       const rules::DealWanted& wanted, const stored::HeardSongs* heard,
                       Scheduler& random) {
  const stored::Shuffle* shuffle = wanted.shuffle;
  DealRequest request =
      shuffle != nullptr ? SameShuffle(app, *shuffle) : NewShuffle(app, settings, random);
  // A match stays with the kind of shuffle that it began with.
  const bool unheard_first =
      shuffle != nullptr ? rules::DealsUnheardFirst(shuffle->version()) : !settings.has_seed();
  if (unheard_first && (heard != nullptr || !wanted.heard_before.empty())) {
    deck::v1::ListeningHistory& history = *request.mutable_history();
    if (heard != nullptr) {
      *history.mutable_heard_keys() = heard->keys();
      *history.mutable_heard_song_ids() = heard->song_ids();
    } else {
      history.mutable_heard_keys()->Add(wanted.heard_before.begin(), wanted.heard_before.end());
    }
    history.mutable_dealt_keys()->Add(wanted.dealt_keys->begin(), wanted.dealt_keys->end());
  } else if (shuffle != nullptr) {
    request.set_offset((shuffle->start() + wanted.dealt_before) % std::max(shuffle->size(), 1));
  }
  request.set_count(wanted.count);
  request.set_with_typos(settings.forgive_typos());
  deck::v1::SongFilter& filter = *request.mutable_filter();
  if (settings.has_min_year()) filter.set_min_year(settings.min_year());
  if (settings.has_max_year()) filter.set_max_year(settings.max_year());
  *filter.mutable_tags() = settings.tags();
  filter.set_exclude_explicit(settings.exclude_explicit());
  return request;
}

void AddSongs(const DealResponse& response, rules::Supply& supply) {
  for (int index = 0; index < response.songs_size(); ++index) {
    const deck::v1::Song& song = response.songs(index);
    stored::Song& card = supply.songs.emplace_back();
    card.set_title(song.title());
    card.set_artist(song.artist());
    card.set_main_artist(song.main_artist());
    card.set_year(song.year());
    *card.mutable_other_titles() = song.other_titles();
    *card.mutable_other_artists() = song.other_artists();
    card.set_qr_payload(song.qr_payload());
    card.set_qr_payload_is_search(song.qr_payload_is_search());
    card.set_preview_source(song.preview_source());
    card.set_song_id(song.song_id());
    if (index < response.lookalikes_size()) {
      *card.mutable_lookalike_titles() = response.lookalikes(index).titles();
      *card.mutable_lookalike_artists() = response.lookalikes(index).artists();
    }
    if (uint64_t key = 0; absl::SimpleHexAtoi(song.song_key(), &key)) card.set_key(key);
  }
}

}  // namespace yearworm::game
