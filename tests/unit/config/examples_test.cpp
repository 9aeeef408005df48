#include "support.hpp"

using namespace sidestep::config;
using namespace sidestep::config::testing;

namespace {

std::vector<std::filesystem::path> files_in(const std::string& folder, std::string_view extension) {
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(source_root / folder)) {
    if (entry.path().extension() == extension) files.push_back(entry.path());
  }
  return files;
}

// The YAML blocks that have both listeners and routes. Blank lines keep their line numbers true.
std::vector<std::string> whole_configs_in(const std::filesystem::path& page) {
  std::vector<std::string> configs;
  std::ifstream lines(page);
  std::optional<std::string> block;
  size_t number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    if (line == "```yaml") {
      block = std::string(number, '\n');
    } else if (block && line != "```") {
      *block += line + '\n';
    } else if (block) {
      if (contains(*block, "\nlisteners:") && contains(*block, "\nroutes:"))
        configs.push_back(*block);
      block.reset();
    }
  }
  return configs;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(examples)

BOOST_AUTO_TEST_CASE(every_shipped_config_loads) {
  const auto files = files_in("conf", ".yaml");
  BOOST_TEST(!files.empty());
  for (const auto& file : files) BOOST_TEST(mistakes_of([&] { load_file(file); }) == "");
}

BOOST_AUTO_TEST_CASE(every_whole_config_in_the_docs_loads) {
  auto pages = files_in("docs", ".md");
  pages.push_back(source_root / "README.md");
  int configs = 0;
  for (const auto& page : pages) {
    for (const auto& text : whole_configs_in(page)) {
      ++configs;
      std::istringstream report(mistakes_of([&] { load_text(text, page); }));
      // An example may name a file that only its reader has.
      for (std::string line; std::getline(report, line);)
        BOOST_TEST(contains(line, "cannot read"), line);
    }
  }
  BOOST_TEST(configs > 0);
}

BOOST_AUTO_TEST_SUITE_END()
