#pragma once

#include <boost/test/unit_test.hpp>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

#include "config/load.hpp"

namespace sidestep::config::testing {

inline const std::filesystem::path source_root = SIDESTEP_SOURCE_DIR;

// The report that `load` throws, or nothing.
inline std::string mistakes_of(const std::function<void()>& load) {
  try {
    load();
  } catch (const Invalid& invalid) {
    return invalid.what();
  }
  return "";
}

inline std::string mistakes_in(const std::string& text) {
  return mistakes_of([&] { load_text(text, "c.yaml"); });
}

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != text.npos;
}

inline std::string content_of(const std::filesystem::path& path) {
  return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
}

// Whole configs around one part.
inline std::string with_pool(const std::string& keys) {
  return "listeners: 80\nroutes: {pool: app}\npools: {app: {" + keys + "}}\n";
}
inline std::string with_routes(const std::string& routes) {
  return "listeners: 80\npools: {app: {backends: a:1}}\nroutes: [" + routes + "]\n";
}
inline std::string with_top(const std::string& lines) {
  return with_routes("{pool: app}") + lines + "\n";
}

struct Folder {
  std::string path = std::filesystem::temp_directory_path() / "sidestep-config-XXXXXX";

  Folder() { BOOST_REQUIRE(mkdtemp(path.data())); }
  Folder(const Folder&) = delete;
  ~Folder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }
  std::string write(const std::string& name, const std::string& content) const {
    std::ofstream(path + "/" + name) << content;
    return path + "/" + name;
  }
};

}  // namespace sidestep::config::testing
