#include "scheduler/system_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>

namespace plumbcl::scheduler {
namespace {

// Removes and returns the text up to the separator.
std::string_view takeField(std::string_view& text, char separator) {
  const std::string_view field = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(field.size() + 1, text.size()));
  return field;
}

bool lists(std::string_view names, std::string_view name) {
  while (!names.empty()) {
    if (takeField(names, ',') == name) return true;
  }
  return false;
}

}  // namespace

std::string readSystemFile(const std::string& path) {
  std::string text(4096, '\0');
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return {};
  const ssize_t size = TEMP_FAILURE_RETRY(read(file, text.data(), text.size()));
  close(file);
  text.resize(std::max<ssize_t>(size, 0));
  return text;
}

std::optional<uint64_t> leadingNumber(std::string_view text) {
  uint64_t number = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), number).ec != std::errc()) return std::nullopt;
  return number;
}

std::vector<std::string> controlGroups(std::string_view controller, const std::string& root) {
  std::vector<std::string> folders;
  const std::string table = readSystemFile(root + "/proc/self/cgroup");
  // A line is "ID:CONTROLLERS:PATH", with no controllers in version 2.
  for (std::string_view lines = table; !lines.empty();) {
    std::string_view path = takeField(lines, '\n');
    takeField(path, ':');
    const std::string_view controllers = takeField(path, ':');
    if (!path.starts_with('/') || !(controllers.empty() || lists(controllers, controller))) continue;

    const std::string mount = root + "/sys/fs/cgroup/" + std::string(controllers.empty() ? "" : controller);
    for (; path.size() > 1; path = path.substr(0, path.rfind('/'))) folders.push_back(mount + std::string(path));
    folders.push_back(mount);
  }
  return folders;
}

}  // namespace plumbcl::scheduler
