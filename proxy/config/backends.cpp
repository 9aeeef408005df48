#include <unordered_set>

#include "config/addresses.hpp"
#include "config/files.hpp"
#include "config/scalars.hpp"
#include "config/sections.hpp"

namespace sidestep::config {
namespace {

void read_address_and_tls(const Value& value, const PoolTls& tls, core::BackendSettings& backend) {
  const auto [address, scheme] = read_backend_address(value);
  backend.address = address;
  backend.tls = tls.settings;
  if (scheme == BackendAddress::Scheme::http && tls.settings) {
    value.fail("http:// contradicts the pool's tls");
  }
  if (scheme == BackendAddress::Scheme::https && !tls.settings) {
    if (tls.stated) value.fail("https:// contradicts the pool's tls: false");
    backend.tls.emplace();
  }
  if (address.is_unix() && backend.tls && backend.tls->verify && backend.tls->server_name.empty()) {
    value.fail("a Unix socket has no name to verify; set tls.server_name");
  }
}

core::BackendSettings read_backend(const Value& value, const PoolTls& tls) {
  core::BackendSettings backend;
  const auto read_address = [&](const Value& text) { read_address_and_tls(text, tls, backend); };
  if (!value.is_mapping()) {
    read_address(value);
    return backend;
  }
  Fields::of(value, [&](Fields& fields) {
    fields.with("address", read_address);
    fields.read("weight", backend.weight, Between{1, 1000});
    fields.read("backup", backend.backup, read_switch);
    fields.read("all_addresses", backend.all_addresses, read_switch);
    fields.require("address");
    if (backend.all_addresses &&
        (backend.address.is_unix() || base::Ip::parse(backend.address.host))) {
      fields.forbid({"all_addresses"}, "needs a host name as the address");
    }
  });
  return backend;
}

core::Headers read_environment(const Value& value) {
  core::Headers environment;
  value.for_each_entry("a mapping of `NAME: value`", [&](const Value& entry) {
    if (!is_word(entry.name(), "_.-")) entry.key().expected("the name of a variable");
    if (entry.name() == "PORT" || entry.name() == "HOST") {
      entry.fail("sidestep sets this for each instance");
    }
    environment.emplace_back(entry.name(), read_argument(entry));
  });
  return environment;
}

}  // namespace

std::vector<core::BackendSettings> read_backends(const Value& value, const PoolTls& tls) {
  std::unordered_set<std::string> seen;
  return each([&](const Value& item) {
    auto backend = read_backend(item, tls);
    const bool has_address = backend.address != base::Address();
    if (has_address && !seen.insert(backend.address.text()).second) {
      item.fail(backend.address.text() + " is listed twice; for a larger share, give it a weight");
    }
    return backend;
  })(value);
}

std::vector<std::string> read_command(const Value& value) {
  if (value.is_text() && value.text().find(' ') != std::string::npos) {
    value.expected("a list such as [node, server.js], as no shell splits the command");
  }
  if (const Value program = value.items().front(); program.is("")) program.expected("a program");
  return each(read_argument)(value);
}

unsigned read_instances(const Value& value) {
  return Between{.min = 1, .max = 1024, .or_auto = true}(value);
}

core::SpawnSettings read_spawn(const Value& value) {
  core::SpawnSettings spawn{.directory = resolve_path(value, ".")};
  Fields::of(value, [&](Fields& fields) {
    fields.read("command", spawn.command, read_command);
    fields.read("instances", spawn.instances, read_instances);
    fields.read("directory", spawn.directory, read_path);
    fields.read("environment", spawn.environment, read_environment);
    fields.read("start_timeout", spawn.start_timeout, read_duration);
    fields.read("stall_limit", spawn.stall_limit, read_duration);
    fields.require("command");
  });
  return spawn;
}

}  // namespace sidestep::config
