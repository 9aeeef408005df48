#include "traffic.hpp"

#include <fmt/core.h>

#include <thread>

namespace soak {
namespace {

using namespace harness;

// Each 64 bytes name their request and their place, so nothing lost, moved or foreign can pass.
std::string body_of(const std::string& id, size_t size) {
  std::string body(size, '.');
  for (size_t at = 0; at < size; at += 64) fmt::format_to_n(&body[at], size - at, "{} {}", id, at);
  return body;
}

struct Order {
  std::string id;
  Message request;
  std::string answer;
};

class Visit {
 public:
  Visit(const std::string& address, Protocol protocol, uint64_t seed, Tally& tally)
      : client_(address, protocol),
        multiplexed_(is_http2(protocol)),
        random_(seed),
        tally_(tally) {}

  void run() {
    for (uint64_t left = 1 + random_.below(8); left > 0 && !client_.closed(); --left) {
      std::this_thread::sleep_for(std::chrono::milliseconds(random_.below(40)));
      if (!multiplexed_ && one_in(15)) return tunnel();
      one_in(8) ? abandon() : burst();
    }
  }

 private:
  bool one_in(uint64_t count) { return random_.below(count) == 0; }
  size_t some_size() { return random_.below(one_in(12) ? 600'000 : 3000); }
  const char* one_of(std::initializer_list<const char*> words) {
    return words.begin()[random_.below(words.size())];
  }

  Order make_order(const std::string& method) {
    const std::string id = fmt::format("id{}", ++tally_.sent);
    const std::string upload = body_of(id, method == "GET" ? 0 : 2 + some_size());
    size_t size = 2 + some_size();
    Fields fields{{"X-Id", id}, {"X-Upload", std::to_string(upload.size())}};
    if (one_in(10)) {
      fields.emplace_back("X-Fault", one_of({"reset", "close", "nonsense"}));
      fields.emplace_back("X-When", one_of({"before", "amid", "amid"}));
    } else if (one_in(15)) {
      fields.emplace_back("X-Fault", one_of({"twice", "refuse"}));
      size = 0;
    }
    if (!multiplexed_ && one_in(10)) fields.emplace_back("Connection", "close");
    fields.emplace_back("X-Size", std::to_string(size));
    Message message = request(method, fmt::format("/{}/{}", one_of({"http1", "http2"}), id),
                              std::move(fields), upload);
    if (!upload.empty() && one_in(2)) message.trailers = {{"X-End", id}};  // So it has no length.
    return {id, std::move(message), body_of(id, size)};
  }

  // Pipelined over HTTP/1, and multiplexed over HTTP/2.
  void burst() {
    std::vector<std::pair<Order, Stream>> open;
    for (uint64_t left = 1 + random_.below(3); left > 0; --left) {
      Order order = make_order(one_of({"GET", "GET", "POST", "PUT"}));
      Stream stream = client_.send(order.request);
      open.emplace_back(std::move(order), std::move(stream));
    }
    for (auto& [order, stream] : open) receive(order, stream);
  }

  void receive(const Order& order, Stream& stream) {
    try {
      const Head head = stream.read_head();
      if (!head.fields.has("x-id")) {
        require(head.status == 408 || (head.status >= 502 && head.status <= 504),
                fmt::format("{} got {}", order.id, head.status));
        stream.read_body();
        ++tally_.refused;
        return;
      }
      require(head.fields["x-id"] == order.id,
              order.id + " got the head of " + head.fields["x-id"]);
      require(read_part_of(order.answer, stream) == order.answer.size(),
              order.id + " got a cut body that looked whole");
      ++tally_.whole;
    } catch (const StreamReset&) {
      ++tally_.cut;
    }
  }

  static size_t read_part_of(std::string_view expected, Stream& stream) {
    size_t size = 0;
    for (std::string piece; !(piece = stream.read_some()).empty(); size += piece.size()) {
      require(expected.substr(size).starts_with(piece),
              fmt::format("{:.20} got {:.100} at byte {}", expected, piece, size));
    }
    return size;
  }

  // Leaves in the middle of an upload, while waiting, or in the middle of a response.
  void abandon() {
    const Order order = make_order(one_of({"POST", "PUT"}));
    const bool uploading = one_in(3);
    Stream stream = uploading ? client_.begin(order.request) : client_.send(order.request);
    if (uploading) stream.send_data(order.request.body.substr(0, order.request.body.size() / 2));
    std::this_thread::sleep_for(std::chrono::microseconds(random_.below(5000)));
    one_in(2) ? stream.reset() : client_.close();
    ++tally_.abandoned;
  }

  void tunnel() {
    const std::string bytes = body_of(fmt::format("id{}", ++tally_.sent), some_size());
    Stream stream = client_.send(get("/http1", {{"Connection", "Upgrade"}, {"Upgrade", "echo"}}));
    try {
      if (stream.read_head().status != 101) return;
      stream.send_data(bytes);
      if (one_in(4)) return;
      stream.send_end();
      if (read_part_of(bytes, stream) == bytes.size()) ++tally_.tunnels;
    } catch (const StreamReset&) {
      ++tally_.cut;
    }
  }

  static void require(bool holds, const std::string& wrong) {
    if (!holds) throw std::runtime_error(wrong);
  }

  Client client_;
  bool multiplexed_;
  sidestep::base::Random random_;
  Tally& tally_;
};

}  // namespace

void visit(const std::string& address, Protocol protocol, uint64_t seed, Tally& tally) {
  try {
    Visit(address, protocol, seed, tally).run();
  } catch (const std::runtime_error& error) {
    const std::lock_guard lock(tally.mutex);
    tally.wrongs.push_back(
        fmt::format("over HTTP/{}: {}", is_http2(protocol) ? 2 : 1, error.what()));
  }
}

}  // namespace soak
