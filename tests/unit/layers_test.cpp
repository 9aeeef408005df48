#include <boost/test/unit_test.hpp>
#include <filesystem>
#include <fstream>
#include <map>
#include <set>
#include <string>

namespace {

using Names = std::set<std::string>;

const std::map<std::string, Names> may_include{
    {"base", {}},
    {"http", {"base"}},
    {"balance", {"base"}},
    {"core", {"base", "http", "balance"}},
    {"http1", {"base", "http"}},
    {"http2", {"base", "http"}},
    {"net", {"base"}},
    {"transport", {"base", "http", "balance", "core", "http1", "http2", "net"}},
    {"config", {"base", "balance", "core"}},
    {"observe", {"base", "http", "balance", "core"}},
    {"daemon",
     {"base", "http", "balance", "core", "http1", "http2", "net", "transport", "config",
      "observe"}},
};

const std::map<std::string, std::string> only_user{
    {"event2", "net"},    {"openssl", "net"},     {"ares.h", "net"},
    {"nghttp2", "http2"}, {"yaml-cpp", "config"}, {"systemd", "daemon"},
};

}  // namespace

BOOST_AUTO_TEST_CASE(includes_follow_the_layers) {
  const auto root = std::filesystem::path(SIDESTEP_SOURCE_DIR) / "proxy";
  int includes = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(root)) {
    const std::string layer = *entry.path().lexically_relative(root).begin();
    if (entry.is_directory()) BOOST_TEST(may_include.contains(layer), layer << " is no layer");
    std::ifstream file(entry.path());
    for (std::string line; entry.is_regular_file() && std::getline(file, line);) {
      const std::string directive = "#include ";
      if (!line.starts_with(directive)) continue;
      ++includes;
      const auto start = directive.size() + 1;
      const auto used = line.substr(start, line.find_first_of("/\">", start) - start);
      const bool allowed = line[start - 1] == '"'
                               ? used == layer || may_include.at(layer).contains(used)
                               : !only_user.contains(used) || only_user.at(used) == layer;
      BOOST_TEST(allowed, entry.path() << " may not " << line);
    }
  }
  BOOST_TEST(includes > 0);
}
