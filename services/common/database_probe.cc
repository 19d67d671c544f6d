#include "services/common/database_probe.h"

#include "absl/strings/str_cat.h"
#include "api/refusal.h"
#include "services/common/log.h"

namespace yearworm {
namespace {

struct Trouble {
  const char* label;
  const char* sentence;
};

// By Outage.
constexpr std::array<Trouble, 4> kTroubles = {{
    {"unreachable", "the database is out of reach"},
    {"standby",
     "commits are waiting for a synchronous standby that does not confirm them; bring it back, or "
     "change synchronous_standby_names"},
    {"read_only", "the database is read-only; check default_transaction_read_only"},
    {"disk_full", "the database's disk is full; make room on it"},
}};

DatabaseOptions ForProbing(DatabaseOptions options) {
  options.statement_timeout = absl::Seconds(3);
  // The probe must go on while it has told the other connections to stop.
  options.signals = std::make_shared<DatabaseSignals>();
  return options;
}

}  // namespace

DatabaseProbe::DatabaseProbe(const DatabaseOptions& options, Metrics& metrics,
                             const std::string& schema, std::string trial_write)
    : signals_(options.signals),
      empty_write_(absl::StrCat("WITH nothing AS (DELETE FROM ", schema,
                                ".migrations WHERE false) SELECT " YEARWORM_VOUCH)),
      trial_write_(std::move(trial_write)),
      connection_(ForProbing(options)) {
  for (size_t i = 0; i < kTroubles.size(); ++i) {
    gauges_[i] = &metrics.Gauge("yearworm_database_trouble",
                                "1 while this is why the database takes no writes.",
                                {{"cause", kTroubles[i].label}});
  }
}

absl::Status DatabaseProbe::Check() {
  absl::Status status = Try();
  std::optional<Outage> outage;
  if (!status.ok())
    outage = absl::IsUnavailable(status) ? connection_.last_outage() : Outage::kOther;
  // With no standby to wait for, it is the server itself that is silent.
  if (outage == Outage::kUnconfirmed && !has_standby_) outage = Outage::kOther;
  signals_->standby_missing = outage == Outage::kUnconfirmed;
  if (outage != outage_) {
    if (outage_) gauges_[static_cast<size_t>(*outage_)]->Set(0);
    if (outage) {
      gauges_[static_cast<size_t>(*outage)]->Set(1);
      LogError(kTroubles[static_cast<size_t>(*outage)].sentence);
    }
    outage_ = outage;
  }
  return status;
}

absl::Status DatabaseProbe::Try() {
  has_standby_ = false;
  const bool write_refused = signals_->write_refused.exchange(false);
  // A database that was made read-only may show that only to new sessions.
  if (write_refused && !outage_) connection_.Close();
  ASSIGN_OR_RETURN(const Rows settings,
                   connection_.Query("SELECT current_setting('synchronous_standby_names') <> '', "
                                     "current_setting('client_min_messages') = 'error'"));
  has_standby_ = settings.Bool(0, 0);
  if (has_standby_ && settings.Bool(0, 1)) {
    if (!outage_) {
      LogError(
          "client_min_messages hides the warning that a commit has stopped waiting for the "
          "standby; set it to warning for this role");
    }
    return absl::FailedPreconditionError("The database hides its warnings.");
  }
  RETURN_IF_ERROR(connection_.Query(empty_write_.c_str()).status());
  if (!write_refused && outage_ != Outage::kDiskFull) return absl::OkStatus();
  const absl::Status trial =
      connection_.RunScript(absl::StrCat("BEGIN;", trial_write_, "; ROLLBACK"));
  return absl::IsUnavailable(trial) ? trial : absl::OkStatus();
}

}  // namespace yearworm
