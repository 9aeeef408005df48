#include "harness/backend.hpp"

#include <sys/socket.h>

#include <boost/test/unit_test.hpp>
#include <future>
#include <list>

#include "harness/connection.hpp"
#include "harness/wait.hpp"

namespace harness {

// A connection's lock may be held while `mutex` is taken, and so never the other way round.
struct Backend::Server {
  struct Accepted {
    std::shared_ptr<Connection> connection;
    bool used = false;
  };

  explicit Server(BackendOptions given) : options(std::move(given)), address(options.address) {}

  void accept_connections() {
    for (int fd = 0; (fd = accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
      close_finished();
      const std::lock_guard lock(mutex);
      Accepted& entry = accepted.emplace_back();
      entry.connection =
          Connection::start(Socket(Descriptor(fd)), options.protocol, Role::server, options.tls,
                            [this, &entry](const Head& head, Stream stream) {
                              dispatch(entry, head, std::move(stream));
                            });
    }
  }

  std::vector<Accepted> snapshot() {
    const std::lock_guard lock(mutex);
    return {accepted.begin(), accepted.end()};
  }

  // Frees the threads and descriptors of checks, which come often.
  void close_finished() {
    for (const auto& entry : snapshot()) {
      if (!entry.used && entry.connection->closed()) entry.connection->close();
    }
  }

  void dispatch(Accepted& entry, const Head& head, Stream stream) {
    const std::lock_guard lock(mutex);
    if (head.target == "/.well-known/sidestep-probe") {
      run(answer(response(417)), std::move(stream));
    } else if (head.target == "/health") {
      checks.push_back(head);
      run(answer(response(health)), std::move(stream));
    } else {
      entry.used = true;
      requests.push_back(head);
      if (holding) {
        held.push_back(std::move(stream));
      } else {
        run(handler ? handler : answer(response(200, options.name)), std::move(stream));
      }
    }
  }

  static Handler answer(Message message) {
    return [message = std::move(message)](Stream& stream) {
      stream.read();
      stream.send(message);
    };
  }

  void run(Handler chosen, Stream stream) {
    std::erase_if(running, [](const std::future<void>& task) {
      return task.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    });
    running.push_back(std::async(
        std::launch::async,
        [this](const Handler& job, Stream served) {
          frozen.wait(true);
          try {
            job(served);
          } catch (const StreamReset&) {
            return;  // The proxy may give up on any request.
          } catch (const std::exception& error) {
            const std::lock_guard lock(failure_mutex);
            failure = error.what();
          }
        },
        std::move(chosen), std::move(stream)));
  }

  const BackendOptions options;
  const ReservedAddress address;
  Descriptor listener;
  std::thread acceptor;
  std::atomic<bool> frozen = false;
  std::mutex failure_mutex;
  std::string failure;

  std::mutex mutex;
  Handler handler;
  bool holding = false;
  int health = 200;
  std::list<Accepted> accepted;
  std::deque<Stream> held;
  std::vector<Head> requests;
  std::vector<Head> checks;
  std::list<std::future<void>> running;
};

Backend::Backend(BackendOptions options) : server_(std::make_unique<Server>(std::move(options))) {
  if (is_tls(server_->options.protocol)) localhost_certificate();  // Made on this thread.
  start();
}

Backend::~Backend() {
  stop();
  set_frozen(false);
  server_->running.clear();
  for (const auto& entry : server_->accepted) server_->failure += entry.connection->violation();
  if (!server_->failure.empty()) BOOST_ERROR(name() << ": " << server_->failure);
}

const std::string& Backend::name() const {
  return server_->options.name;
}

const std::string& Backend::address() const {
  return server_->address.text();
}

void Backend::handle(Handler handler) {
  const std::lock_guard lock(server_->mutex);
  server_->handler = std::move(handler);
  server_->holding = false;
}

void Backend::hold() {
  const std::lock_guard lock(server_->mutex);
  server_->holding = true;
}

Stream Backend::next() {
  if (!eventually([this] { return held() > 0; })) {
    throw std::runtime_error("no request reached " + name());
  }
  const std::lock_guard lock(server_->mutex);
  Stream stream = std::move(server_->held.front());
  server_->held.pop_front();
  return stream;
}

size_t Backend::held() const {
  const std::lock_guard lock(server_->mutex);
  return server_->held.size();
}

void Backend::set_health(int status) {
  const std::lock_guard lock(server_->mutex);
  server_->health = status;
}

void Backend::set_frozen(bool frozen) {
  server_->frozen = frozen;
  server_->frozen.notify_all();
}

void Backend::stop() {
  if (!server_->acceptor.joinable()) return;
  shutdown(server_->listener.get(), SHUT_RDWR);
  server_->acceptor.join();
  server_->listener = Descriptor();
  for (const auto& entry : server_->snapshot()) entry.connection->close();
}

void Backend::start() {
  server_->listener = server_->address.listen();
  server_->acceptor = std::thread(&Server::accept_connections, server_.get());
}

std::vector<Head> Backend::requests() const {
  const std::lock_guard lock(server_->mutex);
  return server_->requests;
}

std::vector<Head> Backend::checks() const {
  const std::lock_guard lock(server_->mutex);
  return server_->checks;
}

size_t Backend::connections() const {
  return std::ranges::count_if(server_->snapshot(), &Server::Accepted::used);
}

size_t Backend::open_connections() const {
  return std::ranges::count_if(server_->snapshot(), [](const Server::Accepted& entry) {
    return entry.used && !entry.connection->closed();
  });
}

void echo(Stream& stream) {
  Message received = stream.read();
  stream.send({response(200).head, std::move(received.body), std::move(received.trailers)});
}

}  // namespace harness
