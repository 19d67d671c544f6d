#include "services/deck/deal/dealer.h"

#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "api/refusal.h"
#include "services/deck/deal/shuffle.h"
#include "services/deck/postgres/decks.h"
#include "services/deck/postgres/leases.h"
#include "services/deck/postgres/names.h"
#include "services/deck/postgres/songs.h"

namespace yearworm::deck {
namespace {

constexpr int kMaxMixedDecks = 100;
constexpr int kMaxCheckedDecks = 10'000;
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

absl::Status CheckApp(const std::string& app) {
  constexpr size_t kMaxAppBytes = 1000;
  return app.size() > kMaxAppBytes || app.find('\0') != std::string::npos
             ? BadDeal("No app has that name.")
             : absl::OkStatus();
}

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
  RETURN_IF_ERROR(CheckApp(request.app()));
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

template <typename T>
std::vector<const T*> Borrowed(const std::vector<std::shared_ptr<const T>>& held) {
  std::vector<const T*> pointers(held.size());
  std::ranges::transform(held, pointers.begin(), &std::shared_ptr<const T>::get);
  return pointers;
}

std::vector<int64_t> IdsOf(const std::vector<std::shared_ptr<const Revision>>& revisions) {
  std::vector<int64_t> ids(revisions.size());
  std::ranges::transform(revisions, ids.begin(), &Revision::id);
  return ids;
}

std::vector<Revision> WithIds(const std::vector<std::shared_ptr<const Revision>>& revisions,
                              const std::vector<int64_t>& ids) {
  std::vector<Revision> found;
  found.reserve(ids.size());
  for (const int64_t id : ids) found.push_back(**std::ranges::find(revisions, id, &Revision::id));
  return found;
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

absl::StatusOr<v1::CheckDecksResponse> CheckDecks(Connection& connection,
                                                  const v1::CheckDecksRequest& request) {
  if (request.decks_size() > kMaxCheckedDecks) return BadDeal("A check has at most 10,000 decks.");
  for (const v1::DeckOfApp& deck : request.decks()) RETURN_IF_ERROR(CheckApp(deck.app()));
  ASSIGN_OR_RETURN(const auto found, FindCurrentRevisions(connection, request.decks()));
  v1::CheckDecksResponse response;
  for (const std::optional<CurrentRevision>& current : found)
    response.add_found(current.has_value());
  return response;
}

Dealer::Dealer(absl::Duration revision_keep, std::shared_ptr<ClipAddresses> clips, Metrics& metrics)
    : revision_keep_(revision_keep),
      clips_(std::move(clips)),
      revisions_(8 * kMebibyte, RevisionBytes),
      catalogues_(48 * kMebibyte, CatalogueBytes),
      names_(48 * kMebibyte, [](const DeckNames& names) { return names.bytes(); }),
      selections_(32 * kMebibyte, SelectionBytes),
      identities_(32 * kMebibyte, IdentitiesBytes),
      summaries_(8 * kMebibyte, SummaryBytes),
      songs_(32 * kMebibyte, [](const std::string& song) { return song.size(); }),
      lookalikes_(8 * kMebibyte, [](const std::string& names) { return names.size(); }),
      deals_(metrics.Counter("yearworm_deck_deals_total", "Deals, with those that only count.")),
      songs_dealt_(metrics.Counter("yearworm_deck_songs_dealt_total", "Songs dealt.")),
      hits_(CacheLookups(metrics, "hit")),
      misses_(CacheLookups(metrics, "miss")) {}

absl::StatusOr<v1::DealResponse> Dealer::Deal(Connection& connection,
                                              const v1::DealRequest& request) {
  RETURN_IF_ERROR(CheckDeal(request));
  ASSIGN_OR_RETURN(const Filter filter, Filter::From(request.filter()));
  ASSIGN_OR_RETURN(const Revisions revisions, request.revision_ids().empty()
                                                  ? NamedRevisions(connection, request)
                                                  : PinnedRevisions(connection, request));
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
  RETURN_IF_ERROR(AddLookalikes(connection, revisions, request.with_typos(), response));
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

absl::StatusOr<Dealer::Revisions> Dealer::NamedRevisions(Connection& connection,
                                                         const v1::DealRequest& request) {
  google::protobuf::RepeatedPtrField<v1::DeckOfApp> decks;
  for (const std::string& name : request.decks()) {
    v1::DeckOfApp& deck = *decks.Add();
    deck.set_app(request.app());
    deck.set_name(name);
  }
  ASSIGN_OR_RETURN(const auto found, FindCurrentRevisions(connection, decks));
  std::vector<int64_t> ids, own;
  for (int i = 0; i < request.decks_size(); ++i) {
    const std::optional<CurrentRevision>& current = found[i];
    if (!current) return DeckNotFound(request.decks(i));
    // A deck that is named twice has one vote on a song's year.
    if (std::ranges::count(ids, current->id) > 0) continue;
    ids.push_back(current->id);
    // A shared revision is kept for the full time from its retirement, which is still to come.
    if (!current->shared) own.push_back(current->id);
  }
  ASSIGN_OR_RETURN(const std::vector<int64_t> gone, RenewLeases(connection, own, revision_keep_));
  return CachedRevisions(connection, ids, gone);
}

absl::StatusOr<Dealer::Revisions> Dealer::PinnedRevisions(Connection& connection,
                                                          const v1::DealRequest& request) {
  const std::vector<int64_t> ids(request.revision_ids().begin(), request.revision_ids().end());
  ASSIGN_OR_RETURN(Revisions revisions, CachedRevisions(connection, ids));
  for (const auto& revision : revisions) RETURN_IF_ERROR(CheckVisible(*revision, request.app()));
  ASSIGN_OR_RETURN(const std::vector<int64_t> gone, RenewIfReachable(connection, ids));
  if (gone.empty()) return revisions;
  return CachedRevisions(connection, ids, gone);
}

absl::StatusOr<std::vector<int64_t>> Dealer::RenewIfReachable(Connection& connection,
                                                              const std::vector<int64_t>& ids) {
  absl::StatusOr<std::vector<int64_t>> gone = std::vector<int64_t>();
  // In an outage, one deal at a time waits to find out whether it is over.
  if (++renewals_ == 1 || !in_outage_) {
    gone = RenewLeases(connection, ids, revision_keep_);
    in_outage_ = absl::IsUnavailable(gone.status());
  }
  --renewals_;
  return absl::IsUnavailable(gone.status()) ? std::vector<int64_t>() : gone;
}

absl::StatusOr<Dealer::Revisions> Dealer::CachedRevisions(Connection& connection,
                                                          const std::vector<int64_t>& ids,
                                                          const std::vector<int64_t>& gone) {
  for (const int64_t id : gone) revisions_.Erase(id);
  return revisions_.FindOrLoadAll(
      ids, [&](const std::vector<int64_t>& missing) { return LoadRevisions(connection, missing); });
}

absl::StatusOr<std::vector<std::shared_ptr<const Catalogue>>> Dealer::CataloguesOf(
    Connection& connection, const Revisions& revisions) {
  return catalogues_.FindOrLoadAll(IdsOf(revisions), [&](const std::vector<int64_t>& missing) {
    return LoadCatalogues(connection, WithIds(revisions, missing));
  });
}

absl::StatusOr<std::vector<std::shared_ptr<const DeckNames>>> Dealer::NamesOf(
    Connection& connection, const Revisions& revisions) {
  return names_.FindOrLoadAll(IdsOf(revisions), [&](const std::vector<int64_t>& missing) {
    return LoadNames(connection, WithIds(revisions, missing));
  });
}

absl::StatusOr<std::shared_ptr<const Selection>> Dealer::SelectionOf(Connection& connection,
                                                                     const Revisions& revisions,
                                                                     const Filter& filter,
                                                                     int version) {
  const std::string key = SelectionKey(revisions, filter, version);
  return selections_.FindOrLoad(key, [&]() -> absl::StatusOr<Selection> {
    ASSIGN_OR_RETURN(const auto held, CataloguesOf(connection, revisions));
    if (version < kPlainShuffleVersion) return SelectByOldestYear(Borrowed(held), filter);
    if (held.size() == 1) return Select(Borrowed(held), filter);
    ASSIGN_OR_RETURN(const auto names, NamesOf(connection, revisions));
    return Select(Borrowed(held), filter, Borrowed(names));
  });
}

absl::StatusOr<std::shared_ptr<const std::vector<SongIdentity>>> Dealer::IdentitiesOf(
    Connection& connection, const Revisions& revisions, const Filter& filter, int version,
    const Selection* selection) {
  const std::string key = SelectionKey(revisions, filter, version);
  return identities_.FindOrLoad(key, [&]() -> absl::StatusOr<std::vector<SongIdentity>> {
    ASSIGN_OR_RETURN(const auto decks, CataloguesOf(connection, revisions));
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

absl::Status Dealer::AddLookalikes(Connection& connection, const Revisions& revisions,
                                   bool with_typos, v1::DealResponse& response) {
  const std::vector<int64_t> ids = IdsOf(revisions);
  const int64_t mix = SongHash(absl::StrJoin(ids, " ") + (with_typos ? " typos" : ""));
  std::vector<std::shared_ptr<const DeckNames>> names;
  for (const v1::Song& song : response.songs()) {
    const std::pair key(mix, song.song_id());
    std::shared_ptr<const std::string> known = lookalikes_.Find(key);
    if (!known && names.empty()) {
      ASSIGN_OR_RETURN(names, NamesOf(connection, revisions));
    }
    if (!known)
      known = lookalikes_.Insert(
          key, LookalikesOf(song, Borrowed(names), with_typos).SerializeAsString());
    if (!response.add_lookalikes()->ParseFromString(*known))
      return absl::InternalError("Cached names cannot be read.");
  }
  return absl::OkStatus();
}

absl::Status Dealer::AddSongs(Connection& connection, const Revisions& revisions,
                              const std::vector<Pick>& hand, v1::DealResponse& response) {
  std::vector<std::shared_ptr<const std::string>> songs;
  songs.reserve(hand.size());
  std::vector<SongPlace> missing;
  for (const Pick& pick : hand) {
    songs.push_back(songs_.Find({revisions[pick.deck]->id, pick.position}));
    (songs.back() ? hits_ : misses_).Increment();
    if (!songs.back()) missing.push_back({revisions[pick.deck].get(), pick.position});
  }
  if (!missing.empty()) {
    ASSIGN_OR_RETURN(const std::vector<StoredSong> loaded, SongsAt(connection, missing));
    for (size_t next = 0; std::shared_ptr<const std::string> & song : songs) {
      if (song) continue;
      song = songs_.Insert({missing[next].revision->id, missing[next].position},
                           loaded[next].song.SerializeAsString());
      ++next;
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
