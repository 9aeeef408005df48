#include "base/buffer.hpp"

#include <algorithm>

namespace sidestep::base {

void Buffer::grow(size_t more) {
  // Twice what is held, so that copying stays linear however the bytes come and go.
  const size_t bytes = block_size(std::max<size_t>(sizeof(Block) + 2 * size() + more, 2048));
  char* const memory = static_cast<char*>(take_block(bytes));
  char* const begin = memory + sizeof(Block);
  auto* const block = new (memory) Block{begin, put(begin, view()), memory + bytes};
  clear();
  block_ = block;
}

void Arena::grow(size_t more) {
  const size_t bytes = block_size(std::max<size_t>(sizeof(Block) + more, 1024));
  block_ = new (take_block(bytes)) Block{block_, bytes, sizeof(Block)};
}

std::string_view Arena::join(std::initializer_list<std::string_view> pieces) {
  size_t size = 0;
  for (const auto piece : pieces) size += piece.size();
  char* const begin = allocate(size);
  char* end = begin;
  for (const auto piece : pieces) end = put(end, piece);
  return {begin, end};
}

}  // namespace sidestep::base
