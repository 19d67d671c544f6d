#include "services/deck/deal/dealer.h"

#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "api/refusal.h"
#include "services/deck/deal/shuffle.h"
#include "services/deck/postgres/decks.h"
#include "services/deck/postgres/leases.h"
#include "services/deck/postgres/songs.h"

namespace yearworm::deck {
namespace {

constexpr int kMaxMixedDecks = 100;
constexpr int kMaxHand = 100;
constexpr int kMaxHeardSongs = 60'000;
constexpr size_t kMaxKeyBytes = 64;
constexpr size_t kMaxDescribedTags = 200;
constexpr size_t kMebibyte = size_t{1} << 20;
constexpr size_t kTagOverheadBytes = 64;

size_t RevisionBytes(const Revision& revision) { return revision.gaps.size() * sizeof(int); }

size_t CatalogueBytes(const Catalogue& catalogue) {
  size_t bytes = catalogue.entries.size() * sizeof(Catalogue::Entry);
  for (const auto& [tag, entries] : catalogue.tagged) {
    bytes += kTagOverheadBytes + tag.size() + entries.capacity() * sizeof(int);
  }
  return bytes;
}

size_t SelectionBytes(const Selection& selection) { return selection.picks.size() * sizeof(Pick); }

size_t IdentitiesBytes(const std::vector<SongIdentity>& songs) {
  return songs.size() * sizeof(SongIdentity);
}

size_t SummaryBytes(const v1::GetDeckResponse& summary) { return summary.SpaceUsedLong(); }

prometheus::Counter& CacheLookups(Metrics& metrics, const std::string& result) {
  return metrics.Counter("yearworm_deck_cache_lookups_total",
                         "Songs to deal, by whether they were in memory.", {{"result", result}});
}

absl::Status BadDeal(absl::string_view message) { return Refusal(REASON_BAD_DEAL, message); }

absl::Status CheckHistory(const v1::DealRequest& request) {
  if (DealsUnheardFirst(request.shuffle_version()) && !request.has_history()) {
    return BadDeal("That version of the shuffle needs a history, which may be empty.");
  }
  const v1::ListeningHistory& history = request.history();
  if (history.heard_keys_size() > kMaxHeardSongs) {
    return BadDeal("A history has at most 60,000 heard songs. Leave the oldest out.");
  }
  if (!history.heard_song_ids().empty() &&
      history.heard_song_ids_size() != history.heard_keys_size()) {
    return BadDeal("A history has a song id for each heard key, or none at all.");
  }
  return absl::OkStatus();
}

absl::Status CheckDeal(const v1::DealRequest& request) {
  const int decks =
      request.revision_ids().empty() ? request.decks_size() : request.revision_ids_size();
  if (decks < 1 || decks > kMaxMixedDecks) return BadDeal("A deal mixes 1 to 100 decks.");
  if (request.count() < 0 || request.count() > kMaxHand) {
    return BadDeal("A hand has 0 to 100 songs.");
  }
  if (request.offset() < 0 || request.shuffle_version() < 0) {
    return BadDeal("Neither the offset nor the shuffle's version can be negative.");
  }
  // Counting needs no order.
  if ((request.shuffle_key().empty() && request.count() > 0) ||
      request.shuffle_key().size() > kMaxKeyBytes) {
    return BadDeal("A shuffle's key has 1 to 64 bytes.");
  }
  if (request.app().find('\0') != std::string::npos) return BadDeal("No app has that name.");
  if (request.shuffle_version() > kUnheardFirstVersion) {
    return Refusal(REASON_SHUFFLE_TOO_NEW,
                   "This replica of the deck service is older than that shuffle.");
  }
  return CheckHistory(request);
}

std::string SelectionKey(const std::vector<std::shared_ptr<const Revision>>& revisions,
                         const Filter& filter, int version) {
  std::string key =
      absl::StrCat(version < kPlainShuffleVersion ? "oldest, " : "", filter.min_year, " to ",
                   filter.max_year, filter.exclude_explicit ? " clean" : "", " of");
  for (const auto& revision : revisions) absl::StrAppend(&key, " ", revision->id);
  for (const std::string& tag : filter.tags) absl::StrAppend(&key, "\n", tag);
  return key;
}

SongIdentity IdentityOf(const Catalogue::Entry& entry) {
  return {.key = static_cast<uint64_t>(entry.hash), .song_id = entry.song_id};
}

absl::StatusOr<Catalogue> ReadCatalogue(Connection& connection, int64_t revision_id) {
  ASSIGN_OR_RETURN(const Revision revision, LoadRevision(connection, revision_id));
  return LoadCatalogue(connection, revision);
}

// All but the deck itself.
v1::GetDeckResponse Summarize(const Catalogue& catalogue) {
  v1::GetDeckResponse response;
  std::map<int, int> decades;
  for (const Catalogue::Entry& entry : catalogue.entries) {
    ++decades[entry.year / 10 * 10];
    response.set_held_back_songs(response.held_back_songs() +
                                 (entry.weight == YearClaim::kDoubtful));
    response.set_clean_songs(response.clean_songs() + entry.clean_lyrics);
  }
  for (const auto& [decade, songs] : decades) {
    v1::DecadeCount& count = *response.add_decades();
    count.set_decade(decade);
    count.set_songs(songs);
  }
  std::vector<std::pair<int, absl::string_view>> tags;
  for (const auto& [tag, entries] : catalogue.tagged) {
    tags.emplace_back(-static_cast<int>(entries.size()), tag);
  }
  std::sort(tags.begin(), tags.end());
  tags.resize(std::min(tags.size(), kMaxDescribedTags));
  for (const auto& [negated_songs, tag] : tags) {
    v1::TagCount& count = *response.add_tags();
    count.set_tag(std::string{tag});
    count.set_songs(-negated_songs);
  }
  return response;
}

}  // namespace

Dealer::Dealer(absl::Duration revision_keep, std::shared_ptr<ClipAddresses> clips, Metrics& metrics)
    : revision_keep_(revision_keep),
      clips_(std::move(clips)),
      revisions_(8 * kMebibyte, RevisionBytes),
      catalogues_(48 * kMebibyte, CatalogueBytes),
      selections_(32 * kMebibyte, SelectionBytes),
      identities_(32 * kMebibyte, IdentitiesBytes),
      summaries_(8 * kMebibyte, SummaryBytes),
      songs_(32 * kMebibyte, [](const std::string& song) { return song.size(); }),
      deals_(metrics.Counter("yearworm_deck_deals_total", "Deals, with those that only count.")),
      songs_dealt_(metrics.Counter("yearworm_deck_songs_dealt_total", "Songs dealt.")),
      hits_(CacheLookups(metrics, "hit")),
      misses_(CacheLookups(metrics, "miss")) {}

absl::StatusOr<v1::DealResponse> Dealer::Deal(Connection& connection,
                                              const v1::DealRequest& request) {
  RETURN_IF_ERROR(CheckDeal(request));
  ASSIGN_OR_RETURN(const Filter filter, Filter::From(request.filter()));
  ASSIGN_OR_RETURN(const Revisions revisions, RevisionsOf(connection, request));
  int version = request.shuffle_version();
  if (version == 0) version = request.has_history() ? kUnheardFirstVersion : kPlainShuffleVersion;
  v1::DealResponse response;
  for (const auto& revision : revisions) response.add_revision_ids(revision->id);
  response.set_shuffle_version(version);
  response.set_total(revisions[0]->song_count());
  std::shared_ptr<const Selection> selection;
  if (revisions.size() > 1 || !filter.KeepsAll() || revisions[0]->has_doubts) {
    ASSIGN_OR_RETURN(selection, SelectionOf(connection, revisions, filter, version));
    response.set_total(static_cast<int>(selection->picks.size()));
    response.set_held_back_songs(selection->held_back);
    response.set_unmarked_songs(selection->unmarked);
  }
  const Shuffle shuffle(request.shuffle_key(), response.total());
  std::vector<int> indexes;
  if (!DealsUnheardFirst(version)) {
    indexes = shuffle.Stretch(request.offset(), request.count());
  } else if (request.count() > 0) {
    ASSIGN_OR_RETURN(const auto songs,
                     IdentitiesOf(connection, revisions, filter, version, selection.get()));
    indexes = DealUnheardFirst(*songs, shuffle, request.history(), request.count());
  }
  std::vector<Pick> hand;
  hand.reserve(indexes.size());
  for (const int index : indexes) {
    hand.push_back(selection ? selection->picks[index] : Pick{0, revisions[0]->PositionOf(index)});
  }
  RETURN_IF_ERROR(AddSongs(connection, revisions, hand, response));
  deals_.Increment();
  songs_dealt_.Increment(hand.size());
  return response;
}

absl::StatusOr<v1::GetDeckResponse> Dealer::Describe(Connection& connection, const std::string& app,
                                                     absl::string_view name) {
  ASSIGN_OR_RETURN(v1::Deck deck, FindDeck(connection, app, name));
  // Anyone may ask, so this must not push the catalogues that deals need out of their cache.
  const auto summarize = [&]() -> absl::StatusOr<v1::GetDeckResponse> {
    ASSIGN_OR_RETURN(const Catalogue catalogue, ReadCatalogue(connection, deck.revision_id()));
    return Summarize(catalogue);
  };
  ASSIGN_OR_RETURN(const auto summary, summaries_.FindOrLoad(deck.revision_id(), summarize));
  v1::GetDeckResponse response = *summary;
  *response.mutable_deck() = std::move(deck);
  return response;
}

absl::StatusOr<Dealer::Revisions> Dealer::RevisionsOf(Connection& connection,
                                                      const v1::DealRequest& request) {
  Revisions revisions;
  for (const int64_t id : request.revision_ids()) {
    ASSIGN_OR_RETURN(revisions.emplace_back(), PinnedRevision(connection, request.app(), id));
  }
  if (!revisions.empty()) return revisions;
  for (const std::string& name : request.decks()) {
    ASSIGN_OR_RETURN(revisions.emplace_back(), NamedRevision(connection, request.app(), name));
  }
  return revisions;
}

absl::StatusOr<std::shared_ptr<const Revision>> Dealer::NamedRevision(Connection& connection,
                                                                      const std::string& app,
                                                                      absl::string_view name) {
  ASSIGN_OR_RETURN(const CurrentRevision current, FindCurrentRevision(connection, app, name));
  // A shared revision is kept for the full time from its retirement, which is still to come.
  if (!current.shared) {
    ASSIGN_OR_RETURN(const bool exists, RenewLease(connection, current.id, revision_keep_));
    if (!exists) revisions_.Erase(current.id);
  }
  return CachedRevision(connection, current.id);
}

absl::StatusOr<std::shared_ptr<const Revision>> Dealer::PinnedRevision(Connection& connection,
                                                                       const std::string& app,
                                                                       int64_t id) {
  ASSIGN_OR_RETURN(auto revision, CachedRevision(connection, id));
  RETURN_IF_ERROR(CheckVisible(*revision, app));
  ASSIGN_OR_RETURN(const bool exists, RenewIfReachable(connection, id));
  if (exists) return revision;
  // Loading it again gives the refusal, once the removal is durable.
  revisions_.Erase(id);
  return CachedRevision(connection, id);
}

absl::StatusOr<bool> Dealer::RenewIfReachable(Connection& connection, int64_t revision_id) {
  absl::StatusOr<bool> exists = true;
  // In an outage, one deal at a time waits to find out whether it is over.
  if (++renewals_ == 1 || !in_outage_) {
    exists = RenewLease(connection, revision_id, revision_keep_);
    in_outage_ = absl::IsUnavailable(exists.status());
  }
  --renewals_;
  return absl::IsUnavailable(exists.status()) ? true : exists;
}

absl::StatusOr<std::shared_ptr<const Revision>> Dealer::CachedRevision(Connection& connection,
                                                                       int64_t id) {
  return revisions_.FindOrLoad(id, [&] { return LoadRevision(connection, id); });
}

absl::StatusOr<std::shared_ptr<const Catalogue>> Dealer::CatalogueOf(Connection& connection,
                                                                     int64_t revision_id) {
  return catalogues_.FindOrLoad(revision_id,
                                [&] { return ReadCatalogue(connection, revision_id); });
}

absl::StatusOr<std::shared_ptr<const Selection>> Dealer::SelectionOf(Connection& connection,
                                                                     const Revisions& revisions,
                                                                     const Filter& filter,
                                                                     int version) {
  const std::string key = SelectionKey(revisions, filter, version);
  return selections_.FindOrLoad(key, [&]() -> absl::StatusOr<Selection> {
    std::vector<std::shared_ptr<const Catalogue>> held;
    std::vector<const Catalogue*> decks;
    for (const auto& revision : revisions) {
      ASSIGN_OR_RETURN(held.emplace_back(), CatalogueOf(connection, revision->id));
      decks.push_back(held.back().get());
    }
    return version < kPlainShuffleVersion ? SelectByOldestYear(decks, filter)
                                          : Select(decks, filter);
  });
}

absl::StatusOr<std::shared_ptr<const std::vector<SongIdentity>>> Dealer::IdentitiesOf(
    Connection& connection, const Revisions& revisions, const Filter& filter, int version,
    const Selection* selection) {
  const std::string key = SelectionKey(revisions, filter, version);
  return identities_.FindOrLoad(key, [&]() -> absl::StatusOr<std::vector<SongIdentity>> {
    std::vector<std::shared_ptr<const Catalogue>> decks;
    for (const auto& revision : revisions) {
      ASSIGN_OR_RETURN(decks.emplace_back(), CatalogueOf(connection, revision->id));
    }
    std::vector<SongIdentity> songs;
    songs.reserve(selection ? selection->picks.size() : decks[0]->entries.size());
    if (!selection) {
      for (const Catalogue::Entry& entry : decks[0]->entries) songs.push_back(IdentityOf(entry));
      return songs;
    }
    for (const Pick& pick : selection->picks) {
      songs.push_back(IdentityOf(*std::ranges::lower_bound(decks[pick.deck]->entries, pick.position,
                                                           {}, &Catalogue::Entry::position)));
    }
    return songs;
  });
}

absl::Status Dealer::AddSongs(Connection& connection, const Revisions& revisions,
                              const std::vector<Pick>& hand, v1::DealResponse& response) {
  std::vector<std::shared_ptr<const std::string>> songs;
  songs.reserve(hand.size());
  std::map<int, std::vector<size_t>> missing_by_deck;
  for (const Pick& pick : hand) {
    songs.push_back(songs_.Find({revisions[pick.deck]->id, pick.position}));
    (songs.back() ? hits_ : misses_).Increment();
    if (!songs.back()) missing_by_deck[pick.deck].push_back(songs.size() - 1);
  }
  for (const auto& [deck, missing] : missing_by_deck) {
    const Revision& revision = *revisions[deck];
    std::vector<int> positions;
    positions.reserve(missing.size());
    for (const size_t place : missing) positions.push_back(hand[place].position);
    ASSIGN_OR_RETURN(const std::vector<StoredSong> loaded,
                     SongsAt(connection, revision, positions));
    for (size_t index = 0; index < loaded.size(); ++index) {
      songs[missing[index]] =
          songs_.Insert({revision.id, positions[index]}, loaded[index].song.SerializeAsString());
    }
  }
  for (const auto& bytes : songs) {
    v1::Song& song = *response.add_songs();
    if (!song.ParseFromString(*bytes)) return absl::InternalError("A cached song cannot be read.");
    // A clip, or a link that spells the song out, gets a new address in every deal.
    if (song.clip_id() != 0 || song.qr_payload_is_search()) {
      RETURN_IF_ERROR(clips_->Attach(connection, song));
    }
  }
  return absl::OkStatus();
}

}  // namespace yearworm::deck
