#include "services/deck/import/deck_builder.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "api/year_vote.h"
#include "services/common/text/song_names.h"
#include "services/deck/import/doubts.h"
#include "services/deck/song/plain_text.h"
#include "services/deck/song/song.h"

namespace yearworm::deck {
namespace {

// Each row is compared with all the cards of its title and artist, so their number needs a bound.
constexpr size_t kMaxNamesakes = 100;

void Warn(int row, std::string message, v1::ImportReport& report) {
  v1::ImportWarning& warning = *report.add_warnings();
  warning.set_row(row);
  warning.set_message(std::move(message));
}

template <typename Entry>
void SortByRow(google::protobuf::RepeatedPtrField<Entry>& entries) {
  std::stable_sort(
      entries.pointer_begin(), entries.pointer_end(),
      [](const Entry* left, const Entry* right) { return left->row() < right->row(); });
}

}  // namespace

void CountDecades(ImportedPlaylist& playlist) {
  std::map<int, int> songs_by_decade;
  for (const v1::Song& song : playlist.songs) ++songs_by_decade[song.year() / 10 * 10];
  playlist.report.clear_decades();
  for (const auto& [decade, songs] : songs_by_decade) {
    v1::DecadeCount& count = *playlist.report.add_decades();
    count.set_decade(decade);
    count.set_songs(songs);
  }
}

DeckBuilder::DeckBuilder(const v1::ImportOptions& options, size_t rows) : options_(options) {
  for (const v1::FoundYear& found : options.found_years()) found_years_[found.row()] = &found;
  playlist_.songs.reserve(rows);
}

void DeckBuilder::Add(int number, RowReading row) {
  v1::ImportReport& report = playlist_.report;
  report.set_data_rows(report.data_rows() + 1);
  v1::Song& song = row.song;
  if (!row.fault.empty()) return Skip(number, song, std::move(row.fault));

  if (const auto found = found_years_.find(number);
      song.year() == 0 && found != found_years_.end()) {
    const v1::FoundYear& finding = *found->second;
    if (finding.year() < kMinYear || finding.year() > kMaxYear) {
      return Skip(number, song, absl::StrCat(row.year_remark, " The look-up found none."));
    }
    song.set_year(finding.year());
    if (song.preview_source().empty() && IsPreviewSource(finding.preview_source())) {
      song.set_preview_source(finding.preview_source());
    }
    row.year_remark.clear();
  }
  if (song.year() == 0) {
    if (!options_.list_undated()) return Skip(number, song, std::move(row.year_remark));
    v1::UndatedSong& undated = *report.add_undated();
    undated.set_row(number);
    *undated.mutable_song() = std::move(song);
    return;
  }

  for (std::string& warning : row.warnings) Warn(number, std::move(warning), report);
  // Any of these that an earlier row has too leads to that row's card. One track with one title is
  // one song, whatever its subtitle and its credit.
  std::vector<std::string> keys = {DuplicateKey(song), WholeCreditKey(song)};
  if (!TrackOf(song).empty())
    keys.push_back(absl::StrCat(TrackOf(song), " ", CoreTitleKey(song.title())));
  std::erase(keys, "");
  const auto known = std::ranges::find_if(
      keys, [&](const std::string& key) { return index_by_key_.contains(key); });
  const size_t first = known == keys.end() ? origins_.size() : index_by_key_[*known];
  const bool has_same_names = known == keys.begin();
  for (std::string& key : keys) index_by_key_.try_emplace(std::move(key), first);
  if (first == origins_.size()) return AddCard(number, std::move(row));
  if (has_same_names) return AddNamesake(first, number, std::move(row));
  Merge(first, number, std::move(row));
}

void DeckBuilder::AddCard(int number, RowReading row) {
  playlist_.songs.push_back(std::move(row.song));
  origins_.push_back({number, number, std::move(row.year_remark), std::move(row.source)});
}

void DeckBuilder::AddNamesake(size_t first, int number, RowReading row) {
  std::vector<Sibling>& siblings = siblings_[first];
  if (siblings.empty()) {
    siblings.push_back({first, Namesake(playlist_.songs[first], origins_[first].source)});
  }
  Namesake namesake(row.song, row.source);
  const auto closest =
      std::min_element(siblings.begin(), siblings.end(), [&](const auto& left, const auto& right) {
        return namesake.RelationTo(left.namesake) < namesake.RelationTo(right.namesake);
      });
  if (namesake.RelationTo(closest->namesake) == Namesake::Relation::kOtherSong &&
      siblings.size() < kMaxNamesakes) {
    Warn(number,
         absl::StrCat(Quoted(row.song.title()), " (", Shortened(namesake.label(), 60),
                      ") is taken for another song than that of row ", origins_[first].first_row,
                      ", and gets its own card."),
         playlist_.report);
    siblings.push_back({origins_.size(), std::move(namesake)});
    AddCard(number, std::move(row));
  } else if (Merge(closest->index, number, std::move(row))) {
    closest->namesake = std::move(namesake);
  }
}

void DeckBuilder::DisambiguateSiblings() {
  for (const auto& [first, siblings] : siblings_) {
    if (siblings.size() == 1) continue;
    for (const Sibling& sibling : siblings) {
      v1::Song& song = playlist_.songs[sibling.index];
      const std::string label = Shortened(sibling.namesake.label(), kMaxNameCharacters / 2);
      song.set_disambiguation(label);
      for (int count = 2; !index_by_key_.try_emplace(DuplicateKey(song), sibling.index).second;
           ++count) {
        song.set_disambiguation(absl::StrCat(label, " (", count, ")"));
      }
    }
  }
}

void DeckBuilder::Skip(int number, const v1::Song& song, std::string reason) {
  v1::SkippedRow& skipped = *playlist_.report.add_skipped();
  skipped.set_row(number);
  skipped.set_reason(std::move(reason));
  skipped.set_title(Shortened(song.title(), kMaxNameCharacters));
  skipped.set_artist(Shortened(song.artist(), kMaxNameCharacters));
}

bool DeckBuilder::Merge(size_t index, int number, RowReading row) {
  v1::Song& kept = playlist_.songs[index];
  v1::Song& other = row.song;
  Origin& origin = origins_[index];
  v1::DuplicateRow& duplicate = *playlist_.report.add_duplicate_rows();
  duplicate.set_row(number);
  duplicate.set_first_row(origin.first_row);
  duplicate.set_title(other.title());
  duplicate.set_artist(other.artist());
  if (other.year() != kept.year() && other.title() == kept.title()) ++repeats_in_other_years_;

  // The oldest row makes the card; of equals, the one without doubts or a version in its title.
  const auto rank = [](const v1::Song& song, const std::string& doubt) {
    return std::tuple(song.year() < kFirstCredibleYear, song.year(), !doubt.empty(),
                      song.title().size());
  };
  const bool replaces = rank(other, row.year_remark) < rank(kept, origin.doubt);
  if (replaces) {
    kept.Swap(&other);
    origin.row = number;
    origin.doubt = std::move(row.year_remark);
  }
  if (kept.links().empty() && !other.links().empty()) {
    kept.mutable_links()->Swap(other.mutable_links());
    SetQrPayload(kept);
  }
  if (kept.preview_source().empty()) kept.set_preview_source(other.preview_source());
  for (const std::string& tag : other.tags()) {
    if (kept.tags_size() < kMaxListEntries &&
        std::find(kept.tags().begin(), kept.tags().end(), tag) == kept.tags().end()) {
      kept.add_tags(tag);
    }
  }
  if (kept.isrc().empty()) kept.set_isrc(other.isrc());
  // The link or the preview may be that of either row.
  kept.set_explicit_lyrics(kept.explicit_lyrics() || other.explicit_lyrics());
  kept.set_clean_lyrics(!kept.explicit_lyrics() && (kept.clean_lyrics() || other.clean_lyrics()));
  return replaces;
}

void DeckBuilder::CheckSharedLinks() {
  absl::flat_hash_map<absl::string_view, size_t> owners;
  for (size_t index = 0; index < origins_.size(); ++index) {
    for (const std::string& link : playlist_.songs[index].links()) {
      const auto [owner, added] = owners.try_emplace(link, index);
      if (added) continue;
      if (link == TrackOf(playlist_.songs[index]) &&
          link == TrackOf(playlist_.songs[owner->second])) {
        for (const auto& [one, other] : {std::pair{index, owner->second}, {owner->second, index}}) {
          // A doubt stays with its song, where the rows of this file mean nothing.
          const v1::Song& song = playlist_.songs[other];
          origins_[one].doubt =
              absl::StrCat(kSharedLinkDoubt, Quoted(song.title()), " by ", Quoted(song.artist()),
                           ", so it may open the wrong song.");
        }
        break;
      }
      Warn(origins_[index].row,
           absl::StrCat(Quoted(playlist_.songs[index].title()), " has the same link as ",
                        Quoted(playlist_.songs[owner->second].title()), " in row ",
                        origins_[owner->second].row,
                        ", so one of them opens the wrong song: ", link),
           playlist_.report);
      break;
    }
  }
}

// A song is released once but charts again and again, and charts come in long runs of one year.
bool DeckBuilder::YearsLookLikeCharts() const {
  const std::vector<v1::Song>& songs = playlist_.songs;
  if (repeats_in_other_years_ >= 3 && repeats_in_other_years_ * 5 >= playlist_.report.data_rows()) {
    return true;
  }
  size_t runs = 0;
  for (size_t i = 0; i < songs.size(); ++i) {
    runs += i == 0 || songs[i].year() != songs[i - 1].year() ? 1 : 0;
  }
  return !songs.empty() && songs.size() >= 40 * runs;
}

ImportedPlaylist DeckBuilder::Finish(std::vector<std::string> warnings) && {
  v1::ImportReport& report = playlist_.report;
  if (YearsLookLikeCharts()) {
    warnings.emplace_back(
        "The years look like those of a chart or a list, which can be later than a song's "
        "release. `yearworm deck check` proposes the original years.");
  }
  DisambiguateSiblings();
  for (std::string& warning : warnings) Warn(0, std::move(warning), report);
  CheckSharedLinks();

  for (size_t index = 0; index < origins_.size(); ++index) {
    v1::Song& song = playlist_.songs[index];
    playlist_.rows.push_back(origins_[index].row);
    if (origins_[index].doubt.empty()) continue;
    song.set_year_doubt(origins_[index].doubt);
    v1::DoubtfulYear& doubtful = *report.add_doubtful_years();
    doubtful.set_row(origins_[index].row);
    doubtful.set_title(song.title());
    doubtful.set_artist(song.artist());
    doubtful.set_year(song.year());
    doubtful.set_reason(std::move(origins_[index].doubt));
  }
  CountDecades(playlist_);
  SortByRow(*report.mutable_warnings());
  SortByRow(*report.mutable_doubtful_years());
  report.set_imported(static_cast<int>(playlist_.songs.size()));
  report.set_duplicates(report.duplicate_rows_size());
  return std::move(playlist_);
}

}  // namespace yearworm::deck
