// Standard input, a line at a time.
#ifndef YEARWORM_CLIENT_PLAY_LINE_READER_H_
#define YEARWORM_CLIENT_PLAY_LINE_READER_H_

#include <deque>
#include <string>

namespace yearworm::play {

// The questions before a match and the match itself share one, so that no piped line is lost
// between them. Not thread-safe.
class LineReader {
 public:
  // Reads once, waiting if there is nothing to read.
  void Fill();

  bool has_line() const { return !lines_.empty(); }
  // Whether every line has been taken and no more will come.
  bool ended() const { return closed_ && lines_.empty(); }
  // These need has_line(). A line has no spaces at its ends, and a very long one is cut short.
  const std::string& Peek() const { return lines_.front(); }
  std::string Take();

 private:
  void EndLine();

  std::deque<std::string> lines_;
  std::string partial_;
  bool closed_ = false;
};

}  // namespace yearworm::play

#endif  // YEARWORM_CLIENT_PLAY_LINE_READER_H_
