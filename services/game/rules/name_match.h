// Compares a guess with a song (N1 to N9). It errs towards a wrong verdict, which an override
// mends.
#ifndef YEARWORM_SERVICES_GAME_RULES_NAME_MATCH_H_
#define YEARWORM_SERVICES_GAME_RULES_NAME_MATCH_H_

#include "absl/strings/string_view.h"
#include "services/game/rules/outcome.pb.h"
#include "yearworm/game/v1/match.pb.h"

namespace yearworm::game::rules {

// Both give VERDICT_UNSPECIFIED for a blank guess.
v1::Verdict JudgeTitle(const stored::Song& song, absl::string_view guess);
v1::Verdict JudgeArtist(const stored::Song& song, absl::string_view guess);

}  // namespace yearworm::game::rules

#endif  // YEARWORM_SERVICES_GAME_RULES_NAME_MATCH_H_
