#pragma once

#include <string>
#include <string_view>

#include "config/value.hpp"

// Readers of paths, and of the files that they name.
namespace sidestep::config {

// Throws std::runtime_error with the cause if the file is unreadable or larger than `limit`.
std::string read_whole_file(const std::string& path, size_t limit);

// `path`, which is all or part of `value`, made absolute.
std::string resolve_path(const Value& value, std::string_view path);
std::string resolve_socket_path(const Value& value, std::string_view path);

std::string read_path(const Value& value);
// What the named file holds.
std::string read_included_file(const Value& value);

// Reports what `check` throws as a mistake in `value`.
void run_file_check(const Value& value, const std::function<void()>& check);

}  // namespace sidestep::config
