// Shrinks the JSON payloads in a message to the fields that say what happened.
//
//   pay failed {"id":7,"items":[{"sku":"K1"}],"body":"{\"errmsg\":\"card declined\"}"}
//   pay failed {"errmsg":"card declined",<*>}
//
// So key order, optional keys, array lengths and data values make no new shapes. Logged JSON is
// often cut short, escaped twice or written by Python, so this finds keys without parsing.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/extract/lexicon.h"
#include "core/extract/shape.h"

namespace errsift {

// For one thread.
class PayloadReducer {
 public:
  // kPadding readable bytes must follow the message. Returns false, and leaves `out` undefined, if
  // the message has no payload.
  bool Reduce(std::string_view message, std::string& out);

  // The error code or else the status in the payloads last reduced: a view of the message, or
  // empty.
  std::string_view code() const { return code_; }

 private:
  struct Field {
    std::string_view key;
    std::string_view value;  // without its quotes; empty if only the key counts
    auto operator<=>(const Field&) const = default;
  };

  // A short key from its opening quote on, with zeros before it, and its roles.
  struct KnownKey {
    std::array<uint64_t, 2> bytes;
    WordRoles roles;
  };

  WordRoles RolesOfKeyAt(size_t colon);
  size_t FindEnd(size_t begin);
  void FindFields(size_t begin, size_t end);
  bool IsBesideFailureCode(size_t colon) const;
  void ReadField(size_t colon, size_t end, WordRoles roles);
  void ListAllKeys(size_t begin, size_t end);
  void AppendFields(std::string& out);

  std::string_view text_;  // the message from its first payload on
  JsonIndex index_;
  size_t line_end_ = 0;  // 0 while every payload has closed
  std::vector<Field> fields_;
  std::vector<KnownKey> known_keys_;
  std::vector<uint32_t> candidates_;  // colons
  std::string_view code_;
  size_t code_colon_ = 0;
  WordRoles code_roles_ = 0;
};

}  // namespace errsift
