errsift_library(
  api
  SOURCES access.cc api.cc convert.cc decode.cc dispatcher.cc rpc_status.cc
  DEPS absl::cord errsift_api_proto errsift_base OpenSSL::Crypto ZLIB::ZLIB)
