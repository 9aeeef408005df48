#include "config/load.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "config/addresses.hpp"
#include "config/files.hpp"
#include "config/scalars.hpp"
#include "config/sections.hpp"

namespace sidestep::config {
namespace {

constexpr size_t min_secret = 32;
constexpr Between read_workers{.min = 1, .max = 1024, .or_auto = true};

std::string read_log_path(const Value& value) {
  if (as_switch(value) || value.is("stderr")) value.expected("stdout or a path");
  return value.is("stdout") ? "" : read_path(value);
}

AccessLog::Format read_log_format(const Value& value) {
  using enum AccessLog::Format;
  return read_choice<AccessLog::Format>(value, {{"json", json}, {"combined", combined}});
}

std::optional<AccessLog> read_access_log(const Value& value) {
  if (as_switch(value) == false) return std::nullopt;
  if (!value.is_mapping()) return AccessLog{read_log_path(value)};
  AccessLog log;
  Fields::of(value, [&](Fields& fields) {
    fields.read("path", log.path, read_log_path);
    fields.read("format", log.format, read_log_format);
  });
  return log;
}

std::string read_control_socket(const Value& value) {
  std::string_view path = value.text("a path");
  if (path.starts_with("unix:")) base::take_until(path, ':');
  return resolve_socket_path(value, path);
}

// No message shows the secret. Daemons must agree on it however each one's file ends its line.
std::string checked_secret(const Value& value, std::string secret) {
  secret.erase(secret.find_last_not_of(" \t\r\n") + 1);
  if (secret.starts_with("${")) value.fail("variables are not expanded; use sticky_secret_file");
  if (secret.size() < min_secret) {
    value.fail(fmt::format(
        "expected at least {} bytes, but found {}; `openssl rand -hex 32` makes a secret",
        min_secret, secret.size()));
  }
  return secret;
}

void read_secret(Fields& fields, std::string& secret) {
  fields.with("sticky_secret",
              [&](const Value& text) { secret = checked_secret(text, text.text()); });
  fields.with("sticky_secret_file",
              [&](const Value& file) { secret = checked_secret(file, read_included_file(file)); });
  if (fields.has("sticky_secret")) fields.require_one_of({"sticky_secret", "sticky_secret_file"});
}

void read_config(Fields& fields, Config& config) {
  fields.ignore_keys_starting("x-");
  fields.read("listeners", config.listeners, read_listeners);
  const bool pools_sound = fields.read("pools", config.pools, read_pools) && fields.has("pools");
  fields.read("timeouts", config.timeouts, read_timeouts);
  fields.with("routes", [&](const Value& routes) {
    const bool pools_known = pools_sound || !config.pools.empty();
    config.routes = read_routes(routes, config.timeouts, pools_known ? &config.pools : nullptr);
  });
  fields.require("listeners");
  fields.require("routes");
  const auto needs_pool = [](const auto& route) { return !route.pool.empty(); };
  if (config.routes.empty() || std::ranges::any_of(config.routes, needs_pool))
    fields.require("pools");

  fields.read("workers", config.workers, read_workers);
  fields.read("max_connections", config.max_connections,
              Between{.min = 1, .max = 100'000'000, .or_auto = true});
  fields.read("access_log", config.access_log, read_access_log);
  fields.with("dashboard", [&](const Value& value) {
    config.dashboard = read_dashboard(value, config.listeners);
  });
  fields.read("control_socket", config.control_socket, read_control_socket);
  read_secret(fields, config.sticky_secret);
  fields.read("trusted_proxies", config.trusted_proxies, each(read_network));
  fields.read("dns_servers", config.dns_servers, each(read_dns_server));
}

}  // namespace

Config load_file(const std::string& path, const FileChecks& checks) {
  std::string text;
  try {
    text = read_whole_file(path, max_file_size);
  } catch (const std::runtime_error& error) {
    throw Invalid(base::printable(error.what()));
  }
  return load_text(text, path, checks);
}

Config load_text(std::string_view text, const std::string& path, const FileChecks& checks) {
  const auto file = std::filesystem::absolute(path);
  Source source{Mistakes(path), file.parent_path(), checks};
  const Document document = parse_document(text, source.mistakes);
  Config config{.file = file};
  Value(document.front(), {}, source).attempt([&](const Value& root) {
    Fields::of(root, [&](Fields& fields) { read_config(fields, config); });
  });
  source.mistakes.throw_if_any();
  return config;
}

// Flags become values, so that they go through the same readers as a file's settings.
Config load_flags(const Flags& flags) {
  Source source{Mistakes(""), std::filesystem::current_path()};
  Document nodes;
  const auto read_flag = [&](std::string_view name, const std::string& text, auto& setting,
                             auto reader) {
    if (text.empty()) return;
    const Node& node = nodes.emplace_back(Node{.kind = Node::Kind::text, .text = text});
    Value(node, name, source).attempt([&](const Value& value) { setting = reader(value); });
  };
  const auto read_repeated = [&](std::string_view name, const std::vector<std::string>& texts,
                                 auto& setting, auto reader) {
    if (texts.empty()) return;
    Node& list = nodes.emplace_back(Node{Node::Kind::list});
    for (const auto& text : texts) {
      list.items.push_back(&nodes.emplace_back(Node{.kind = Node::Kind::text, .text = text}));
    }
    Value(list, name, source).attempt([&](const Value& value) { setting = reader(value); });
  };

  Config config{.pools = {default_pool("app")}, .routes = {{.pool = "app"}}};
  auto& pool = config.pools.front();
  core::SpawnSettings spawn{.directory = source.directory};
  read_repeated("--listen", flags.listen, config.listeners, read_listeners);
  read_repeated("--backend", flags.backends, pool.backends,
                [](const Value& list) { return read_backends(list, {}); });
  read_repeated("--", flags.command, spawn.command, read_command);
  read_flag("--policy", flags.policy, pool.balance.policy, read_policy);
  read_flag("--workers", flags.workers, config.workers, read_workers);
  read_flag("--instances", flags.instances, spawn.instances, read_instances);
  if (!flags.command.empty()) pool.spawn = std::move(spawn);

  if (flags.listen.empty()) source.mistakes.add({}, "expected --listen ADDRESS, or --config FILE");
  if (flags.command.empty() && !flags.instances.empty()) {
    source.mistakes.add({}, "--instances: needs a command, as in `-- node server.js`");
  } else if (flags.command.empty() == flags.backends.empty()) {
    source.mistakes.add({}, "expected either --backend ADDRESS or a command after --");
  }
  source.mistakes.throw_if_any();
  return config;
}

}  // namespace sidestep::config
