// The pace of calls to the music services, kept in PostgreSQL so that all replicas share it.
#ifndef YEARWORM_SERVICES_DECK_POSTGRES_LOOKUP_TURNS_H_
#define YEARWORM_SERVICES_DECK_POSTGRES_LOOKUP_TURNS_H_

#include "services/common/database.h"
#include "services/deck/lookup/pacer.h"

namespace yearworm::deck {

// For one look-up, which `connection` must outlive. If the database does not answer, the look-up
// goes on at its replica's own pace, so that previews still play.
SharedTurns TurnsIn(Connection& connection);

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_POSTGRES_LOOKUP_TURNS_H_
