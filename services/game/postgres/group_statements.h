// The statements on groups' standings and their memory of songs.
#ifndef YEARWORM_SERVICES_GAME_POSTGRES_GROUP_STATEMENTS_H_
#define YEARWORM_SERVICES_GAME_POSTGRES_GROUP_STATEMENTS_H_

#include "services/game/match/group_records.h"
#include "services/game/postgres/statement_pool.h"

namespace yearworm::game {

std::unique_ptr<GroupRecords> MakeGroupRecords(StatementPool& pool);

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_POSTGRES_GROUP_STATEMENTS_H_
