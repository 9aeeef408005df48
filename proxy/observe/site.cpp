#include "observe/site.hpp"

#include <fmt/chrono.h>

#include <algorithm>

#include "base/text.hpp"

namespace sidestep::assets {
extern const std::string_view page_index_html, page_style_css, page_icon_svg, page_main_js,
    page_backends_js, page_chart_js, page_dom_js, page_format_js, page_plot_js, page_stalls_js,
    page_timeline_js;
}  // namespace sidestep::assets

namespace sidestep::observe {
namespace {

struct Asset {
  std::string_view path;
  const std::string_view* body;
  std::string_view type = "text/javascript; charset=utf-8";
};

constexpr auto page_assets = std::to_array<Asset>({
    {"/", &assets::page_index_html, "text/html; charset=utf-8"},
    {"/style.css", &assets::page_style_css, "text/css; charset=utf-8"},
    {"/icon.svg", &assets::page_icon_svg, "image/svg+xml"},
    {"/main.js", &assets::page_main_js},
    {"/backends.js", &assets::page_backends_js},
    {"/chart.js", &assets::page_chart_js},
    {"/dom.js", &assets::page_dom_js},
    {"/format.js", &assets::page_format_js},
    {"/plot.js", &assets::page_plot_js},
    {"/stalls.js", &assets::page_stalls_js},
    {"/timeline.js", &assets::page_timeline_js},
});

// With trusted types required and no policy allowed, no script can turn text into markup.
constexpr std::string_view content_policy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'";

http::Head head_of(const Site::Page& page) {
  http::Head head{.status = page.status, .length = page.body.size()};
  const std::tm now = fmt::gmtime(std::time(nullptr));
  head.add("Date", head.text.keep(fmt::format("{:%a, %d %b %Y %T} GMT", now)));
  head.add("Content-Type", page.type);
  head.add("Cache-Control", "no-store");
  head.add("Content-Security-Policy", content_policy);
  head.add("Cross-Origin-Resource-Policy", "same-origin");
  head.add("Referrer-Policy", "no-referrer");
  head.add("X-Content-Type-Options", "nosniff");
  if (page.status == 405) head.add("Allow", "GET, HEAD");
  return head;
}

// Another site may link to the page, but not have its visitors' browsers fetch from here.
bool is_from_another_site(const http::Head& request) {
  const auto site = request.value("sec-fetch-site");
  return (site == "cross-site" || site == "same-site") &&
         request.value("sec-fetch-dest") != "document";
}

}  // namespace

// One request, answered in full as soon as its head has come. It owns itself.
class Site::Visit final : public http::Responder, public base::Disposable {
 public:
  Visit(const Site& site, http::Stream& client)
      : site_(site), agenda_(site.agenda_), client_(client) {}

  void head(http::Head& request, bool end) override {
    send(site_.answer(request), request.method == "HEAD", end);
  }
  void refuse(http::Fault) override {
    send({400, "The request is malformed, too large or too slow.\n"}, false, false);
  }
  void reset(http::Reset, std::string_view) override { agenda_.dispose(this); }
  // The pair is parted before a body could come, and the response is already whole.
  void data(std::string_view, bool) override {}
  void trailers(http::Head&) override {}
  void pause(bool) override {}

 private:
  void send(const Page& page, bool head_only, bool request_ended) {
    http::Head response = head_of(page);
    client_.head(response, head_only);
    if (!head_only) client_.data(page.body, true);
    if (!request_ended) client_.reset(http::Reset::closed);
    agenda_.dispose(this);
  }

  const Site& site_;
  base::Agenda& agenda_;
  http::Stream& client_;
};

void Site::turn_off() {
  hosts_.reset();
  history_ = {};
}

http::Responder& Site::open(http::Stream& client, const http::Peer&) {
  return *new Visit(*this, client);
}

Site::Page Site::answer(const http::Head& request) const {
  if (!hosts_) return {404, "The dashboard is off.\n"};
  if (!is_own_host(request.authority)) {
    return {403, "This host name is not among `dashboard.hosts` in the config.\n"};
  }
  if (is_from_another_site(request)) return {403, "Other sites may not fetch from here.\n"};
  if (request.method != "GET" && request.method != "HEAD") {
    return {405, "The dashboard is read-only.\n"};
  }
  return find_page(request);
}

// A web page can point a name of its own at this address, and then read it as its own origin. It
// cannot do that with an IP address or localhost, nor leave `Host` out as some balancers do.
bool Site::is_own_host(std::string_view authority) const {
  std::string host = base::lower(http::without_port(authority));
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (host.ends_with('.')) host.pop_back();
  return authority.empty() || host == "localhost" || base::Ip::parse(host) ||
         std::ranges::find(*hosts_, host) != hosts_->end();
}

Site::Page Site::find_page(const http::Head& request) const {
  constexpr std::string_view json = "application/json";
  constexpr std::string_view history = "/history.json?pool=";
  const auto path = request.path();
  if (path == "/ready")
    return subject_.is_ready() ? Page{200, "ready\n"} : Page{503, "not ready\n"};
  if (path == "/metrics") {
    return {200, to_metrics(subject_.status()), "text/plain; version=0.0.4; charset=utf-8"};
  }
  if (path == "/status.json") return {200, to_json(subject_.status()), json};
  if (request.target.starts_with(history)) {
    const std::string pool(request.target.substr(history.size()));
    return {200, history_.json(pool, agenda_.now()), json};
  }
  const auto* const asset = std::ranges::find(page_assets, path, &Asset::path);
  if (asset == page_assets.end()) return {404, "Try /, /status.json, /metrics or /ready.\n"};
  return {200, std::string(*asset->body), asset->type};
}

}  // namespace sidestep::observe
