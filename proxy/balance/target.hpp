#pragma once

#include <memory>
#include <string>
#include <utility>

namespace sidestep::balance {

// A backend's identity. transport/ derives from it to add the way there. A pool keeps all that
// it knows of a backend for as long as each `configure` names the same Target object.
struct Target {
  Target(std::string name, std::string token) : name(std::move(name)), token(std::move(token)) {}
  Target(const Target&) = delete;
  virtual ~Target() = default;

  // Unique in its pool, and the same in every daemon: `hash` places backends by it.
  const std::string name;
  // The unguessable value of the sticky cookie that leads here.
  const std::string token;
};

struct Member {
  std::shared_ptr<Target> target;
  unsigned weight = 1;
  bool backup = false;
  bool drained = false;  // When it joins.
};

}  // namespace sidestep::balance
