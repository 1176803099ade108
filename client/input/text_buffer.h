// A growing buffer that is always followed by padding, and is not cleared when it grows.
#pragma once

#include <algorithm>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>

#include "core/base/record.h"

namespace errsift {

class TextBuffer {
 public:
  std::string_view text() const { return {data_.get(), size_}; }
  size_t size() const { return size_; }

  // Room for `count` more bytes, which Resize then takes in.
  std::span<char> Room(size_t count) {
    if (size_ + count > capacity_ || data_ == nullptr) {
      capacity_ = size_ + count + (size_ + count) / 8;
      auto larger = std::make_unique_for_overwrite<char[]>(capacity_ + kPadding);
      std::copy_n(data_.get(), size_, larger.get());
      data_ = std::move(larger);
    }
    return {data_.get() + size_, count};
  }

  void Resize(size_t size) {
    Room(0);
    size_ = size;
    std::memset(data_.get() + size_, '\n', kPadding);
  }

  void Assign(std::string_view text) {
    size_ = 0;
    std::ranges::copy(text, Room(text.size()).data());
    Resize(text.size());
  }

  void RemovePrefix(size_t count) {
    std::memmove(data_.get(), data_.get() + count, size_ - count);
    Resize(size_ - count);
  }

 private:
  std::unique_ptr<char[]> data_;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

}  // namespace errsift
