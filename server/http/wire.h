// The bytes of one connection. It has at most one read and one write under way, and their callbacks
// run later, on the server's thread.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string_view>

namespace errsift {

class Wire {
 public:
  // `size` bytes have moved. It is not `ok` once the connection has ended.
  using Done = std::function<void(bool ok, size_t size)>;

  virtual ~Wire() = default;

  // Comes first. With nothing to agree on, `done` runs at once.
  virtual void Handshake(Done done) = 0;
  virtual void Read(std::span<char> into, Done done) = 0;
  virtual void Write(std::string_view from, Done done) = 0;
  virtual void EndOutput() = 0;
  // Fails what is under way.
  virtual void Close() = 0;
};

}  // namespace errsift
