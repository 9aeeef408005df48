#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <csignal>

#include "config/load.hpp"
#include "daemon/control_client.hpp"
#include "daemon/daemon.hpp"
#include "daemon/demo.hpp"
#include "net/keeper.hpp"

namespace {

using namespace sidestep;

struct RunOptions {
  std::string file;
  config::Flags flags;
};

config::Config read_flags(const config::Flags& flags) {
  try {
    return config::load_flags(flags);
  } catch (const config::Invalid& mistakes) {
    throw CLI::ValidationError(mistakes.what());
  }
}

void add_run(CLI::App& app, RunOptions& options, char** argv) {
  auto* const run = app.add_subcommand("run", "Run the proxy in the foreground");
  auto* const file = run->add_option("-c,--config", options.file, "The config file");
  file->type_name("FILE");
  config::Flags& flags = options.flags;
  for (auto* const flag : {
           run->add_option("-l,--listen", flags.listen, "Where to listen; may be repeated")
               ->type_name("ADDRESS"),
           run->add_option("-b,--backend", flags.backends, "A backend; may be repeated")
               ->type_name("ADDRESS"),
           run->add_option("--policy", flags.policy,
                           "least-loaded (the default), round-robin, random, sticky or hash")
               ->type_name("NAME"),
           run->add_option("--workers", flags.workers,
                           "Worker threads; one for each CPU by default")
               ->type_name("N"),
           run->add_option("--instances", flags.instances, "Copies of the command to run")
               ->type_name("N"),
       }) {
    flag->excludes(file)->allow_extra_args(false);
  }
  run->add_option("command", flags.command, "After --, a server to run that listens on $PORT")
      ->excludes(file);
  run->callback([&options, file, argv] {
    using namespace sidestep::daemon;
    Launch launch = Launch::read(argv);
    try {
      Daemon(*file ? load_config(options.file) : read_flags(options.flags), launch).run();
    } catch (const std::exception& error) {
      // In an upgrade it is the old process that tells the operator.
      if (!send_packet(launch.predecessor.get(), Packet::failed, error.what())) throw;
      throw CLI::RuntimeError(1);
    }
  });
}

void add_check(CLI::App& app, std::string& file) {
  auto* const check = app.add_subcommand("check", "Report every mistake in a config file");
  check->add_option("-c,--config", file, "The config file")->type_name("FILE")->required();
  check->callback([&file] {
    const config::Config config = sidestep::daemon::load_config(file);
    // OpenSSL has the last word on keys, as it will when the daemon starts.
    const sidestep::daemon::BackendContexts contexts(config.pools);
    for (const auto& listener : config.listeners) {
      if (listener.tls) const net::TlsContext context(*listener.tls);
    }
    fmt::print("{} is valid\n", file);
  });
}

// A command for a running daemon. `arguments` is called once the command line has been read.
CLI::App* add_control_command(CLI::App& app, const std::string& name, const std::string& help,
                              const std::function<std::vector<std::string>()>& arguments = {}) {
  auto* const command = app.add_subcommand(name, help);
  const auto addressee = std::make_shared<sidestep::daemon::Addressee>();
  auto* const file =
      command->add_option("-c,--config", addressee->config_file, "The daemon's config file");
  command->add_option("--socket", addressee->socket, "The daemon's control socket")
      ->type_name("PATH")
      ->excludes(file->type_name("FILE"));
  auto* const quiet = command->add_flag("-q,--quiet")->description("Leave out the daemon's reply");
  return command->callback([=] {
    auto words = arguments ? arguments() : std::vector<std::string>();
    words.insert(words.begin(), name);
    auto [succeeded, text] = sidestep::daemon::command_daemon(*addressee, words);
    if (!text.ends_with('\n')) text += '\n';
    if (!*quiet)
      fmt::print(succeeded ? stdout : stderr, "{}{}", succeeded ? "" : "sidestep: ", text);
    if (!succeeded) throw CLI::RuntimeError(1);
  });
}

void add_pool_commands(CLI::App& app) {
  struct Choice {
    std::string backend;
    std::string pool;
    bool wait = false;
  };
  using Words = sidestep::daemon::Words;
  const auto choice = std::make_shared<Choice>();
  const auto words = [choice] {
    return Words{choice->backend, choice->pool, choice->wait ? "wait" : ""};
  };
  auto* const drain = add_control_command(app, "drain", "Send a backend no new requests", words);
  for (auto* const command : {drain, add_control_command(app, "resume", "End a drain", words)}) {
    command->add_option("backend", choice->backend, "As `sidestep status` names it")->required();
    command->add_option("--pool", choice->pool, "Only in this pool")->type_name("POOL");
  }
  drain->add_flag("--wait", choice->wait, "Return when it has no request or tunnel left");
  add_control_command(app, "restart", "Replace spawned instances one by one", [choice] {
    return Words{choice->pool};
  })->add_option("pool", choice->pool, "Only in this pool");
}

void add_demo(CLI::App& app, uint16_t& port) {
  auto* const demo = app.add_subcommand("demo", "Show in a browser what a slow request does");
  demo->add_option("--port", port, "The first of ten ports; 8700 by default, if it is free")
      ->type_name("PORT");
  demo->callback([&port] { sidestep::daemon::run_demo(port); });
}

void add_status(CLI::App& app) {
  const auto json = std::make_shared<bool>();
  add_control_command(app, "status", "Show pools, backends and the endpoints that block", [json] {
    return std::vector<std::string>{*json ? "json" : "table"};
  })->add_flag("--json", *json, "Print JSON, for scripts");
}

int run_command(int argc, char** argv) {
  CLI::App app("A load balancer that steers requests around blocked backends", "sidestep");
  app.set_version_flag("--version", "sidestep " SIDESTEP_VERSION);
  app.require_subcommand(0, 1);
  RunOptions options;
  add_run(app, options, argv);
  add_check(app, options.file);
  add_status(app);
  add_control_command(app, "reload", "Have the daemon read its config file again");
  add_control_command(app, "upgrade", "Hand over to a new copy of the program");
  add_pool_commands(app);
  uint16_t demo_port = 0;
  add_demo(app, demo_port);
  try {
    app.parse(argc, argv);
  } catch (const CLI::RuntimeError& told_already) {
    return told_already.get_exit_code();
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  if (!app.get_subcommands().empty()) return 0;
  fmt::print(stderr, "{}", app.help());
  return 2;
}

}  // namespace

int main(int argc, char** argv) {
  std::signal(SIGPIPE, SIG_IGN);
  try {
    if (argv[0] == net::keeper_name) return net::run_keeper();
    return run_command(argc, argv);
  } catch (const config::Invalid& mistakes) {
    std::fprintf(stderr, "%s\n", mistakes.what());
  } catch (const std::exception& error) {
    std::fprintf(stderr, "sidestep: %s\n", error.what());
  }
  return 1;
}
