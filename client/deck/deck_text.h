// Decks, songs and import reports in words. Other people's text comes out safe for a terminal.
#ifndef YEARWORM_CLIENT_DECK_DECK_TEXT_H_
#define YEARWORM_CLIENT_DECK_DECK_TEXT_H_

#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"
#include "yearworm/deck/v1/import.pb.h"
#include "yearworm/deck/v1/song.pb.h"

namespace yearworm::client {

// "1 song", "2 songs".
std::string CountOf(int64_t count, absl::string_view noun);

// "\"Title\" by Artist".
std::string SongName(absl::string_view title, absl::string_view artist);

// The song's id, year, name and tags, in the columns of kSongHeading.
std::string SongLine(const deck::v1::Song& song);
inline constexpr char kSongHeading[] = "      ID  YEAR  SONG";

// A line for each decade from the first to the last, each beginning with a newline.
std::string DecadeChart(const google::protobuf::RepeatedPtrField<deck::v1::DecadeCount>& decades);

// How many entries of a list a report shows, unless it is asked for all.
inline constexpr int kShortListLength = 10;

// Every skipped row is listed; the other lists are cut short unless `full`.
std::string ReportText(const deck::v1::ImportReport& report, bool full);

// Says how many songs are not dealt, and what to do about it.
std::string HeldBackAdvice(int songs);

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_DECK_DECK_TEXT_H_
