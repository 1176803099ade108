// A vector that hands out read-only copies in time proportional to its pages. A page is copied
// when it is first written after Share. One thread at a time may write; shared copies are
// immutable and safe on any thread.
#pragma once

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

namespace errsift {

template <class T>
class PagedVector {
 public:
  size_t size() const { return size_; }
  const T& operator[](size_t i) const { return (*pages_[i / kPage].items)[i % kPage]; }

  void Set(size_t i, T value) { Own(i / kPage)[i % kPage] = std::move(value); }

  void Append(T value) {
    if (size_ % kPage == 0) pages_.push_back({std::make_shared<std::vector<T>>(), false});
    Own(size_++ / kPage).push_back(std::move(value));
  }

  PagedVector Share() {
    for (Page& page : pages_) page.shared = true;
    return *this;
  }

 private:
  static constexpr size_t kPage = 256;

  struct Page {
    std::shared_ptr<std::vector<T>> items;
    bool shared;
  };

  std::vector<T>& Own(size_t index) {
    Page& page = pages_[index];
    if (page.shared) page = {std::make_shared<std::vector<T>>(*page.items), false};
    return *page.items;
  }

  std::vector<Page> pages_;
  size_t size_ = 0;
};

}  // namespace errsift
