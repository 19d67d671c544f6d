#include "client/deck/music/clip_cutter.h"

#include <algorithm>
#include <csignal>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "api/refusal.h"
#include "client/deck/music/tags.h"
#include "client/launcher/process.h"

namespace yearworm::client {
namespace {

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

absl::Duration LengthIn(absl::Duration whole, const Cut& cut) {
  return std::min(cut.length, whole - StartIn(whole, cut));
}

void AddWords(absl::string_view text, Words& words) {
  for (const absl::string_view word : absl::StrSplit(text, ' ')) words.emplace_back(word);
}

absl::Status RunFfmpeg(const Words& arguments) {
  ASSIGN_OR_RETURN(const File log, File::InMemory());
  ProcessOptions options = {.command = {"/usr/bin/env", "ffmpeg", "-v", "error", "-y"},
                            .variables = CurrentVariables(),
                            .log = log.path(),
                            .orphan_signal = SIGKILL};
  options.variables["AV_LOG_FORCE_NOCOLOR"] = "1";
  options.command.insert(options.command.end(), arguments.begin(), arguments.end());
  ASSIGN_OR_RETURN(Process ffmpeg, Process::Start(options));
  ffmpeg.AwaitEndOrKill(kTimeLimit);
  if (ffmpeg.Succeeded()) return absl::OkStatus();
  const Words lines = absl::StrSplit(ReadFile(log.path()), '\n', absl::SkipWhitespace());
  // Its messages begin with the name of a file or of one of its parts.
  return absl::DataLossError(absl::StrCat(
      "ffmpeg cannot cut a clip from it: ",
      lines.empty() ? ffmpeg.DescribeEnd() : Words(absl::StrSplit(lines.back(), ": ")).back()));
}

// Runs ffmpeg on the part of each recording that is cut. `output` gives the words for what is done
// with one, and gets its index and a file in memory, so that Ctrl-C leaves nothing behind. Returns
// what is in those files.
absl::StatusOr<Words> RunOnEach(std::span<const Recording> recordings, const Cut& cut,
                                absl::FunctionRef<std::string(size_t, const std::string&)> output) {
  Words arguments = {"-filter_threads", "1"};
  for (const Recording& recording : recordings) {
    // The two lists keep a playlist that is named like a song from opening anything else.
    AddWords(
        absl::StrFormat(
            "-protocol_whitelist file -format_whitelist mp3,flac,mov,ogg,aac,aiff,ape,wav,asf,wv "
            "-threads 1 -ss %s -t %s -i %s",
            Seconds(StartIn(recording.length, cut)), Seconds(LengthIn(recording.length, cut)),
            recording.file.path()),
        arguments);
  }
  std::vector<File> files(recordings.size());
  for (size_t index = 0; index < files.size(); ++index) {
    ASSIGN_OR_RETURN(files[index], File::InMemory());
    AddWords(absl::StrCat("-map ", index, ":a:0 ", output(index, files[index].path())), arguments);
  }
  RETURN_IF_ERROR(RunFfmpeg(arguments));
  Words written;
  for (const File& file : files) written.push_back(ReadFile(file.path()));
  return written;
}

// In decibels. `readings` has the loudness so far, ten times a second.
double GainFor(absl::string_view readings) {
  double loudness = 0;
  const bool measured = absl::SimpleAtod(readings.substr(readings.rfind('=') + 1), &loudness);
  return measured && loudness > kSilence ? kLoudness - loudness : 0;
}

absl::StatusOr<Words> CutTogether(std::span<const Recording> recordings, const Cut& cut) {
  ASSIGN_OR_RETURN(const Words readings,
                   RunOnEach(recordings, cut, [](size_t, const std::string& file) {
                     return absl::StrCat(
                         "-af "
                         "aformat=channel_layouts=stereo,ebur128=metadata=1,ametadata=print:key="
                         "lavfi.r128.I:file=",
                         file, " -f null -");
                   }));
  return RunOnEach(recordings, cut, [&](size_t index, const std::string& file) {
    const absl::Duration length = LengthIn(recordings[index].length, cut);
    const absl::Duration fade = std::min(kFade, length / 20);
    // The limiter keeps the peaks of a quiet song from clipping once it is turned up.
    return absl::StrFormat(
        "-af %s,volume=%.1fdB,alimiter=limit=0.89:level=false,afade=in:d=%s,afade=out:st=%s:d=%s "
        "-c:a aac -aac_coder fast -b:a 96k -map_metadata -1 -map_chapters -1 -fflags +bitexact "
        "-flags:a +bitexact -movflags +faststart -f mp4 %s",
        kStereo, GainFor(readings[index]), Seconds(fade), Seconds(length - fade), Seconds(fade),
        file);
  });
}

}  // namespace

std::string Cut::Fingerprint() const {
  return absl::StrCat(Seconds(length), " from ", start ? Seconds(*start) : "default");
}

absl::Status CheckFfmpeg() {
  if (RunFfmpeg({"-version"}).ok()) return absl::OkStatus();
  return Refusal(
      absl::StatusCode::kFailedPrecondition, "FFMPEG_MISSING",
      "Cutting clips needs the program ffmpeg, and none that runs is on the PATH. Install "
      "it with `sudo apt install ffmpeg` on Debian or Ubuntu, or with `micromamba install "
      "-c conda-forge ffmpeg`, and run this command again.");
}

std::vector<absl::StatusOr<std::string>> CutClips(std::span<const Recording> recordings,
                                                  const Cut& cut) {
  std::vector<absl::StatusOr<std::string>> clips;
  if (recordings.empty()) return clips;
  absl::StatusOr<Words> together = CutTogether(recordings, cut);
  if (!together.ok() && recordings.size() == 1) return {together.status()};
  if (!together.ok()) {
    // One of them has spoilt it for all.
    clips = CutClips(recordings.first(recordings.size() / 2), cut);
    std::ranges::move(CutClips(recordings.subspan(clips.size()), cut), std::back_inserter(clips));
    return clips;
  }
  for (std::string& clip : *together) {
    if (LengthOfClip(clip) < LengthIn(recordings[clips.size()].length, cut) / 2) {
      clips.emplace_back(
          absl::DataLossError("It is damaged: its sound ends sooner than it should."));
    } else {
      clips.emplace_back(std::move(clip));
    }
  }
  return clips;
}

}  // namespace yearworm::client
