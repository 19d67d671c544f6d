#include "client/deck/music/clip_cutter.h"

#include <sys/mman.h>

#include <algorithm>
#include <csignal>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "api/refusal.h"
#include "client/deck/music/tags.h"
#include "client/launcher/process.h"

namespace yearworm::client {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

// In LUFS, the broadcasters' measure of loudness. ffmpeg gives kSilence for a file with no sound.
constexpr double kLoudness = -16;
constexpr double kSilence = -70;
constexpr char kStereo[] = "aformat=sample_rates=44100:channel_layouts=stereo";
constexpr absl::Duration kLongestIntro = absl::Seconds(60);
constexpr absl::Duration kShortestRest = absl::Seconds(10);
constexpr absl::Duration kFade = absl::Milliseconds(300);
constexpr absl::Duration kTimeLimit = absl::Minutes(2);

std::string Seconds(absl::Duration duration) {
  return absl::StrFormat("%.3f", absl::ToDoubleSeconds(duration));
}

// A third of the way in, or where the user said. It is earlier if too little would be left.
absl::Duration StartIn(absl::Duration whole, const Cut& cut) {
  const absl::Duration rest = cut.start ? std::min(cut.length, kShortestRest) : cut.length;
  return std::clamp(whole - rest, absl::ZeroDuration(),
                    cut.start.value_or(std::min(whole / 3, kLongestIntro)));
}

std::string PathOf(int descriptor) { return absl::StrCat("/proc/self/fd/", descriptor); }

struct Written {
  std::string log;
  // What it wrote to PathOf(kInheritedDescriptor).
  std::string file;
};

// ffmpeg writes to files in memory, so that Ctrl-C leaves nothing behind.
absl::StatusOr<Written> RunFfmpeg(const Words& input, const Words& output) {
  const File log(memfd_create("log", MFD_CLOEXEC));
  const File file(memfd_create("clip", MFD_CLOEXEC));
  if (!log.is_open() || !file.is_open()) return SystemError("make a file in memory");
  ProcessOptions options = {.command = {"/usr/bin/env", "ffmpeg", "-hide_banner", "-nostats"},
                            .variables = CurrentVariables(),
                            .log = PathOf(log.descriptor()),
                            .inherited = &file,
                            .orphan_signal = SIGKILL};
  options.variables["AV_LOG_FORCE_NOCOLOR"] = "1";
  for (const Words* words : {&input, &output}) {
    options.command.insert(options.command.end(), words->begin(), words->end());
  }
  ASSIGN_OR_RETURN(Process ffmpeg, Process::Start(options));
  ffmpeg.AwaitEndOrKill(kTimeLimit);
  Written written{ReadFile(options.log), ReadFile(PathOf(file.descriptor()))};
  if (ffmpeg.Succeeded()) return written;
  const Words lines = absl::StrSplit(written.log, '\n', absl::SkipWhitespace());
  return absl::DataLossError(absl::StrCat("ffmpeg cannot cut a clip from it: ",
                                          lines.empty() ? ffmpeg.DescribeEnd() : lines.back()));
}

// In decibels.
absl::StatusOr<double> GainFor(const Words& input) {
  ASSIGN_OR_RETURN(const Written measured,
                   RunFfmpeg(input, {"-af", absl::StrCat(kStereo, ",ebur128=framelog=verbose"),
                                     "-f", "null", "-"}));
  // The log ends with a summary, whose first figure is " I: -23.0 LUFS".
  const Words words = absl::StrSplit(measured.log, absl::ByAnyChar(" \n"), absl::SkipEmpty());
  const auto label = std::find(words.rbegin(), words.rend(), "I:");
  double loudness = 0;
  if (label == words.rend() || label == words.rbegin() ||
      !absl::SimpleAtod(*std::prev(label), &loudness)) {
    return absl::DataLossError("ffmpeg finds no sound in it.");
  }
  return loudness > kSilence ? kLoudness - loudness : 0;
}

}  // namespace

std::string Cut::Fingerprint() const {
  return absl::StrCat(Seconds(length), " from ", start ? Seconds(*start) : "default");
}

absl::Status CheckFfmpeg() {
  if (RunFfmpeg({"-version"}, {}).ok()) return absl::OkStatus();
  return Refusal(
      absl::StatusCode::kFailedPrecondition, "FFMPEG_MISSING",
      "Cutting clips needs the program ffmpeg, and none that runs is on the PATH. Install "
      "it with `sudo apt install ffmpeg` on Debian or Ubuntu, or with `micromamba install "
      "-c conda-forge ffmpeg`, and run this command again.");
}

absl::StatusOr<std::string> CutClip(const fs::path& file, absl::Duration whole, const Cut& cut) {
  const absl::Duration start = StartIn(whole, cut);
  const absl::Duration length = std::min(cut.length, whole - start);
  // With "file:", no name is taken for an option or a URL. The two lists keep a playlist that is
  // named like a song from opening anything else.
  const Words input = {"-protocol_whitelist",
                       "file",
                       "-format_whitelist",
                       "mp3,flac,mov,ogg,aac,aiff,ape,wav,asf,wv",
                       "-ss",
                       Seconds(start),
                       "-t",
                       Seconds(length),
                       "-i",
                       "file:" + file.string(),
                       "-map",
                       "0:a:0"};
  ASSIGN_OR_RETURN(const double gain, GainFor(input));
  const absl::Duration fade = std::min(kFade, length / 20);
  // The limiter keeps the peaks of a quiet song from clipping once it is turned up.
  const std::string filters = absl::StrFormat(
      "%s,volume=%.1fdB,alimiter=limit=0.89:level=false,afade=in:d=%s,afade=out:st=%s:d=%s",
      kStereo, gain, Seconds(fade), Seconds(length - fade), Seconds(fade));
  ASSIGN_OR_RETURN(Written clip, RunFfmpeg(input, {"-v",
                                                   "error",
                                                   "-af",
                                                   filters,
                                                   "-c:a",
                                                   "aac",
                                                   "-aac_coder",
                                                   "fast",
                                                   "-b:a",
                                                   "96k",
                                                   "-map_metadata",
                                                   "-1",
                                                   "-map_chapters",
                                                   "-1",
                                                   "-fflags",
                                                   "+bitexact",
                                                   "-flags:a",
                                                   "+bitexact",
                                                   "-movflags",
                                                   "+faststart",
                                                   "-f",
                                                   "mp4",
                                                   "-y",
                                                   PathOf(kInheritedDescriptor)}));
  if (LengthOfClip(clip.file) < length / 2) {
    return absl::DataLossError("It is damaged: its sound ends sooner than it should.");
  }
  return std::move(clip.file);
}

}  // namespace yearworm::client
