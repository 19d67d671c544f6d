#include "client/play/speakers.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace yearworm::play {
namespace {

constexpr char kNoBrowser[] = "No browser could open the link. Scan the code instead.";
constexpr char kNoPlayer[] = "No sound: install mpv or ffmpeg. Scan the code to listen.";
constexpr char kNoPreview[] = "No sound: this song has no preview. Scan the code to listen.";
constexpr char kNoService[] = "No sound: the music service is down. Scan the code to listen.";
constexpr char kBadPreview[] = "No sound: the audio would not play. Scan the code to listen.";

bool IsInstalled(absl::string_view program) {
  const char* path = std::getenv("PATH");
  for (const absl::string_view folder : absl::StrSplit(path == nullptr ? "" : path, ':')) {
    if (access(absl::StrCat(folder, "/", program).c_str(), X_OK) == 0) return true;
  }
  return false;
}

std::vector<std::string> FindPlayer() {
  // Scripts are off, because one of them would announce the title on the desktop.
  if (IsInstalled("mpv"))
    return {
        "mpv", "--no-video", "--no-terminal", "--load-scripts=no", "--force-media-title=Yearworm",
        "--"};
  if (IsInstalled("ffplay")) return {"ffplay", "-nodisp", "-autoexit", "-loglevel", "quiet", "-i"};
  return {};
}

// Runs `command` on `url` in a session of its own. Returns 0 if it could not.
pid_t Launch(std::vector<std::string> command, const std::string& url) {
  if (!absl::StartsWith(url, "https://") && !absl::StartsWith(url, "http://")) return 0;
  command.push_back(url);
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    posix_spawn_file_actions_addopen(&files, descriptor, "/dev/null", O_RDWR, 0);
  }
  // A browser outlives us, and must not keep our connections and locks open.
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  pid_t child = 0;
  const int error = posix_spawnp(&child, words[0], &files, &attributes, words.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return error == 0 ? child : 0;
}

// Whether `child` has ended. If it failed, sets `trouble` to `sentence`.
bool Reap(pid_t child, const char* sentence, std::string& trouble) {
  int status = 0;
  if (waitpid(child, &status, WNOHANG) == 0) return false;
  if (status != 0) trouble = sentence;
  return true;
}

}  // namespace

bool Speakers::HasPlayer() { return !FindPlayer().empty(); }

Speakers::Speakers(Session& session) : session_(session), player_command_(FindPlayer()) {
  session_.set_can_play_audio(!player_command_.empty());
}

std::string Speakers::Update(const Session::News& news) {
  const Table& table = session_.table();
  const v1::Turn& turn = table.view.turn();
  const bool clock_running = table.Deadline(v1::CLOCK_PREVIEW).has_value();
  if (wanted_draw_ != turn.draw() || turn.has_result() || table.view.finished() ||
      table.view.paused() || (clock_running_ && table.view.phase() == v1::PHASE_TIMED_OUT)) {
    Stop();
  }
  clock_running_ = clock_running;
  if (table.view.paused()) started_ = {};
  const bool in_play = table.HasSong() && !table.view.paused();
  const std::pair card(table.view.match_id(), turn.draw());
  if (!in_play || (started_ != card && !news.updates.empty())) session_.set_silence("");
  if (in_play && (clock_running || table.HasClip()) && std::exchange(started_, card) != card) {
    Stop();
    Toggle();
  }

  if (news.media.has_value() && news.media->draw() == wanted_draw_ && player_ == 0) {
    player_ = Launch(player_command_, news.media->preview_url());
    if (player_ == 0) {
      session_.set_silence(news.media->preview_unavailable() ? kNoService : kNoPreview);
      wanted_draw_ = 0;
    } else {
      session_.set_credit(news.media->preview_credit());
    }
  }
  if (std::string failure; player_ != 0 && Reap(player_, kBadPreview, failure)) {
    session_.set_silence(failure);
    player_ = wanted_draw_ = 0;
  }
  if (player_ == 0) session_.set_credit("");
  std::erase_if(browsers_, [&](pid_t browser) { return Reap(browser, kNoBrowser, trouble_); });
  return std::exchange(trouble_, "");
}

void Speakers::Toggle() {
  session_.set_silence(player_command_.empty() ? kNoPlayer : "");
  if (wanted_draw_ != 0 || player_command_.empty()) return Stop();
  wanted_draw_ = session_.table().view.turn().draw();
  session_.FetchPreview();
}

void Speakers::OpenLink() {
  const char* browser = std::getenv("BROWSER");
  const std::string& link = session_.table().view.turn().qr_payload();
  pid_t child = browser == nullptr ? 0 : Launch({browser}, link);
  if (child == 0) child = Launch({"xdg-open"}, link);
  if (child == 0) {
    trouble_ = kNoBrowser;
  } else {
    browsers_.push_back(child);
  }
}

void Speakers::Stop() {
  wanted_draw_ = 0;
  if (player_ == 0) return;
  kill(-player_, SIGKILL);
  waitpid(std::exchange(player_, 0), nullptr, 0);
}

}  // namespace yearworm::play
