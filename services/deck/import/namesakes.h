// Tells different songs with one title and artist from versions of one song. Pure and thread-safe.
#ifndef YEARWORM_SERVICES_DECK_IMPORT_NAMESAKES_H_
#define YEARWORM_SERVICES_DECK_IMPORT_NAMESAKES_H_

#include <string>

#include "yearworm/deck/v1/song.pb.h"

namespace yearworm::deck {

// What a row says of where its song comes from. All is tidied text, and may be empty.
struct Source {
  std::string album;
  // The film or show that the song was written for.
  std::string work;
  // Whether the year may not be the song's own.
  bool doubtful_year = false;
};

// A row's song, reduced to what tells it from its namesakes.
class Namesake {
 public:
  enum class Relation { kSameSong, kUnknown, kOtherSong };

  Namesake(const v1::Song& song, const Source& source);

  // `other` has the same DuplicateKey. Where the rows leave it open, the two are best taken for one
  // song: it would be worse to have that twice, with two years.
  Relation RelationTo(const Namesake& other) const;

  // What a person would tell the song by: its work, else its album, else its year.
  const std::string& label() const { return label_; }

 private:
  std::string label_;
  // Folded, so that they can be compared.
  std::string album_;
  std::string work_;
  std::string isrc_;
  std::string link_;
  int year_;
  // Whether the title is one that an artist uses again and again, such as "Intro".
  bool stock_title_;
  // Whether something marks the row as a remaster, a compilation's track or the like.
  bool reissue_;
  // Whether the album is named after the song.
  bool single_;
};

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_IMPORT_NAMESAKES_H_
