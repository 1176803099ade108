// Collects one request from Beast's parser. Only a chunked body passes through it.
#pragma once

#include <algorithm>
#include <boost/beast/http/basic_parser.hpp>
#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/strings/ascii.h"
#include "server/http/http_message.h"

namespace errsift {

inline constexpr size_t kMaxHeadBytes = 32 << 10;

class RequestParser final : public boost::beast::http::basic_parser<true> {
 public:
  RequestParser() {
    header_limit(kMaxHeadBytes);
    body_limit(boost::none);
  }

  HttpRequest request;
  bool http11 = true;
  std::string body;

 private:
  using Text = boost::beast::string_view;
  using Error = boost::system::error_code;

  void on_request_impl(boost::beast::http::verb, Text verb, Text target, int version,
                       Error&) override {
    const size_t mark = std::min(target.find('?'), target.size());
    request.verb = verb;
    request.path = target.substr(0, mark);
    request.query = target.substr(std::min(mark + 1, target.size()));
    http11 = version >= 11;
  }
  void on_field_impl(boost::beast::http::field, Text name, Text value, Error&) override {
    if (is_header_done()) return;  // a trailer
    const auto [place, is_new] =
        request.headers.try_emplace(absl::AsciiStrToLower({name.data(), name.size()}));
    place->second.append(is_new ? "" : ", ").append(value.data(), value.size());
  }
  size_t on_chunk_body_impl(uint64_t, Text piece, Error&) override {
    body.append(piece.data(), piece.size());
    return piece.size();
  }
  size_t on_body_impl(Text piece, Error&) override { return piece.size(); }
  void on_response_impl(int, Text, int, Error&) override {}
  void on_header_impl(Error&) override {}
  void on_body_init_impl(const boost::optional<uint64_t>&, Error&) override {}
  void on_chunk_header_impl(uint64_t, Text, Error&) override {}
  void on_finish_impl(Error&) override {}
};

}  // namespace errsift
