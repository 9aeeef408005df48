#include "worker/demo_page.hpp"

namespace sidestep::assets {
extern const std::string_view index_html, demo_css, main_js, client_js, setup_js, story_js,
    timeline_js;
}  // namespace sidestep::assets

namespace sidestep::sample {

void serve_demo_page(Server& server) {
  const auto serve = [&](const char* path, const char* type, std::string_view body) {
    server.get(path, [=](const RequestPtr& request) { request->reply(200, type, body); });
  };
  const char* script = "text/javascript; charset=utf-8";
  serve("/", html_text, assets::index_html);
  serve("/demo.css", "text/css; charset=utf-8", assets::demo_css);
  serve("/main.js", script, assets::main_js);
  serve("/client.js", script, assets::client_js);
  serve("/setup.js", script, assets::setup_js);
  serve("/story.js", script, assets::story_js);
  serve("/timeline.js", script, assets::timeline_js);
}

}  // namespace sidestep::sample
