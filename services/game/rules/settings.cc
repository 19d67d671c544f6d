#include "services/game/rules/settings.h"

#include <algorithm>
#include <set>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "api/refusal.h"
#include "services/game/rules/bounds.h"
#include "services/game/rules/typed_text.h"

namespace yearworm::game::rules {
namespace {

using google::protobuf::FieldDescriptor;
using Labels = google::protobuf::RepeatedPtrField<std::string>;

struct Preset {
  int starting_tokens;
  v1::NameRule name_bonus;
  v1::NameRule name_to_win;
  bool refund_winning_challenge;
  int preview_seconds;
  bool year_to_win = false;
};

constexpr v1::NameRule kNone = v1::NAME_RULE_NONE;
constexpr v1::NameRule kEither = v1::NAME_RULE_TITLE_OR_ARTIST;
constexpr v1::NameRule kBoth = v1::NAME_RULE_TITLE_AND_ARTIST;

// Indexed by v1::Mode less one.
constexpr Preset kPresets[] = {
    {2, kBoth, kNone, false, 0},       // Original
    {3, kEither, kNone, false, 0},     // Chill
    {5, kBoth, kBoth, true, 0},        // PRO
    {3, kBoth, kNone, false, 30},      // Quick Fire
    {3, kNone, kBoth, true, 0, true},  // Expert
    {5, kBoth, kNone, false, 0},       // Co-op
};
static_assert(std::size(kPresets) == v1::Mode_MAX);

constexpr char kDefaultDeck[] = "builtin";
constexpr int kTogetherPreviewSeconds = 45;
constexpr int kMaxSeconds = 3600;
constexpr int kMaxDecks = 100;
constexpr int kMaxTags = 16;
constexpr int kMaxLabelCharacters = 100;

absl::Status BadSetting(absl::string_view message) { return Refusal(REASON_BAD_SETTING, message); }

absl::Status CheckNumbers(const v1::Settings& s) {
  const struct {
    const char* name;
    bool is_set;
    int value;
    int low;
    int high;
  } numbers[] = {
      {"target", s.has_target(), s.target(), 2, 50},
      {"rounds", s.has_rounds(), s.rounds(), 0, kMaxRounds},
      {"min_year", s.has_min_year(), s.min_year(), kMinYear, kMaxYear},
      {"max_year", s.has_max_year(), s.max_year(), kMinYear, kMaxYear},
      {"starting_tokens", s.has_starting_tokens(), s.starting_tokens(), 0, kMaxTokens},
      {"preview_seconds", s.has_preview_seconds(), s.preview_seconds(), 0, kMaxSeconds},
      {"challenge_window_seconds", s.has_challenge_window_seconds(), s.challenge_window_seconds(),
       0, kMaxSeconds},
      {"challenge_answer_seconds", s.has_challenge_answer_seconds(), s.challenge_answer_seconds(),
       1, kMaxSeconds},
      {"result_seconds", s.has_result_seconds(), s.result_seconds(), 0, kMaxSeconds},
      {"turn_seconds", s.has_turn_seconds(), s.turn_seconds(), 0, kMaxSeconds},
  };
  for (const auto& number : numbers) {
    if (number.is_set && (number.value < number.low || number.value > number.high)) {
      return Refusal(REASON_BAD_SETTING,
                     "The setting {setting} must be from {min} to {max}, not {value}.",
                     {{"setting", number.name},
                      {"min", number.low},
                      {"max", number.high},
                      {"value", number.value}});
    }
  }
  if (s.has_min_year() && s.has_max_year() && s.min_year() > s.max_year()) {
    return Refusal(REASON_BAD_SETTING, "The years run backwards: {value} is after {max}.",
                   {{"setting", "min_year"}, {"value", s.min_year()}, {"max", s.max_year()}});
  }
  return absl::OkStatus();
}

absl::Status CheckLabels(absl::string_view noun, const Labels& labels, int limit) {
  if (labels.size() > limit) {
    return Refusal(REASON_BAD_SETTING, "A match takes at most {max} {setting}.",
                   {{"setting", absl::StrCat(noun, "s")}, {"max", limit}});
  }
  for (const std::string& label : labels) {
    if (label.empty() || !FitsIn(label, kMaxLabelCharacters) || !IsPrintable(label)) {
      return BadSetting(absl::StrFormat("A %s's name has 1 to %d printable characters.", noun,
                                        kMaxLabelCharacters));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<const FieldDescriptor*>> FieldsOf(
    const google::protobuf::FieldMask& mask) {
  const google::protobuf::Descriptor& settings = *v1::Settings::descriptor();
  std::set<const FieldDescriptor*> fields;
  for (const std::string& path : mask.paths()) {
    if (path == "*") {
      for (int i = 0; i < settings.field_count(); ++i) fields.insert(settings.field(i));
    } else if (const FieldDescriptor* field = settings.FindFieldByName(path)) {
      fields.insert(field);
    } else {
      const bool quotable = FitsIn(path, kMaxLabelCharacters) && IsPrintable(path);
      return BadSetting(absl::StrCat("The update mask names a setting that does not exist",
                                     quotable ? ": " + path : "", "."));
    }
  }
  return std::vector(fields.begin(), fields.end());
}

bool SameLabels(const Labels& a, const Labels& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end());
}

}  // namespace

absl::StatusOr<v1::Settings> CleanSettings(const v1::Settings& settings) {
  if (!v1::Mode_IsValid(settings.mode())) return BadSetting("This server has no such mode.");
  if (!v1::NameRule_IsValid(settings.name_bonus()) ||
      !v1::NameRule_IsValid(settings.name_to_win())) {
    return BadSetting("This server has no such name rule.");
  }
  if (settings.together() && settings.mode() == v1::MODE_CO_OP) {
    return BadSetting(
        "Together does not go with Co-op, where everyone has one seat. Choose another mode.");
  }
  RETURN_IF_ERROR(CheckNumbers(settings));
  RETURN_IF_ERROR(CheckLabels("deck", settings.decks(), kMaxDecks));
  RETURN_IF_ERROR(CheckLabels("tag", settings.tags(), kMaxTags));
  v1::Settings clean = settings;
  clean.DiscardUnknownFields();
  clean.clear_seeded();
  if (!settings.first_player().empty()) {
    ASSIGN_OR_RETURN(*clean.mutable_first_player(), CleanPlayerName(settings.first_player()));
  }
  return clean;
}

absl::StatusOr<v1::Settings> ChangeSettings(const v1::Settings& chosen, const v1::Settings& changes,
                                            const google::protobuf::FieldMask* mask) {
  const google::protobuf::Reflection& reflection = *v1::Settings::GetReflection();
  std::vector<const FieldDescriptor*> fields;
  if (mask == nullptr || mask->paths().empty()) {
    reflection.ListFields(changes, &fields);
  } else {
    ASSIGN_OR_RETURN(fields, FieldsOf(*mask));
  }
  v1::Settings changed = chosen;
  v1::Settings donor = changes;
  reflection.SwapFields(&changed, &donor, fields);
  if (changes.seeded() && !changes.has_seed() && chosen.has_seed()) changed.set_seed(chosen.seed());
  return CleanSettings(changed);
}

v1::Settings WithDefaults(const v1::Settings& chosen, bool one_screen) {
  const v1::Mode mode = chosen.mode() == v1::MODE_UNSPECIFIED ? v1::MODE_ORIGINAL : chosen.mode();
  const Preset& preset = kPresets[mode - 1];
  v1::Settings settings;
  settings.set_mode(mode);
  settings.set_starting_tokens(preset.starting_tokens);
  settings.set_name_bonus(preset.name_bonus);
  settings.set_name_to_win(preset.name_to_win);
  settings.set_refund_winning_challenge(preset.refund_winning_challenge);
  const bool needs_clock = chosen.together() && preset.preview_seconds == 0;
  settings.set_preview_seconds(needs_clock ? kTogetherPreviewSeconds : preset.preview_seconds);
  if (preset.year_to_win) settings.set_year_to_win(true);
  settings.set_target(10);
  settings.set_challenge_window_seconds(DefaultChallengeWindowSeconds(one_screen));
  settings.set_challenge_answer_seconds(30);
  settings.set_result_seconds(10);
  settings.set_turn_seconds(0);
  settings.set_forgive_typos(chosen.together());
  settings.set_allow_late_joins(chosen.together());
  settings.set_host_only_finish(chosen.together());
  settings.MergeFrom(chosen);
  if (settings.decks().empty()) settings.add_decks(kDefaultDeck);
  return settings;
}

int DefaultChallengeWindowSeconds(bool one_screen) { return one_screen ? 0 : 5; }

bool SameSongs(const v1::Settings& a, const v1::Settings& b) {
  return SameLabels(WithDefaults(a, true).decks(), WithDefaults(b, true).decks()) &&
         SameLabels(a.tags(), b.tags()) && a.min_year() == b.min_year() &&
         a.max_year() == b.max_year() && a.exclude_explicit() == b.exclude_explicit() &&
         a.has_seed() == b.has_seed() && a.seed() == b.seed();
}

}  // namespace yearworm::game::rules
