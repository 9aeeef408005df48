#pragma once

#include <cstring>
#include <initializer_list>
#include <string_view>
#include <utility>

#include "base/memory.hpp"

namespace sidestep::base {

// Copies `text` to `to`, and returns the end of the copy.
inline char* put(char* to, std::string_view text) {
  if (!text.empty()) std::memcpy(to, text.data(), text.size());
  return to + text.size();
}

// A queue of bytes in one piece. It is one pointer wide, and holds no memory while empty.
class Buffer {
 public:
  Buffer() = default;
  Buffer(Buffer&& other) noexcept : block_(std::exchange(other.block_, nullptr)) {}
  Buffer& operator=(Buffer&& other) noexcept {
    std::swap(block_, other.block_);
    other.clear();
    return *this;
  }
  ~Buffer() { clear(); }

  bool empty() const { return size() == 0; }
  size_t size() const { return block_ ? block_->end - block_->begin : 0; }
  std::string_view view() const {
    return block_ ? std::string_view(block_->begin, block_->end) : std::string_view();
  }

  // Returns room for `size` more bytes. `commit` then says where the writing stopped.
  char* reserve(size_t size) {
    if (!block_ || static_cast<size_t>(block_->limit - block_->end) < size) grow(size);
    return block_->end;
  }
  void commit(char* end) { block_->end = end; }

  void append(std::string_view text) {
    if (!text.empty()) commit(put(reserve(text.size()), text));
  }
  void consume(size_t count) {
    if (count == size()) return clear();
    block_->begin += count;
  }
  void clear() {
    if (block_) return_block(block_, block_->limit - reinterpret_cast<char*>(block_));
    block_ = nullptr;
  }

 private:
  struct Block {
    char* begin;
    char* end;
    char* limit;
  };

  void grow(size_t more);

  Block* block_ = nullptr;
};

// Keeps copies of text, each at a fixed address, until the arena goes.
class Arena {
 public:
  Arena() = default;
  Arena(Arena&& other) noexcept : block_(std::exchange(other.block_, nullptr)) {}
  Arena& operator=(Arena&& other) noexcept {
    std::swap(block_, other.block_);
    return *this;
  }
  ~Arena() {
    while (block_) {
      const size_t size = block_->size;
      return_block(std::exchange(block_, block_->previous), size);
    }
  }

  char* allocate(size_t size) {
    if (!block_ || block_->size - block_->used < size) grow(size);
    return reinterpret_cast<char*>(block_) + std::exchange(block_->used, block_->used + size);
  }
  std::string_view keep(std::string_view text) {
    char* const copy = allocate(text.size());
    return {copy, put(copy, text)};
  }
  std::string_view join(std::initializer_list<std::string_view> pieces);

 private:
  struct Block {
    Block* previous;
    size_t size;
    size_t used;
  };

  void grow(size_t more);

  Block* block_ = nullptr;
};

}  // namespace sidestep::base
