// A wire over TCP, with or without TLS.
#pragma once

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/context.hpp>
#include <memory>

#include "server/api/tls.h"
#include "server/http/wire.h"

namespace errsift {

// Throws boost::system::system_error if the certificate or the key is unusable.
boost::asio::ssl::context MakeTlsContext(const TlsIdentity& identity);

// `tls` is null, or outlives the wire.
std::unique_ptr<Wire> NewSocketWire(boost::asio::ip::tcp::socket socket,
                                    boost::asio::ssl::context* tls);

}  // namespace errsift
