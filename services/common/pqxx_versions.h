// All that differs between libpqxx 6, 7 and 8. For database.cc alone.
#ifndef YEARWORM_SERVICES_COMMON_PQXX_VERSIONS_H_
#define YEARWORM_SERVICES_COMMON_PQXX_VERSIONS_H_

#include <libpq-fe.h>

#include <pqxx/pqxx>
#include <vector>

#include "services/common/sql_parameters.h"

namespace yearworm {

// Each version has these three:
//   PqxxConnection   a connection that never opens itself again
//   TakeOver()       makes one of a connection that libpq has opened
//   PqxxParameters() makes the one argument that stands for all of a statement's parameters

#if PQXX_VERSION_MAJOR == 6

struct OpenedByLibpq : pqxx::connectionpolicy {
  explicit OpenedByLibpq(PGconn* opened) : connectionpolicy(""), opened(opened) {}
  handle do_startconnect(handle) override { return opened; }
  PGconn* opened;
};

class PqxxConnection : private OpenedByLibpq, public pqxx::connection_base {
 public:
  explicit PqxxConnection(PGconn* opened)
      : OpenedByLibpq(opened), connection_base(static_cast<OpenedByLibpq&>(*this)) {
    init();
    // Otherwise it reconnects in silence, and runs the rest of a transaction outside it.
    inhibit_reactivation(true);
  }
  using connection_base::close;
};

inline PqxxConnection TakeOver(PGconn* opened) { return PqxxConnection(opened); }

// Version 6 has no public list that can hold both text and bytes.
inline pqxx::internal::params PqxxParameters(const std::vector<Parameter>& parameters) {
  pqxx::internal::params list;
  for (const Parameter& parameter : parameters) {
    list.lengths.push_back(static_cast<int>(parameter.bytes.size()));
    list.nonnulls.push_back(1);
    list.binaries.push_back(parameter.binary ? 1 : 0);
    if (parameter.binary) {
      list.bin_strings.emplace_back(parameter.bytes);
    } else {
      list.strings.push_back(parameter.bytes);
    }
  }
  return list;
}

#else

using PqxxConnection = pqxx::connection;

inline PqxxConnection TakeOver(PGconn* opened) {
  return pqxx::connection::seize_raw_connection(opened);
}

inline pqxx::params PqxxParameters(const std::vector<Parameter>& parameters) {
  pqxx::params list;
  for (const Parameter& parameter : parameters) {
    if (parameter.binary) {
      list.append(pqxx::binary_cast(parameter.bytes));
    } else {
      list.append(pqxx::zview(parameter.bytes));
    }
  }
  return list;
}

#endif

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_PQXX_VERSIONS_H_
