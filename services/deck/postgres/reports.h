// What matches say about a deck's songs: reports and figures. Any function can fail as
// Connection::Query does, and those that name a deck refuse as OwnRevisionId() does.
#ifndef YEARWORM_SERVICES_DECK_POSTGRES_REPORTS_H_
#define YEARWORM_SERVICES_DECK_POSTGRES_REPORTS_H_

#include <string>

#include "absl/status/statusor.h"
#include "services/common/database.h"
#include "services/deck/owner.h"
#include "yearworm/deck/v1/deck_service.pb.h"

namespace yearworm::deck {

// What is about a song or a deck that has gone is dropped.
absl::Status RecordPlays(Connection& connection, const v1::RecordPlaysRequest& request);

// Gives the page the figures of its songs.
absl::Status AddFigures(Connection& connection, v1::ListSongsResponse& page);

absl::StatusOr<v1::ListReportsResponse> ListReports(Connection& connection, const std::string& app,
                                                    const v1::ListReportsRequest& request);

// These two refuse with REPORT_NOT_FOUND, and the first also as EditSongs() does.
absl::StatusOr<v1::AcceptReportResponse> AcceptReport(Connection& connection, const Owner& owner,
                                                      const v1::AcceptReportRequest& request);
absl::Status DismissReport(Connection& connection, const std::string& app,
                           const v1::DismissReportRequest& request);

// For a deck that has been deleted.
absl::Status DeleteReportsAndFigures(Connection& connection, const std::string& app,
                                     absl::string_view deck);

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_POSTGRES_REPORTS_H_
