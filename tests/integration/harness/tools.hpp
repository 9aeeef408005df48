#pragma once

#include "harness/process.hpp"

namespace harness {

// The command that runs a script of tests/integration/node.
inline Strings node(const std::string& script, Strings arguments = {}) {
  arguments.insert(arguments.begin(), {"node", source_file("tests/integration/node/" + script)});
  return arguments;
}

// A script that serves, and prints `listening on ADDRESS`.
struct NodeServer {
  explicit NodeServer(const std::string& script = "server.mjs", Strings arguments = {})
      : process(node(script, std::move(arguments))), address(process.wait_for("listening on ")) {}

  Process process;
  std::string address;
};

// Reads no config file, uses no proxy from the environment, and prints only errors.
inline Strings curl_command(Strings arguments) {
  arguments.insert(arguments.begin(), {"curl", "-q", "-sS", "--noproxy", "*"});
  return arguments;
}

inline Finished curl(Strings arguments) {
  return run(curl_command(std::move(arguments)));
}

}  // namespace harness
