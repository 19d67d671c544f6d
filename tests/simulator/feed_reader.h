// An app's server, which follows its events, and keeps only a cursor.
#ifndef YEARWORM_TESTS_SIMULATOR_FEED_READER_H_
#define YEARWORM_TESTS_SIMULATOR_FEED_READER_H_

#include <string>
#include <vector>

#include "tests/simulator/cluster.h"

namespace yearworm::game::simulator {

// It must last as long as the world runs. A broken guarantee throws std::logic_error.
class FeedReader {
 public:
  explicit FeedReader(Cluster& cluster) : cluster_(cluster), era_(cluster.database.era()) {}

  void Start() { ReadOn(); }

  // For the end: whether its last read has found nothing more, with nothing left to come.
  bool IsDone() const { return done_; }

  // Holds what it has read to the matches' logs.
  void CheckAll() const;

 private:
  void ReadOn();
  void Take(const v1::ListEventsResponse& page);

  Cluster& cluster_;
  // That of its first read.
  int era_;
  std::vector<v1::AppEvent> read_;
  bool done_ = false;
};

}  // namespace yearworm::game::simulator

#endif  // YEARWORM_TESTS_SIMULATOR_FEED_READER_H_
