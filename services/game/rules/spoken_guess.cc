#include "services/game/rules/spoken_guess.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_replace.h"
#include "services/common/text/song_names.h"
#include "services/game/rules/number_words.h"

namespace yearworm::game::rules {
namespace {

// A unit of work is a byte read, or a reading compared.
constexpr int kAllowance = 10'000;
constexpr size_t kMaxSpelledNumbers = 12;

std::vector<std::string> FoldedSpellings(const Word& word) {
  std::vector<std::string> folded;
  for (const std::string& words : (word.ordinal ? SpellOrdinal : SpellNumber)(word.digits)) {
    folded.push_back(FoldName(words));
    const std::string plain = absl::StrReplaceAll(words, {{"ö", "oe"}, {"ü", "ue"}});
    if (plain != words) folded.push_back(FoldName(plain));
  }
  std::sort(folded.begin(), folded.end());
  folded.erase(std::unique(folded.begin(), folded.end()), folded.end());
  return folded;
}

// A number somewhere, and an ordinary word or name in English: the song "Once" is not "11".
bool IsFalseFriend(absl::string_view spelling) {
  return IsAnyOf(spelling, {"cent", "due", "elf", "once", "otto", "seize", "um", "una", "uma"});
}

// "Rolling" can lose its g, and "Thing" cannot.
bool CanDropItsG(absl::string_view word) {
  return word.size() > 3 && word.substr(word.size() - 3) == "ing" &&
         word.find_first_of("aeiouy") < word.size() - 3;
}

bool JoinsArtists(absl::string_view word) {
  return MeansAnd(word) || IsAnyOf(word, {"avec", "con", "feat", "featuring", "ft", "meets", "met",
                                          "mit", "plus", "v", "versus", "vs", "with", "x"});
}

struct Numbers {
  std::string in_digits;
  std::vector<int> in_words;
};

Numbers NumbersIn(const Words& name) {
  Numbers numbers;
  for (const Word& word : name.words) {
    numbers.in_digits += word.digits;
    if (const auto number = NumberSpelledBy(word.text)) numbers.in_words.push_back(*number);
  }
  return numbers;
}

}  // namespace

SpokenGuess::SpokenGuess(absl::string_view guess) : allowance_(kAllowance), guess_(WordsOf(guess)) {
  AddNumbersInWords(guess_);
}

void SpokenGuess::AddNumbersInWords(Words& name) {
  const bool alone = name.words.size() == (name.article == Article::kNone ? 1 : 2);
  for (Word& word : name.words) {
    if (word.digits.empty() || allowance_ <= 0) continue;
    auto known = spellings_.find(word.text);
    if (known == spellings_.end()) {
      if (spellings_.size() == kMaxSpelledNumbers) continue;
      known = spellings_.emplace(word.text, FoldedSpellings(word)).first;
    }
    for (const std::string& spelling : known->second) {
      if (!alone || !IsFalseFriend(spelling)) word.readings.push_back(spelling);
    }
    allowance_ -= word.readings.size();
  }
}

Words SpokenGuess::Read(absl::string_view name) {
  allowance_ -= name.size();
  if (allowance_ <= 0) return {};
  Words read = WordsOf(name);
  AddNumbersInWords(read);
  // Only a song's words lose their g, or the guess "robing" would name "Robin".
  for (Word& word : read.words) {
    if (CanDropItsG(word.text)) word.readings.push_back(word.text.substr(0, word.text.size() - 1));
  }
  return read;
}

// Spaces do not matter, so a word of one side may end in the middle of a word of the other. The
// search takes a word from whichever side is behind.
void SpokenGuess::AddEnds(const Words& name, size_t first, size_t start,
                          std::vector<size_t>& ends) {
  // The next word of each side, and the letters of each that the other has yet to match.
  using Place = std::tuple<size_t, size_t, absl::string_view, absl::string_view>;
  std::vector<Place> open = {{first, start, "", ""}};
  absl::flat_hash_set<Place> seen;
  const auto visit = [&](size_t in_name, size_t in_guess, absl::string_view of_name,
                         absl::string_view of_guess) {
    --allowance_;
    const size_t common = std::min(of_name.size(), of_guess.size());
    if (of_name.substr(0, common) != of_guess.substr(0, common)) return;
    const Place place{in_name, in_guess, of_name.substr(common), of_guess.substr(common)};
    if (seen.insert(place).second) open.push_back(place);
  };
  while (!open.empty() && allowance_ > 0) {
    const auto [in_name, in_guess, of_name, of_guess] = open.back();
    open.pop_back();
    const bool name_is_over = of_name.empty() && in_name == name.words.size();
    if (name_is_over && of_guess.empty()) {
      if (in_guess > start) ends.push_back(in_guess);
    } else if (of_guess.empty() && in_guess < guess_.words.size()) {
      for (const std::string& reading : guess_.words[in_guess].readings) {
        visit(in_name, in_guess + 1, of_name, reading);
      }
    } else if (of_name.empty() && !name_is_over) {
      for (const std::string& reading : name.words[in_name].readings) {
        visit(in_name + 1, in_guess, reading, of_guess);
      }
    }
  }
}

std::vector<size_t> SpokenGuess::Ends(const Words& name, size_t start) {
  std::vector<size_t> ends;
  if (name.words.empty() || start >= guess_.words.size()) return ends;
  Article guessed = guess_.article;
  if (start > 0) guessed = guess_.words[start].text == "the" ? Article::kDefinite : Article::kNone;
  AddEnds(name, 0, start, ends);
  if (name.article != Article::kNone) AddEnds(name, 1, start, ends);
  if (guessed != Article::kNone) AddEnds(name, 0, start + 1, ends);
  // "A Man" is not "The Man".
  if (guessed != Article::kNone && guessed == name.article) AddEnds(name, 1, start + 1, ends);
  return ends;
}

bool SpokenGuess::Says(absl::string_view name) {
  const std::vector<size_t> ends = Ends(Read(name), 0);
  return std::find(ends.begin(), ends.end(), guess_.words.size()) != ends.end();
}

std::vector<unsigned> SpokenGuess::Lists(const std::vector<std::string>& names) {
  std::vector<unsigned> sets;
  if (names.size() > kMaxNames) return sets;
  std::vector<Words> read;
  read.reserve(names.size());
  for (const std::string& name : names) read.push_back(Read(name));
  // The next word of the guess, and the names before it.
  using Place = std::pair<size_t, unsigned>;
  std::vector<Place> open = {{0, 0}};
  absl::flat_hash_set<Place> seen;
  const auto visit = [&](size_t next, unsigned named) {
    if (seen.emplace(next, named).second) open.emplace_back(next, named);
  };
  while (!open.empty() && allowance_ > 0) {
    const auto [next, named] = open.back();
    open.pop_back();
    if (next == guess_.words.size()) {
      sets.push_back(named);
      continue;
    }
    if (named != 0 && next + 1 < guess_.words.size() && JoinsArtists(guess_.words[next].text)) {
      visit(next + 1, named);
    }
    for (size_t index = 0; index < read.size(); ++index) {
      if ((named >> index & 1) != 0) continue;
      for (const size_t end : Ends(read[index], next)) visit(end, named | 1U << index);
    }
  }
  return sets;
}

bool SpokenGuess::HasOtherNumberThan(absl::string_view name) const {
  const Numbers named = NumbersIn(WordsOf(name));
  const Numbers guessed = NumbersIn(guess_);
  // With fewer numbers in words, one of them may just be mistyped.
  return named.in_digits != guessed.in_digits ||
         (named.in_words.size() == guessed.in_words.size() && named.in_words != guessed.in_words);
}

}  // namespace yearworm::game::rules
