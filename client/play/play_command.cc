#include "client/play/play_command.h"

#include <algorithm>
#include <iostream>

#include "absl/strings/str_cat.h"
#include "api/refusal.h"
#include "api/year_vote.h"
#include "client/cli/environment.h"
#include "client/cli/group_access.h"
#include "client/cli/settings_flags.h"
#include "client/deck/deck_client.h"
#include "client/play/line_mode.h"
#include "client/play/pages.h"
#include "client/play/questions.h"
#include "client/play/screen_mode.h"
#include "client/play/seating.h"
#include "client/play/terminal.h"
#include "client/text/safe_text.h"

namespace yearworm::play {
namespace {

using client::Arguments;
using client::Environment;
using client::UsageError;

constexpr size_t kMaxSongsForBots = 50'000;

absl::Status CheckUsage(const Arguments& arguments, const v1::Settings& settings) {
  const bool seats = arguments.Has("NAME") || arguments.Has("--bots") || arguments.Has("--team");
  const bool creates = arguments.Has("--online") || settings.ByteSizeLong() > 0;
  if (arguments.Has("--group") && arguments.Has("--no-group")) {
    return UsageError("Give --group or --no-group, not both.");
  }
  if ((arguments.Has("--group") || arguments.Has("--no-group")) &&
      (arguments.Has("--resume") || arguments.Has("--join"))) {
    return UsageError(
        "A match keeps the group that it was created in: leave --group and --no-group out.");
  }
  if (arguments.Has("--resume") && (seats || creates || arguments.Has("--join"))) {
    return UsageError("--resume returns to a match as it is, and takes no players or settings.");
  }
  if (arguments.Has("--bot-level") && !arguments.Has("--bots"))
    return UsageError("--bot-level goes with --bots.");
  if (arguments.Has("--match") && !arguments.Has("--resume")) {
    return UsageError("--match goes with --resume.");
  }
  if (arguments.Has("--join") && creates) {
    return UsageError("The host chooses the settings: leave them and --online out with --join.");
  }
  if (arguments.Has("--watch") && (seats || !arguments.Has("--join"))) {
    return UsageError("To watch a match, run: yearworm play --join CODE --watch");
  }
  return absl::OkStatus();
}

// Reads decks for the bots, if this terminal has a credential that may.
std::function<SongBook(const v1::Settings&)> SongReader(Environment& environment) {
  if (environment.OwnerToken().empty()) return nullptr;
  const absl::StatusOr<client::DeckClient> decks = client::DeckClient::Open(environment);
  if (!decks.ok()) return nullptr;
  return [decks = *decks](const v1::Settings& settings) {
    SongBook book;
    absl::flat_hash_map<std::string, std::vector<YearClaim>> votes;
    const auto add_page = [&](const deck::v1::ListSongsResponse& page) {
      for (const deck::v1::Song& song : page.songs()) {
        // The address of such a song is new in every match, so a bot cannot tell which it is.
        if (song.clip_id() != 0 || song.qr_payload_is_search()) continue;
        v1::Card& card = book[song.qr_payload()];
        card.set_title(song.title());
        card.set_artist(song.artist());
        std::vector<YearClaim>& claims = votes[song.qr_payload()];
        claims.push_back(ClaimOf(song));
        card.set_year(VoteOnYear(claims).value_or(song.year()));
      }
      return book.size() < kMaxSongsForBots ? absl::OkStatus() : absl::CancelledError();
    };
    for (const std::string& name : settings.decks()) {
      deck::v1::ListSongsRequest request;
      request.set_deck(name);
      request.set_page_size(1000);
      // A deck that may not be read is one that the bots do not know.
      if (const absl::Status read = decks.ForEachPage(request, add_page);
          absl::IsUnavailable(read) || absl::IsCancelled(read))
        break;
    }
    return book;
  };
}

// Stays in the scrollback after the screen is gone.
void SayGoodbye(const Table& table, const Seating& seating, const client::Output& output) {
  if (output.json()) return;
  const std::string id = client::SafeText(table.view.match_id());
  const std::string& server = seating.last.server;
  const std::string history = absl::StrCat("To look into it: yearworm match history ", id,
                                           server.empty() ? "" : " --server ", server);
  if (!table.view.finished()) {
    // Another terminal with the same home may have played since.
    const std::optional<client::LastMatch> last = seating.saved.Last();
    const bool is_last = last.has_value() && last->match_id == table.view.match_id() &&
                         last->access_ids == seating.last.access_ids;
    if (!is_last) {
      client::LastMatch ours = seating.last;
      ours.match_id = table.view.match_id();
      if (const absl::Status saved = seating.saved.SetLast(ours); !saved.ok())
        output.Failure(saved);
    }
    output.Line("The match is saved. To go on with it: yearworm play --resume");
    return output.Line(history);
  }
  std::vector<v1::Player> players(table.view.players().begin(), table.view.players().end());
  std::erase_if(players, [](const v1::Player& player) { return player.rank() == 0; });
  std::stable_sort(players.begin(), players.end(),
                   [](const auto& left, const auto& right) { return left.rank() < right.rank(); });
  output.Line(client::SafeText(Outcome(table.view)));
  for (const v1::Player& player : players) {
    output.Line(absl::StrCat("  ", player.rank(), ". ", client::SafeText(player.name()), ": ",
                             Count(std::max(player.timeline_size(), player.card_count()), "card"),
                             ", ", Count(player.tokens(), "token")));
  }
  output.Line(history);
}

absl::Status Play(const Arguments& arguments, Environment& environment) {
  ASSIGN_OR_RETURN(const v1::Settings settings, client::SettingsFrom(arguments));
  RETURN_IF_ERROR(CheckUsage(arguments, settings));
  const client::Output& output = environment.output();
  const Display display = DetectDisplay();
  LineReader input;
  Questions questions(input, output.json() ? std::cerr : std::cout, display);
  ASSIGN_OR_RETURN(Seating seating,
                   arguments.Has("--resume") ? Resume(arguments, questions, environment)
                   : arguments.Has("--join") ? Join(arguments, questions, environment)
                                             : Create(arguments, settings, questions, environment));
  ASSIGN_OR_RETURN(const v1::GetMatchResponse first,
                   seating.client.GetMatch(seating.last.match_id));
  seating.online |= first.match().phase() == v1::PHASE_LOBBY;
  seating.last.access_ids = {first.access_id()};
  RETURN_IF_ERROR(seating.saved.Save(
      seating.last.match_id, {.token = seating.client.token(), .access_id = first.access_id()}));
  RETURN_IF_ERROR(seating.saved.SetLast(seating.last));
  const Table arrival = {.view = first.match(), .access_id = first.access_id()};
  if (!arrival.Bots().empty()) seating.read_songs = SongReader(environment);

  const bool on_screen = HasFullScreen() && !output.json() && !arguments.Has("--plain");
  const absl::Duration pace = absl::Seconds(arguments.Number("--bot-pace").value_or(1));
  Session session(seating, first, {.beat = on_screen ? pace : absl::ZeroDuration(), .pause = pace});
  if (on_screen) {
    PlayOnScreen(session);
  } else {
    PlayInLines(session, input, output);
  }
  RETURN_IF_ERROR(session.failure());
  SayGoodbye(session.table(), seating, output);
  return absl::OkStatus();
}

}  // namespace
}  // namespace yearworm::play

namespace yearworm::client {

Command PlayCommand() {
  return {
      .name = "play",
      .summary = "Play a match, around this terminal or online.",
      .details =
          "With no names, it asks who is playing and how. With a pipe on either side, it prints "
          "plain lines and reads moves in the words of `yearworm move`.\n"
          "No song comes twice, from evening to evening, until all have been heard. See `yearworm "
          "group`.",
      .example =
          "yearworm play\n"
          "yearworm play Ann Bo --mode chill --target 5\n"
          "yearworm play Ann --bots 2\n"
          "yearworm play --team Kids=Ann,Bo --team Parents=Cy,Di\n"
          "yearworm play Ann Cy --group fridays\n"
          "yearworm play Ann --online\n"
          "yearworm play Bo --join 7K3M-9QXD\n"
          "yearworm play Cy --join 7K3M-9QXD --team Owls\n"
          "yearworm play --resume",
      .parameters = WithSettingsFlags({
          {.name = "NAME", .help = "The players at this terminal.", .repeated = true},
          {.name = "--bots",
           .help = "Add this many computer players. With no NAME, they play alone.",
           .type = Type::kInteger,
           .max = play::kMaxBots},
          {.name = "--bot-level",
           .help = "How many songs those bots know. Default: medium.",
           .choices = {"easy", "medium", "hard"}},
          TeamParameter(),
          {.name = "--group",
           .help =
               absl::StrCat("The group that remembers the songs and keeps the standings. Default: ",
                            kDefaultGroup, "."),
           .value_name = "NAME"},
          {.name = "--no-group",
           .help = "Deal from all songs, and leave this match out of every group.",
           .type = Type::kSwitch},
          {.name = "--online",
           .help = "Open a lobby, and wait for others to join by its code.",
           .type = Type::kSwitch},
          {.name = "--join", .help = "Join someone else's match.", .value_name = "CODE"},
          {.name = "--watch", .help = "With --join, take no seat.", .type = Type::kSwitch},
          {.name = "--resume", .help = "Go back to the last match.", .type = Type::kSwitch},
          {.name = "--match",
           .help =
               "With --resume, another match, by its id or code. From a new device, add --token.",
           .value_name = "MATCH"},
          {.name = "--plain", .help = "Use plain lines, as with a pipe.", .type = Type::kSwitch},
          {.name = "--bot-pace",
           .help = "Scales the bots' pauses: 2 is twice as long, and 0 is none. Default: 1.",
           .type = Type::kNumber,
           .value_name = "FACTOR",
           .max = 100},
      }),
      .run = play::Play,
  };
}

}  // namespace yearworm::client
