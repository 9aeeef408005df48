#include "shared/sample.hpp"

#include <CLI/CLI.hpp>
#include <cstdlib>

#include "base/log.hpp"

namespace sidestep::sample {
namespace {

std::string home_page(const Sample& sample, const std::string& instance) {
  const base::Owned<char, std::free> escaped(evhttp_htmlescape(instance.c_str()));
  return fmt::format(R"(<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="light dark">
<link rel="icon" href="data:,">
<title>{0} {1}</title>
<body style="font: 1.1rem/1.6 system-ui; max-width: 40rem; margin: 3rem auto; padding: 0 1rem">
<h1>Hello from {1}</h1>
<p>This is {0}. {2}
<ul>
<li><a href="blocker?n=44">blocker</a> takes a while. Reload this page in another window meanwhile.
<li><a href="health">health</a> answers at once, if the event loop is free.
{3}</ul>
)",
                     sample.name, escaped.get(), sample.summary, sample.more_links);
}

void add_flag(CLI::App& app, const Flag& flag) {
  if (auto* const* on = std::get_if<bool*>(&flag.value)) {
    app.add_flag(flag.name, **on, flag.help);
  } else if (auto* const* number = std::get_if<unsigned*>(&flag.value)) {
    app.add_option(flag.name, **number, flag.help)->check(CLI::Range(1, 1'000'000));
  } else {
    app.add_option(flag.name, *std::get<std::string*>(flag.value), flag.help);
  }
}

}  // namespace

int run(const Sample& sample, int argc, char** argv, const std::function<void(Server&)>& serve) {
  try {
    CLI::App app(sample.summary, sample.name);
    app.option_defaults()->always_capture_default();
    std::string address = "3000";
    app.add_option("address", address, "A port, host:port or unix:/path")->envname("PORT");
    for (const auto& flag : sample.flags) add_flag(app, flag);
    CLI11_PARSE(app, argc, argv);

    Server server(listen_on(address));
    const std::string home = home_page(sample, server.instance());
    server.get("/", [&](const RequestPtr& request) { request->reply(200, html_text, home); });
    server.get("/health",
               [](const RequestPtr& request) { request->reply(200, plain_text, "ok\n"); });
    serve(server);
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    base::log("{}: {}", sample.name, error.what());
    return EXIT_FAILURE;
  }
}

}  // namespace sidestep::sample
