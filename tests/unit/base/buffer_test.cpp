#include "base/buffer.hpp"

#include <boost/test/unit_test.hpp>

#include "base/random.hpp"

using namespace sidestep::base;

BOOST_AUTO_TEST_SUITE(buffers)

BOOST_AUTO_TEST_CASE(a_buffer_is_a_queue_of_bytes) {
  Random random(1);
  Buffer buffer;
  std::string model;
  for (int step = 0; step < 2000; ++step) {
    const std::string piece(random.below(1 << random.below(14)), static_cast<char>(step));
    buffer.append(piece);
    model += piece;
    const size_t taken = std::min<size_t>(random.below(1 << random.below(15)), model.size());
    buffer.consume(taken);
    model.erase(0, taken);
    if (step % 100 == 0) trim_blocks();
    BOOST_REQUIRE(buffer.view() == model);
    if (model.empty()) BOOST_REQUIRE(buffer.view().data() == nullptr);
  }
}

BOOST_AUTO_TEST_CASE(a_full_buffer_that_trickles_is_seldom_copied) {
  Buffer buffer;
  buffer.append(std::string(65'000, 'a'));
  int copies = 0;
  for (int step = 0; step < 200'000; ++step) {
    buffer.consume(1);
    const char* const before = buffer.view().data();
    buffer.append("b");
    copies += buffer.view().data() == before ? 0 : 1;
  }
  BOOST_TEST(copies <= 4);
}

BOOST_AUTO_TEST_CASE(an_arena_keeps_text_in_place_as_it_grows_and_moves) {
  Arena arena;
  std::vector<std::string_view> kept;
  kept.reserve(200);
  for (size_t i = 0; i < 200; ++i) kept.push_back(arena.join({std::string(i * 17, 'a'), "", "b"}));
  const Arena moved = std::move(arena);
  for (size_t i = 0; i < 200; ++i) BOOST_REQUIRE(kept[i] == std::string(i * 17, 'a') + "b");
}

BOOST_AUTO_TEST_CASE(sizes_share_a_shelf_only_if_their_blocks_are_alike) {
  for (size_t size = 1; size < 70'000; ++size) {
    const bool same_shelf = &detail::shelf_for(size) == &detail::shelf_for(size + 1);
    if (block_size(size) < size || same_shelf != (block_size(size) == block_size(size + 1))) {
      BOOST_FAIL("size " << size);
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()
