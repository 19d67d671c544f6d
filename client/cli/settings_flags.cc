#include "client/cli/settings_flags.h"

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "api/refusal.h"
#include "client/cli/output.h"
#include "client/cli/year_range.h"

namespace yearworm::client {
namespace {

using game::v1::Settings;

struct NumberFlag {
  const char* name;
  void (Settings::*set)(int32_t);
  const char* help;
};

constexpr NumberFlag kNumberFlags[] = {
    {"--target", &Settings::set_target, "The cards that end the match. Default: 10"},
    {"--rounds", &Settings::set_rounds, "End the match after this many rounds. Default: no limit"},
    {"--starting-tokens", &Settings::set_starting_tokens, "Default: the mode's"},
    {"--preview-seconds", &Settings::set_preview_seconds,
     "The time to place a card, or 0 for no clock. Default: the mode's"},
    {"--challenge-window-seconds", &Settings::set_challenge_window_seconds,
     "How long a reveal waits for challengers. Default: 5, or 0 on one screen"},
    {"--challenge-answer-seconds", &Settings::set_challenge_answer_seconds,
     "A challenger's time to answer. Default: 30"},
    {"--result-seconds", &Settings::set_result_seconds,
     "How long a result waits for an override. Default: 10"},
    {"--turn-seconds", &Settings::set_turn_seconds,
     "The time until a card is revealed as it stands. Default: no limit"},
};

// Each also has a --no- form, to undo a mode's rule or an earlier choice.
struct SwitchFlag {
  const char* name;
  void (Settings::*set)(bool);
  const char* help;
};

constexpr SwitchFlag kSwitchFlags[] = {
    {"together", &Settings::set_together,
     "Everyone answers every song at once, with up to 1,000 seats"},
    {"forgive-typos", &Settings::set_forgive_typos, "Count a near miss as right"},
    {"allow-late-joins", &Settings::set_allow_late_joins, "Let players join after the start"},
    {"host-only-finish", &Settings::set_host_only_finish,
     "Let only the host finish the match early"},
    {"refund-winning-challenge", &Settings::set_refund_winning_challenge,
     "Give a winning challenger the token back, as in PRO"},
    {"year-to-win", &Settings::set_year_to_win,
     "Winning a card takes its exact year, as in Expert"},
    {"exclude-explicit", &Settings::set_exclude_explicit,
     "Play only songs that are known not to be explicit"},
};

// With "MODE_", "quick-fire" is MODE_QUICK_FIRE.
std::string EnumName(absl::string_view prefix, const std::string& choice) {
  return absl::StrCat(prefix, absl::StrReplaceAll(absl::AsciiStrToUpper(choice), {{"-", "_"}}));
}

absl::Status SetYears(const std::string& text, Settings& settings) {
  const std::optional<YearRange> years = ParseYearRange(text);
  if (!years) {
    return UsageError(absl::StrCat("--years takes ", kYearRangeExamples, ", not \"", text, "\"."));
  }
  if (years->first) settings.set_min_year(*years->first);
  if (years->last) settings.set_max_year(*years->last);
  return absl::OkStatus();
}

}  // namespace

std::vector<Parameter> WithSettingsFlags(std::vector<Parameter> parameters) {
  const std::vector<std::string> name_rules = {"none", "title-or-artist", "title-and-artist"};
  parameters.insert(
      parameters.end(),
      {{.name = "--mode",
        .help = "Default: original",
        .choices = {"original", "chill", "pro", "quick-fire", "expert", "co-op"}},
       {.name = "--first", .help = "Who goes first. Default: the first seat", .value_name = "NAME"},
       {.name = "--deck",
        .help = "The deck; repeat it to mix several. Default: builtin",
        .value_name = "DECK",
        .repeated = true},
       {.name = "--years",
        .help = "Only songs from these years, such as 1980-1999 or 80s",
        .value_name = "FROM-TO"},
       {.name = "--tag",
        .help = "Only songs with this tag; repeat it to allow more",
        .value_name = "TAG",
        .repeated = true},
       {.name = "--seed",
        .help = "Shuffle repeatably; whoever guesses N can foresee the cards",
        .value_name = "N"},
       {.name = "--name-bonus",
        .help = "What must be named to earn a token. Default: the mode's",
        .choices = name_rules},
       {.name = "--name-to-win",
        .help = "What must be named to win a card. Default: the mode's",
        .choices = name_rules}});
  for (const NumberFlag& flag : kNumberFlags) {
    parameters.push_back({.name = flag.name, .help = flag.help, .type = Type::kInteger});
  }
  for (const SwitchFlag& flag : kSwitchFlags) {
    parameters.push_back(
        {.name = absl::StrCat("--", flag.name), .help = flag.help, .type = Type::kSwitch});
    parameters.push_back(
        {.name = absl::StrCat("--no-", flag.name), .help = "The opposite", .type = Type::kSwitch});
  }
  return parameters;
}

absl::StatusOr<Settings> SettingsFrom(const Arguments& arguments) {
  Settings settings;
  game::v1::Mode mode = {};
  if (Mode_Parse(EnumName("MODE_", arguments.Text("--mode")), &mode)) settings.set_mode(mode);
  game::v1::NameRule rule = {};
  if (NameRule_Parse(EnumName("NAME_RULE_", arguments.Text("--name-bonus")), &rule)) {
    settings.set_name_bonus(rule);
  }
  if (NameRule_Parse(EnumName("NAME_RULE_", arguments.Text("--name-to-win")), &rule)) {
    settings.set_name_to_win(rule);
  }
  settings.set_first_player(arguments.Text("--first"));
  for (const std::string& deck : arguments.List("--deck")) settings.add_decks(deck);
  for (const std::string& tag : arguments.List("--tag")) settings.add_tags(tag);
  if (arguments.Has("--years")) RETURN_IF_ERROR(SetYears(arguments.Text("--years"), settings));
  if (arguments.Has("--seed")) {
    uint64_t seed = 0;
    if (!absl::SimpleAtoi(arguments.Text("--seed"), &seed)) {
      return UsageError("--seed takes a whole number from 0 to 18446744073709551615.");
    }
    settings.set_seed(seed);
  }
  for (const NumberFlag& flag : kNumberFlags) {
    if (const auto number = arguments.Integer(flag.name)) (settings.*flag.set)(*number);
  }
  for (const SwitchFlag& flag : kSwitchFlags) {
    const bool on = arguments.Has(absl::StrCat("--", flag.name));
    const bool off = arguments.Has(absl::StrCat("--no-", flag.name));
    if (on && off) {
      return UsageError(absl::StrCat("Give --", flag.name, " or --no-", flag.name, ", not both."));
    }
    if (on || off) (settings.*flag.set)(on);
  }
  return settings;
}

}  // namespace yearworm::client
