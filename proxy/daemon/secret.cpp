#include "daemon/secret.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "base/descriptor.hpp"
#include "base/state_directory.hpp"
#include "net/crypto.hpp"

namespace sidestep::daemon {
namespace {

namespace fs = std::filesystem;

constexpr size_t secret_bytes = 32;

// The file appears whole or not at all, and of two daemons that race, the first wins.
void write_secret(const fs::path& path, const std::string& secret) {
  std::string draft = path.string() + ".XXXXXX";
  const base::Descriptor file(mkostemp(draft.data(), O_CLOEXEC));  // With mode 0600.
  const std::string line = secret + '\n';
  const bool written = file && write(file.get(), line.data(), line.size()) == std::ssize(line) &&
                       fsync(file.get()) == 0 &&
                       (link(draft.c_str(), path.c_str()) == 0 || errno == EEXIST);
  const int error = errno;
  if (file) unlink(draft.c_str());
  errno = error;
  if (!written) base::throw_errno("cannot write " + path.string());
}

std::string kept_secret(const std::string& fresh) {
  const fs::path path = base::state_directory() + "/sticky-secret";
  if (!fs::exists(path)) write_secret(path, fresh);
  std::ifstream file(path);
  if (!file) base::throw_errno("cannot read " + path.string());
  std::string secret;
  file >> secret;
  if (secret.size() < secret_bytes) {
    throw std::runtime_error(path.string() + " is too short; delete it to get a new one");
  }
  return secret;
}

}  // namespace

std::string sticky_secret(const config::Config& config) {
  if (!config.sticky_secret.empty()) return config.sticky_secret;
  std::string fresh = net::to_hex(net::random_bytes(secret_bytes));
  try {
    // Even without a sticky pool, since a reload may bring one.
    return kept_secret(fresh);
  } catch (const std::runtime_error& error) {
    const auto is_sticky = [](const core::PoolSettings& pool) {
      return pool.balance.policy == balance::Policy::sticky;
    };
    if (std::ranges::none_of(config.pools, is_sticky)) return fresh;
    throw std::runtime_error(
        std::string("cannot keep the sticky secret, so set sticky_secret_file: ") + error.what());
  }
}

}  // namespace sidestep::daemon
