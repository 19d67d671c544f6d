#include "services/common/server/acceptor.h"

// clang-format off: Boost 1.74 uses <utility> without including it.
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ip/v6_only.hpp>
#include <boost/asio/steady_timer.hpp>
#include <utility>
// clang-format on

#include <list>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace yearworm {
namespace {

using boost::asio::ip::tcp;
using boost::system::error_code;

constexpr std::chrono::milliseconds kPauseWithoutFiles{250};

// In gRPC's form. An IPv4 client has the same on an IPv6 socket.
std::string NameOf(const tcp::endpoint& peer) {
  boost::asio::ip::address address = peer.address();
  if (address.is_v6() && address.to_v6().is_v4_mapped()) {
    address = boost::asio::ip::make_address_v4(boost::asio::ip::v4_mapped, address.to_v6());
  }
  return absl::StrCat(address.is_v6() ? "ipv6:" : "ipv4:", address.to_string(), ":", peer.port());
}

}  // namespace

// One of the addresses that the host's name stands for.
struct Acceptor::Door {
  Door(boost::asio::io_context& io, const tcp::endpoint& address)
      : acceptor(io, address.protocol()), pause(io) {
    acceptor.set_option(tcp::acceptor::reuse_address(true));
    if (address.address().is_v6()) acceptor.set_option(boost::asio::ip::v6_only(false));
    acceptor.bind(address);
    acceptor.listen();
  }

  void Accept(const Accepted& accepted) {
    acceptor.async_accept(peer, [this, &accepted](error_code error, tcp::socket socket) {
      if (!acceptor.is_open()) return;
      if (error) {
        pause.expires_after(kPauseWithoutFiles);
        return pause.async_wait([this, &accepted](error_code) { Accept(accepted); });
      }
      socket.set_option(tcp::no_delay(true), error);
      socket.native_non_blocking(true, error);
      accepted(socket.release(), NameOf(peer), acceptor.native_handle());
      Accept(accepted);
    });
  }

  tcp::acceptor acceptor;
  boost::asio::steady_timer pause;
  tcp::endpoint peer;
};

struct Acceptor::State {
  boost::asio::io_context& io;
  const Accepted accepted;
  std::list<Door> doors;
};

Acceptor::Acceptor(EventLoop& loop, Accepted accepted)
    : state_(new State{loop.io(), std::move(accepted)}) {}

Acceptor::~Acceptor() = default;

absl::StatusOr<int> Acceptor::Listen(const std::string& address, absl::string_view flag) {
  const size_t colon = address.rfind(':');
  int port = -1;
  if (colon == std::string::npos || !absl::SimpleAtoi(address.substr(colon + 1), &port) ||
      port < 0 || port > 0xffff) {
    return absl::InvalidArgumentError(
        absl::StrCat(flag, " takes HOST:PORT, such as 127.0.0.1:7412."));
  }
  const std::string host(absl::StripSuffix(absl::StripPrefix(address.substr(0, colon), "["), "]"));
  error_code failure;
  for (const auto& found :
       tcp::resolver(state_->io).resolve(host, "0", tcp::resolver::passive, failure)) {
    try {
      const Door& door =
          state_->doors.emplace_back(state_->io, tcp::endpoint(found.endpoint().address(), port));
      port = door.acceptor.local_endpoint().port();
    } catch (const boost::system::system_error& error) {
      failure = error.code();
      // Another address of the name must not let two servers seem to have one port.
      if (state_->doors.empty() && failure == boost::asio::error::address_in_use) break;
    }
  }
  if (!state_->doors.empty()) return port;
  return absl::FailedPreconditionError(absl::StrCat(
      "Cannot listen on ", address, ": ", failure.message(), ". Choose another ", flag, "."));
}

void Acceptor::Start() {
  for (Door& door : state_->doors) door.Accept(state_->accepted);
}

void Acceptor::Close() {
  error_code ignored;
  for (Door& door : state_->doors) door.acceptor.close(ignored);
}

}  // namespace yearworm
