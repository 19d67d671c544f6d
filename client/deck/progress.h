// Shows how far a long job has come, on standard error.
#ifndef YEARWORM_CLIENT_DECK_PROGRESS_H_
#define YEARWORM_CLIENT_DECK_PROGRESS_H_

#include <string>

#include "absl/time/time.h"

namespace yearworm::client {

// One line that is rewritten on a terminal, and elsewhere a line every few seconds, such as
// "Looked up 20 of 300 songs, about 5 minutes left".
class Progress {
 public:
  Progress(std::string verb, int total, std::string noun);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  // `slow` is the part of `done` that took time, by which the rest is estimated.
  void Show(int done, int slow);

 private:
  void Print(int done, const std::string& estimate);

  const std::string verb_;
  const int total_;
  const std::string noun_;
  const bool terminal_;
  const absl::Time start_;
  absl::Time printed_;
};

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_DECK_PROGRESS_H_
