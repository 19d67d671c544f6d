#include "client/play/seating.h"

#include <algorithm>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "api/refusal.h"
#include "client/cli/group_access.h"
#include "client/cli/match_finder.h"
#include "client/cli/saved_views.h"
#include "client/cli/seat_claim.h"
#include "client/deck/song_advice.h"
#include "client/play/song_questions.h"
#include "client/play/speakers.h"
#include "client/text/people.h"
#include "yearworm/game/v1/admin_service.pb.h"

namespace yearworm::play {
namespace {

using client::Arguments;
using client::Environment;
using client::GameClient;
using client::IfStopped;
using client::SeatUse;

// Quick Fire's 30 seconds, and time to scan a code.
constexpr int kSecondsWithScanning = 45;

void AddBots(const Arguments& arguments, int first_number, std::vector<std::string>& names) {
  for (int i = 0; i < arguments.Integer("--bots").value_or(0); ++i) {
    names.push_back(BotName(first_number + i, LevelCalled(arguments.Text("--bot-level"))));
  }
}

// For the response of a create or a join.
template <typename Response>
absl::StatusOr<Seating> Remember(const Environment& environment, const GameClient& game,
                                 const Response& response) {
  Seating seating{.client = game.WithToken(response.access_token()),
                  .saved = environment.saved(),
                  .last = {response.match_id(), environment.server(), {response.access_id()}}};
  RETURN_IF_ERROR(seating.saved.Save(
      response.match_id(), {.token = response.access_token(), .access_id = response.access_id()}));
  return seating;
}

// For CreateMatchRequest.group.
absl::StatusOr<std::string> GroupOf(const Arguments& arguments, const GameClient& game,
                                    const Environment& environment) {
  if (arguments.Has("--no-group")) return "";
  ASSIGN_OR_RETURN(const client::GroupAccess access,
                   client::OpenGroup(arguments.Text("--group", client::kDefaultGroup),
                                     client::IfNew::kAdd, game, environment));
  return access.group;
}

void AskAboutMusic(Questions& questions, Environment& environment, v1::Settings& settings) {
  AskForSongs(questions, environment, settings);
  if (settings.mode() != v1::MODE_QUICK_FIRE || settings.has_preview_seconds() ||
      Speakers::HasPlayer())
    return;
  settings.set_preview_seconds(kSecondsWithScanning);
  questions.Print(Line(absl::StrCat("Without mpv or ffmpeg, songs are scanned, so each gets ",
                                    kSecondsWithScanning, " seconds."),
                       kGold));
}

// Deletes a lobby that nobody will play in or, without the right to do that, ends it.
void DropLobby(const GameClient& game, const Environment& environment,
               const v1::CreateMatchResponse& lobby) {
  v1::DeleteMatchRequest deletion;
  deletion.set_match_id(lobby.match_id());
  if (game.WithToken(environment.AdminToken()).Call(deletion).ok()) return;
  v1::SubmitMoveRequest finish;
  finish.set_match_id(lobby.match_id());
  finish.mutable_move()->mutable_finish();
  game.WithToken(lobby.access_token()).Call(finish).IgnoreError();
}

// Who plays in this server's match that --resume would return to. Empty if that is over.
std::string PlayersOfSavedMatch(Environment& environment) {
  const std::optional<client::LastMatch> last = environment.saved().Last();
  if (!last || last->server != environment.server()) return "";
  const absl::StatusOr<GameClient> game = environment.Game(IfStopped::kStart);
  if (!game.ok()) return "";
  const auto opened =
      client::OpenWithAny(*game, last->match_id, environment.saved().TokensOf(*last));
  if (!opened.ok() || opened->view.finished()) return "";
  return absl::StrJoin(opened->view.players(), ", ",
                       [](std::string* out, const v1::Player& player) { *out += player.name(); });
}

// A saved token, and who plays with it.
struct SavedSeat {
  client::LastMatch last;
  client::OpenedMatch opened;
  std::vector<std::string> names;
  SeatUse use = SeatUse::kNeverPlayed;

  // The lowest is the likeliest to be meant.
  auto rank() const {
    const bool takes_part =
        !names.empty() || opened.view.host_access_id() == last.access_ids.front();
    return std::tuple(use == SeatUse::kInUse, !takes_part, use);
  }
};

absl::StatusOr<SavedSeat> OpenSeat(const GameClient& game, const Environment& environment,
                                   const std::string& match_id, const client::SavedToken& token) {
  ASSIGN_OR_RETURN(client::OpenedMatch opened, client::OpenWithAny(game, match_id, {token}));
  SavedSeat seat = {.last = {match_id, environment.server(), {token.access_id}},
                    .opened = std::move(opened),
                    .use = client::UseOfSeat(environment.saved(), match_id, token.access_id)};
  for (const v1::Player& player : seat.opened.view.players()) {
    for (const v1::Member& person : client::PeopleIn(player)) {
      if (person.access_id() == token.access_id && !player.departed())
        seat.names.push_back(person.name());
    }
  }
  return seat;
}

// The seats of a match that have had a terminal, and have none now.
void AddFreeSeats(const GameClient& game, const Environment& environment,
                  const std::string& match_id, std::vector<SavedSeat>& seats) {
  for (const client::SavedToken& token : environment.saved().Tokens(match_id)) {
    const auto is_listed = [&](const SavedSeat& seat) {
      return seat.last.match_id == match_id && seat.opened.client.token() == token.token;
    };
    if (client::UseOfSeat(environment.saved(), match_id, token.access_id) > SeatUse::kQuit ||
        std::ranges::any_of(seats, is_listed))
      continue;
    if (auto seat = OpenSeat(game, environment, match_id, token); seat.ok())
      seats.push_back(*std::move(seat));
  }
}

// While the last match is played in another terminal, an earlier one may have lost its own.
void AddAbandonedSeats(const GameClient& game, const Environment& environment,
                       std::vector<SavedSeat>& seats) {
  constexpr size_t kRecentMatches = 5;
  std::vector<std::string> ids = environment.saved().MatchIds();
  ids.resize(std::min(ids.size(), kRecentMatches));
  std::vector<SavedSeat> others;
  for (const std::string& id : ids) AddFreeSeats(game, environment, id, others);
  for (SavedSeat& seat : others) {
    if (seat.use == SeatUse::kAbandoned && !seat.opened.view.finished())
      seats.push_back(std::move(seat));
  }
}

// Of seats that are equally likely, the first, unless there is someone to ask.
const SavedSeat& ChooseSeat(std::vector<SavedSeat>& seats, Questions& questions) {
  std::ranges::stable_sort(seats, {}, &SavedSeat::rank);
  std::vector<std::string> options;
  for (const SavedSeat& seat : seats) {
    if (seat.rank() == seats.front().rank() && !seat.names.empty())
      options.push_back(absl::StrJoin(seat.names, " and "));
  }
  if (options.size() < 2 || !Questions::IsInteractive()) return seats.front();
  std::erase_if(seats, [](const SavedSeat& seat) { return seat.names.empty(); });
  questions.Print(Line("Several seats have no terminal. Whose is this one?", kAccent));
  for (size_t i = 0; i < options.size(); ++i)
    questions.Print(Line(absl::StrCat("  ", i + 1, " ", options[i]), kBold));
  return seats[questions.AskOption("  Seat", options)];
}

// The saved seat of the first of the request's names, if this home has one.
std::optional<SavedSeat> FindOwnSeat(const GameClient& game, const Environment& environment,
                                     const v1::JoinMatchRequest& join) {
  v1::PreviewMatchRequest request;
  request.set_join_code(join.join_code());
  const auto preview = game.Call(request);
  if (!preview.ok()) return std::nullopt;
  for (const client::SavedToken& token : environment.saved().Tokens(preview->match_id())) {
    const absl::StatusOr<SavedSeat> seat = OpenSeat(game, environment, preview->match_id(), token);
    const auto is_held = [&](const std::string& name) {
      const std::optional<client::Named> someone = client::FindByName(seat->opened.view, name);
      return someone && std::ranges::count(seat->names, someone->name) > 0;
    };
    if (seat.ok() && std::ranges::all_of(join.player_names(), is_held)) return *seat;
  }
  return std::nullopt;
}

}  // namespace

absl::StatusOr<Seating> Create(const Arguments& arguments, v1::Settings settings,
                               Questions& questions, Environment& environment) {
  std::vector<std::string> names = arguments.CommaList("NAME");
  AddBots(arguments, 0, names);
  ASSIGN_OR_RETURN(client::Lineup lineup, client::LineupOf(names, arguments));
  if (lineup.names.empty()) {
    questions.Welcome();
    const bool is_plain = settings.ByteSizeLong() == 0 && Questions::IsInteractive();
    const std::string common_team = lineup.common_team;
    ASSIGN_OR_RETURN(lineup,
                     questions.AskPlayers(is_plain ? PlayersOfSavedMatch(environment) : ""));
    if (lineup.names.empty()) return Resume(arguments, questions, environment);
    std::ranges::replace(lineup.teams, "", common_team);
    questions.AskSettings(lineup.Seats(), settings);
    if (Questions::IsInteractive()) AskAboutMusic(questions, environment, settings);
  }
  ASSIGN_OR_RETURN(const GameClient game, environment.Game(IfStopped::kStart));
  v1::CreateMatchRequest request;
  lineup.WriteTo(request);
  *request.mutable_settings() = std::move(settings);
  ASSIGN_OR_RETURN(*request.mutable_group(), GroupOf(arguments, game, environment));
  const auto created = game.WithToken(environment.app_key()).Call(request);
  RETURN_IF_ERROR(client::WithSongAdvice(created.status(), request.settings(), environment));
  const bool online = arguments.Has("--online");
  absl::Status started;
  if (!online) {
    v1::StartMatchRequest start;
    start.set_match_id(created->match_id());
    started = game.WithToken(created->access_token()).Call(start).status();
  }
  // Without an answer the match may have started, so its token is kept.
  if (!started.ok() && !absl::IsUnavailable(started)) {
    DropLobby(game, environment, *created);
    return client::WithSongAdvice(started, request.settings(), environment);
  }
  ASSIGN_OR_RETURN(Seating seating, Remember(environment, game, *created));
  RETURN_IF_ERROR(started);
  if (request.settings().has_seed()) seating.seed = request.settings().seed();
  seating.online = online;
  return seating;
}

absl::StatusOr<Seating> Join(const Arguments& arguments, Questions& questions,
                             Environment& environment) {
  ASSIGN_OR_RETURN(const GameClient game, environment.Game(IfStopped::kStart));
  std::vector<std::string> names = arguments.CommaList("NAME");
  // The host's bots take their names from the start of the list, so these take theirs from the end.
  AddBots(arguments, kMaxBots - arguments.Integer("--bots").value_or(0), names);
  ASSIGN_OR_RETURN(client::Lineup lineup, client::LineupOf(names, arguments));
  if (lineup.names.empty() && !arguments.Has("--watch")) {
    ASSIGN_OR_RETURN(lineup, client::LineupOf(questions.AskJoiners(), arguments));
  }

  v1::JoinMatchRequest request;
  request.set_join_code(arguments.Text("--join"));
  RETURN_IF_ERROR(lineup.WriteTo(request));
  const auto joined = game.Call(request);
  if (!lineup.names.empty() &&
      (absl::IsAlreadyExists(joined.status()) || absl::IsFailedPrecondition(joined.status()))) {
    if (const std::optional<SavedSeat> own = FindOwnSeat(game, environment, request)) {
      return Seating{.client = own->opened.client,
                     .saved = environment.saved(),
                     .last = own->last,
                     .online = true};
    }
  }
  RETURN_IF_ERROR(joined.status());
  ASSIGN_OR_RETURN(Seating seating, Remember(environment, game, *joined));
  seating.online = true;
  return seating;
}

absl::StatusOr<Seating> Resume(const Arguments& arguments, Questions& questions,
                               Environment& environment) {
  client::LastMatch last = environment.saved().Last().value_or(client::LastMatch());
  if (arguments.Has("--match")) {
    ASSIGN_OR_RETURN(const std::string id, client::FindMatchId(arguments.Text("--match"), arguments,
                                                               environment, IfStopped::kStart));
    if (id != last.match_id) last = {id, "", {}};
  }
  if (!environment.server().empty()) last.server = environment.server();
  environment.set_server(last.server);

  const client::SavedMatches saved = environment.saved();
  std::vector<client::SavedToken> tokens = saved.TokensOf(last);
  if (!environment.token().empty()) tokens = {{.token = environment.token()}};
  if (last.match_id.empty() || tokens.empty()) {
    return Refusal(absl::StatusCode::kNotFound, "NOTHING_TO_RESUME",
                   arguments.Has("--match")
                       ? "No access token is saved for that match. Give one with --token."
                       : "There is no match to resume. Start one with: yearworm play");
  }
  ASSIGN_OR_RETURN(const GameClient game, environment.Game(IfStopped::kStart));
  ASSIGN_OR_RETURN(const client::OpenedMatch opened,
                   client::OpenWithAny(game, last.match_id, tokens));
  const auto accepted =
      std::ranges::find(tokens, opened.client.token(), &client::SavedToken::token);
  ASSIGN_OR_RETURN(const SavedSeat latest, OpenSeat(game, environment, last.match_id, *accepted));
  std::vector<SavedSeat> seats = {latest};
  if (environment.token().empty()) AddFreeSeats(game, environment, last.match_id, seats);
  if (seats.size() == 1 && seats.front().use == SeatUse::kInUse && !arguments.Has("--match") &&
      environment.token().empty()) {
    AddAbandonedSeats(game, environment, seats);
  }
  const SavedSeat& seat = ChooseSeat(seats, questions);
  return Seating{.client = seat.opened.client, .saved = saved, .last = seat.last};
}

}  // namespace yearworm::play
