#include "services/game/rules/credit.h"

#include <algorithm>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "services/common/text/artist_lists.h"
#include "services/common/text/song_names.h"
#include "services/game/rules/name_words.h"
#include "services/game/rules/title_forms.h"

namespace yearworm::game::rules {
namespace {

// Views into one credit.
using Tokens = std::vector<absl::string_view>;

// What stands between two names.
enum class Joint {
  kAnd,     // May be inside a band's name.
  kComma,   // So may this.
  kLeader,  // What comes before it is the main artist: "x", "vs.", "with".
  kGuest,   // "feat." or a semicolon, which WithoutGuests() has dealt with.
};

struct Name {
  absl::string_view text;
  int words = 0;
  // Means nothing for the first name.
  Joint joint = Joint::kAnd;
};
using Names = std::vector<Name>;

absl::string_view Span(absl::string_view first, absl::string_view last) {
  return {first.data(), static_cast<size_t>(last.end() - first.begin())};
}

bool IntroducesGuests(absl::string_view word) { return IsAnyOf(word, {"feat", "featuring", "ft"}); }

// Not the comma of "10,000", nor one that an export has escaped.
bool SeparatesAt(absl::string_view text, size_t at) {
  if (text[at] != ',') return text[at] == ';';
  if (at == 0 || at + 1 == text.size()) return true;
  return text[at - 1] != '\\' &&
         !(absl::ascii_isdigit(text[at - 1]) && absl::ascii_isdigit(text[at + 1]));
}

// Words, commas and semicolons. A remark in brackets is one word, and guests in brackets are not.
void AddTokens(absl::string_view text, Tokens& tokens) {
  const Tokens brackets = BracketedParts(text);
  auto bracket = brackets.begin();
  size_t begin = 0;
  const auto end_word = [&](size_t end, size_t next) {
    if (end > begin) tokens.push_back(text.substr(begin, end - begin));
    begin = next;
  };
  for (size_t at = 0; at < text.size(); ++at) {
    if (bracket != brackets.end() && bracket->data() == text.data() + at) {
      const absl::string_view part = *bracket++;
      const std::string first = FoldName(part.substr(0, part.find(' ')));
      if (absl::ascii_isascii(part[0]) && (IntroducesGuests(first) || first == "with")) {
        end_word(at, at + part.size());
        AddTokens(part.substr(1, part.size() - 2), tokens);
      }
      at += part.size() - 1;
    } else if (text[at] == ' ') {
      end_word(at, at + 1);
    } else if (SeparatesAt(text, at)) {
      end_word(at, at + 1);
      tokens.push_back(text.substr(at, 1));
    }
  }
  end_word(text.size(), text.size());
}

// What a token is, if it is a joint wherever it stands between two names.
std::optional<Joint> PlainJoint(absl::string_view token) {
  if (token == ",") return Joint::kComma;
  if (token == ";") return Joint::kGuest;
  if (IsAnyOf(token, {"&", "+", "/", "//", "/\\", "|"})) return Joint::kAnd;
  if (token == "×") return Joint::kLeader;
  const std::string word = absl::AsciiStrToLower(absl::StripSuffix(token, "."));
  if (IntroducesGuests(word)) return Joint::kGuest;
  if (IsAnyOf(word, {"versus", "vs"})) return Joint::kLeader;
  // A capital, or a letter with a dot, is an initial: "Ben E. King".
  const bool is_and = IsAnyOf(word, {"and", "und"}) || (MeansAnd(token) && token != "n");
  return is_and ? std::optional(Joint::kAnd) : std::nullopt;
}

// Whether `tokens[at]` joins `before` to another name, and how.
std::optional<Joint> JointAt(const Tokens& tokens, size_t at, const Name& before) {
  int words_after = 0;
  while (at + words_after + 1 < tokens.size() && words_after < 2 &&
         !PlainJoint(tokens[at + words_after + 1])) {
    ++words_after;
  }
  const absl::string_view token = tokens[at];
  // "Lil Nas X & Jack Harlow", "Little Feat & Friends".
  if (words_after == 0) return token == "," || token == ";" ? PlainJoint(token) : std::nullopt;
  const std::string next = FoldName(tokens[at + 1]);
  const bool short_sides = before.words == 1 && words_after == 1;
  if (token == ",") {
    // "Grover Washington, Jr.", "Tyler, The Creator", "Hello, Lantern".
    const bool spaced = token.end() != tokens[at + 1].begin();
    const bool one_name =
        IsAnyOf(next, {"ii", "iii", "inc", "jr", "ltd", "sr"}) ||
        (spaced && before.words == 1 &&
         (next == "the" || IsAnyOf(FoldName(before.text), {"dear", "goodbye", "goodnight", "hello",
                                                           "hey", "no", "now", "oh", "wait"})));
    return one_name ? std::nullopt : std::optional(Joint::kComma);
  }
  if (absl::EqualsIgnoreCase(token, "x")) {
    // "The X Factor", "TOMORROW X TOGETHER".
    const bool capitals =
        std::none_of(before.text.begin(), tokens[at + 1].end(), absl::ascii_islower);
    const bool one_name = IsDefiniteArticle(FoldName(before.text)) || (short_sides && capitals);
    return one_name ? std::nullopt : std::optional(Joint::kLeader);
  }
  if (absl::EqualsIgnoreCase(token, "with")) {
    // "Man with a Mission", "Sleeping with Sirens", "Nurse With Wound".
    const bool one_name = IsAnyOf(next, {"a", "an", "me", "my", "no", "us", "you", "your"}) ||
                          (before.words == 1 && before.text.size() > 5 &&
                           absl::EndsWithIgnoreCase(before.text, "ing")) ||
                          (before.words == 1 && token != "with" && (short_sides || next == "the"));
    return one_name ? std::nullopt : std::optional(Joint::kLeader);
  }
  return PlainJoint(token);
}

// Makes one name of single words that are listed as a person lists them: "Earth, Wind & Fire".
void JoinBandAtStart(Names& names) {
  size_t last = 1;
  while (last < names.size() && names[last].joint == Joint::kComma) ++last;
  if (last < 2 || last >= names.size() || names[last].joint != Joint::kAnd) return;
  const auto end = names.begin() + last + 1;
  if (std::any_of(names.begin(), end, [](const Name& name) { return name.words > 1; })) return;
  names[0] = {.text = Span(names[0].text, names[last].text), .words = static_cast<int>(last) + 1};
  names.erase(names.begin() + 1, end);
}

// `text` may begin with the joint that tied it to a main artist.
Names NamesIn(absl::string_view text, bool follows_a_name) {
  Tokens tokens;
  AddTokens(text, tokens);
  Names names(1);
  for (size_t at = 0; at < tokens.size(); ++at) {
    Name& name = names.back();
    const absl::string_view token = tokens[at];
    if (name.words > 0) {
      if (const std::optional<Joint> joint = JointAt(tokens, at, name)) {
        names.push_back({.joint = *joint});
      } else {
        name.text = Span(name.text, token);
        name.words += token == "," ? 0 : 1;
      }
    } else if (const auto joint = PlainJoint(token); joint && (follows_a_name || at > 0)) {
      name.joint = *joint;
    } else if (!follows_a_name || at > 0 || !IsAnyOf(absl::AsciiStrToLower(token), {"with", "x"})) {
      name.text = token;
      name.words = 1;
    }
  }
  if (names.back().words == 0) names.pop_back();
  if (!follows_a_name) JoinBandAtStart(names);
  return names;
}

// Unlike "The Mamas" and "Kool", which begin a band's name.
bool MayBePerson(const Name& name) {
  const std::string first = absl::AsciiStrToLower(name.text.substr(0, name.text.find(' ')));
  return name.words > 1 && !IsDefiniteArticle(first) && !IsAnyOf(first, {"a", "of"});
}

// Adds the starts of a credit that its joints show to be the main artist.
void AddLeaders(const Names& names, bool commas_may_list, Credit& credit) {
  const auto add_before = [&](Names::const_iterator name) {
    credit.forms.emplace_back(Span(names.front().text, (name - 1)->text));
    credit.main_names = std::min<size_t>(credit.main_names, name - names.begin());
  };
  if (names.size() < 2) return;
  const auto next_with = [&](Names::const_iterator from, Joint joint) {
    return std::find_if(from, names.end(),
                        [joint](const Name& name) { return name.joint == joint; });
  };
  const auto leader = next_with(names.begin() + 1, Joint::kLeader);
  if (leader != names.end()) add_before(leader);
  // A program lists artists with commas alone. A person, or a band's name, ends with "and".
  const auto comma = next_with(names.begin() + 1, Joint::kComma);
  if (commas_may_list && comma < leader &&
      (next_with(comma, Joint::kAnd) >= leader ||
       IsListOfPeople(Span(names.front().text, names.back().text)))) {
    add_before(comma);
  }
  if (!MayBePerson(names[0])) return;
  credit.first_name = std::string(names[0].text);
  // "Bill Haley & His Comets", "Joan Jett & the Blackhearts".
  const std::string next = absl::AsciiStrToLower(names[1].text.substr(0, names[1].text.find(' ')));
  if (names[1].joint == Joint::kAnd && names[1].words > 1 &&
      (IsDefiniteArticle(next) || IsAnyOf(next, {"her", "his"}))) {
    add_before(names.begin() + 1);
  }
}

// Adds `name` without what a label has put after it: a band's initials in brackets, an article that
// was moved for sorting, or the word that marks a video site's channel.
void AddWithoutEnding(absl::string_view name, std::vector<std::string>& forms) {
  absl::string_view bare = name;
  if (const Tokens brackets = OptionalBrackets(name);
      !brackets.empty() && brackets.back().end() == name.end()) {
    bare.remove_suffix(brackets.back().size());
  }
  for (const absl::string_view ending : {" - Topic", ", The"}) absl::ConsumeSuffix(&bare, ending);
  if (bare != name && HasWords(bare)) forms.emplace_back(bare);
}

}  // namespace

Credit CreditOf(const stored::Song& song) {
  const std::string& whole = song.artist();
  const std::string before_guests = WithoutGuests(whole);
  const std::string& main = song.main_artist().empty() ? before_guests : song.main_artist();
  const auto& others = song.other_artists();
  Credit credit{.forms = {whole}};
  if (before_guests != whole) credit.forms.push_back(before_guests);
  if (main != before_guests) credit.forms.push_back(main);

  absl::string_view rest = whole;
  const bool main_leads = absl::ConsumePrefix(&rest, main);
  const Names first = NamesIn(main_leads ? main : whole, /*follows_a_name=*/false);
  credit.main_names = first.size();
  // A deck says that a name is not a list by repeating it among the other spellings.
  if (main == before_guests && std::find(others.begin(), others.end(), main) == others.end()) {
    AddLeaders(first, /*commas_may_list=*/!absl::StrContains(whole, ';'), credit);
  }
  for (const std::string& form : std::vector(credit.forms)) AddWithoutEnding(form, credit.forms);
  credit.forms.insert(credit.forms.end(), others.begin(), others.end());

  for (const Name& name : first) credit.names.emplace_back(name.text);
  if (main_leads) {
    for (const Name& name : NamesIn(rest, /*follows_a_name=*/true)) {
      credit.names.emplace_back(name.text);
    }
  }
  return credit;
}

}  // namespace yearworm::game::rules
