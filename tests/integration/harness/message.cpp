#include "harness/message.hpp"

#include <cstring>
#include <random>

#include "base/text.hpp"

namespace harness {

std::vector<std::string> Fields::all(std::string_view name) const {
  std::vector<std::string> values;
  for (const auto& [key, value] : *this) {
    if (sidestep::base::equals_ignoring_case(key, name)) values.push_back(value);
  }
  return values;
}

std::string Fields::operator[](std::string_view name) const {
  std::string joined;
  for (const auto& value : all(name)) joined += value + '\n';
  if (!joined.empty()) joined.pop_back();
  return joined;
}

Message request(std::string method, std::string target, Fields fields, std::string body) {
  if (!fields.has("host")) fields.emplace(fields.begin(), "Host", "localhost");
  return {{.method = std::move(method), .target = std::move(target), .fields = std::move(fields)},
          std::move(body)};
}

Message get(std::string target, Fields fields) {
  return request("GET", std::move(target), std::move(fields));
}

Message post(std::string target, std::string body, Fields fields) {
  return request("POST", std::move(target), std::move(fields), std::move(body));
}

Message response(int status, std::string body, Fields fields) {
  return {{.status = status, .fields = std::move(fields)}, std::move(body)};
}

std::string noise(size_t size) {
  std::mt19937_64 random(size);
  std::string bytes(size + sizeof(uint64_t), 0);
  for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
    const uint64_t word = random();
    std::memcpy(&bytes[at], &word, sizeof word);
  }
  bytes.resize(size);
  return bytes;
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace harness
