#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <new>

// Each thread keeps the blocks that it frees, by size, so an ordinary request needs no malloc.
namespace sidestep::base {
namespace detail {

struct Shelf {
  void* top;  // Each free block starts with the address of the next.
  size_t count;
  size_t lowest;  // The least `count` since the last trim: that many were never needed.
};

inline constexpr size_t step = 64;
inline constexpr size_t fetched_ahead = 768;
inline constexpr size_t largest_stepped = 2048;
inline constexpr size_t stepped_shelves = largest_stepped / step + 1;
inline thread_local constinit std::array<Shelf, stepped_shelves + 64> shelves{};

inline Shelf& shelf_for(size_t size) {
  return shelves[size <= largest_stepped ? (size + step - 1) / step
                                         : stepped_shelves + std::bit_width(size - 1)];
}

}  // namespace detail

// How much a request for `size` bytes really gets.
constexpr size_t block_size(size_t size) {
  using detail::step;
  return size <= detail::largest_stepped ? (size + step - 1) / step * step : std::bit_ceil(size);
}

inline void* take_block(size_t size) {
  auto& shelf = detail::shelf_for(size);
  void* const block = shelf.top;
  if (!block) return ::operator new(block_size(size));
  shelf.top = *static_cast<void**>(block);
  // Among many connections the next block has left the cache, and it will soon be wanted.
  for (size_t at = 0; shelf.top && at < std::min(size, detail::fetched_ahead); at += detail::step) {
    __builtin_prefetch(static_cast<const char*>(shelf.top) + at, 1);
  }
  if (--shelf.count < shelf.lowest) shelf.lowest = shelf.count;
  return block;
}

inline void return_block(void* block, [[maybe_unused]] size_t size) {
#ifdef SIDESTEP_SANITIZED
  ::operator delete(block);  // Reuse would hide a use after free.
#else
  auto& shelf = detail::shelf_for(size);
  *static_cast<void**>(block) = shelf.top;
  shelf.top = block;
  ++shelf.count;
#endif
}

// Gives back to the system the blocks that this thread has not needed since the last call.
void trim_blocks();

// Makes `new` and `delete` of a class use the thread's blocks.
struct Pooled {
  static void* operator new(size_t size) { return take_block(size); }
  static void operator delete(void* block, size_t size) { return_block(block, size); }
};

template <typename T>
struct PoolAllocator {
  using value_type = T;
  static T* allocate(size_t count) { return static_cast<T*>(take_block(count * sizeof(T))); }
  static void deallocate(T* block, size_t count) { return_block(block, count * sizeof(T)); }
  bool operator==(const PoolAllocator&) const = default;
};

}  // namespace sidestep::base
