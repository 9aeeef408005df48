#include "observe/log_line.hpp"

#include <charconv>

#include "base/buffer.hpp"
#include "observe/escape.hpp"

namespace sidestep::observe {
namespace {

// Covers the keys, the punctuation, and every number, time and name at its longest.
constexpr size_t fixed_line_bound = 768;

char* put_thousandths(char* to, uint64_t count) {
  *to++ = '.';
  for (const unsigned place : {100, 10, 1}) *to++ = static_cast<char>('0' + count / place % 10);
  return to;
}

struct Json {
  std::string_view text;
};

// In the combined format, where nothing is written as a dash.
struct Hex {
  std::string_view text;
};

struct Pen {
  Pen& operator<<(std::string_view text) { return move_to(base::put(at, text)); }
  Pen& operator<<(Json value) { return move_to(put_json_escaped(at, value.text)); }
  Pen& operator<<(Hex value) {
    return value.text.empty() ? *this << "-" : move_to(put_hex_escaped(at, value.text));
  }
  Pen& operator<<(uint64_t number) { return move_to(std::to_chars(at, at + 20, number).ptr); }
  // In milliseconds.
  Pen& operator<<(base::Duration duration) {
    const uint64_t micros = std::max<int64_t>(duration / std::chrono::microseconds(1), 0);
    *this << micros / 1000;
    return micros == 0 ? *this : move_to(put_thousandths(at, micros));
  }
  Pen& operator<<(const base::Ip& ip) {
    base::Ip::Text storage;
    return *this << ip.format(storage);
  }
  Pen& move_to(char* end) {
    at = end;
    return *this;
  }

  char* at;
};

}  // namespace

char* LogClock::put(char* to, const timespec& time) {
  const bool is_json = format_ == LogFormat::json;
  if (std::exchange(second_, time.tv_sec) != time.tv_sec) {
    std::tm parts{};
    size_ = std::strftime(text_.data(), text_.size(), is_json ? "%FT%T" : "%d/%b/%Y:%T +0000",
                          gmtime_r(&second_, &parts));
  }
  to = base::put(to, {text_.data(), size_});
  return is_json ? base::put(put_thousandths(to, time.tv_nsec / 1'000'000), "Z") : to;
}

LogLine::LogLine(const http::Head& request, const core::Record& record)
    : request_(request),
      record_(record),
      id_(request.value("x-request-id")),
      referer_(request.value("referer")),
      user_agent_(request.value("user-agent")) {}

size_t LogLine::size_bound() const {
  size_t text = 0;
  for (const auto piece : {request_.method, request_.authority, request_.target, id_, referer_,
                           user_agent_, record_.pool, record_.backend, record_.detail}) {
    text += piece.size();
  }
  return fixed_line_bound + text * escape_growth;
}

char* LogLine::put(char* to, LogClock& clock, const timespec& time) const {
  return clock.format() == LogFormat::json ? put_json(to, clock, time)
                                           : put_combined(to, clock, time);
}

std::string_view LogLine::protocol() const {
  if (request_.method.empty()) return {};
  if (request_.version == http::Version::http2) return "HTTP/2.0";
  return request_.version == http::Version::http1_0 ? "HTTP/1.0" : "HTTP/1.1";
}

char* LogLine::put_json(char* to, LogClock& clock, const timespec& time) const {
  Pen pen{clock.put(base::put(to, R"({"time":")"), time)};
  pen << R"(","client":")" << record_.client;
  pen << R"(","method":")" << Json{request_.method};
  pen << R"(","host":")" << Json{request_.authority};
  pen << R"(","target":")" << Json{request_.target};
  pen << R"(","protocol":")" << protocol();
  pen << R"(","status":)" << record_.status;
  pen << R"(,"bytes_in":)" << record_.bytes_in;
  pen << R"(,"bytes_out":)" << record_.bytes_out;
  pen << R"(,"referer":")" << Json{referer_};
  pen << R"(","user_agent":")" << Json{user_agent_};
  pen << R"(","request_id":")" << Json{id_};
  pen << R"(","pool":")" << Json{record_.pool};
  pen << R"(","backend":")" << Json{record_.backend};
  pen << R"(","total_ms":)" << record_.total;
  pen << R"(,"head_ms":)" << record_.to_head;
  pen << R"(,"queued_ms":)" << record_.queued;
  pen << R"(,"held_ms":)" << record_.held;
  pen << R"(,"retries":)" << record_.retries;
  if (record_.rescued) pen << R"(,"rescued":true)";
  if (record_.failure != core::Failure::none) {
    pen << R"(,"error":")" << describe(record_.failure).name;
    pen << R"(","detail":")" << Json{record_.detail} << "\"";
  }
  return (pen << "}\n").at;
}

char* LogLine::put_combined(char* to, LogClock& clock, const timespec& time) const {
  Pen pen{to};
  pen << record_.client << " - - [";
  pen.move_to(clock.put(pen.at, time)) << "] \"" << Hex{request_.method};
  if (!request_.method.empty()) pen << " " << Hex{request_.target} << " " << protocol();
  pen << "\" " << record_.status << " " << record_.bytes_out;
  pen << " \"" << Hex{referer_} << "\" \"" << Hex{user_agent_};
  pen << "\" host=\"" << Hex{request_.authority};
  pen << "\" request_id=\"" << Hex{id_};
  pen << "\" pool=\"" << Hex{record_.pool};
  pen << "\" backend=\"" << Hex{record_.backend};
  pen << "\" total_ms=" << record_.total;
  pen << " head_ms=" << record_.to_head;
  pen << " queued_ms=" << record_.queued;
  pen << " held_ms=" << record_.held;
  pen << " retries=" << record_.retries;
  if (record_.rescued) pen << " rescued=true";
  if (record_.failure != core::Failure::none) {
    pen << " error=" << describe(record_.failure).name;
    pen << " detail=\"" << Hex{record_.detail} << "\"";
  }
  return (pen << "\n").at;
}

}  // namespace sidestep::observe
