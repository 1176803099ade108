errsift_library(
  http
  SOURCES browser_guard.cc call_exchange.cc codec.cc http_message.cc ingest_route.cc router.cc
          static_file.cc
  DEPS errsift_api PkgConfig::libcurl)

# Apart, because Asio and Beast are slow to compile.
errsift_library(
  http_server
  SOURCES http_connection.cc http_server.cc posted_reply.cc socket_wire.cc
  DEPS errsift_http Boost::headers OpenSSL::SSL)
