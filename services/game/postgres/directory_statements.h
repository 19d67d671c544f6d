// The statements that find matches by something other than their id, and those that delete them.
#ifndef YEARWORM_SERVICES_GAME_POSTGRES_DIRECTORY_STATEMENTS_H_
#define YEARWORM_SERVICES_GAME_POSTGRES_DIRECTORY_STATEMENTS_H_

#include "services/game/match/match_directory.h"
#include "services/game/postgres/statement_pool.h"

namespace yearworm::game {

// Join codes have a pool of their own, so that no long read holds up a join.
std::unique_ptr<MatchDirectory> MakeDirectory(StatementPool& look_ups, StatementPool& pool);

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_POSTGRES_DIRECTORY_STATEMENTS_H_
