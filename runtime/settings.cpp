#include "runtime/settings.h"

#include <strings.h>

#include <charconv>
#include <cstdlib>
#include <string_view>

#include "cache/file.h"
#include "runtime/log.h"

namespace plumbcl::runtime {
namespace {

constexpr unsigned kMaxThreads = 1024;
constexpr unsigned kMaxGpus = 64;
constexpr unsigned kMaxLimit = 10'000'000;

std::string variable(const char* name) {
  const char* value = secure_getenv(name);
  return value ? value : "";
}

// Without the blanks and line ends that environment files leave around a value.
std::string trimmed(std::string value) {
  constexpr std::string_view kBlanks = " \t\r\n";
  value.erase(value.find_last_not_of(kBlanks) + 1);
  return value.erase(0, value.find_first_not_of(kBlanks));
}

std::string word(const char* name) { return trimmed(variable(name)); }

// Whoever set the variable meant something by it, so this is said at any log level.
void refuse(const char* name, const std::string& value, const std::string& expected) {
  writeLogLine("ignoring " + std::string(name) + "=" + value + ": expected " + expected);
}

// 0 when unset.
unsigned number(const char* name, unsigned most) {
  const std::string text = word(name);
  if (text.empty()) return 0;
  unsigned value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc() && end == text.data() + text.size() && value <= most) return value;
  refuse(name, text, "a whole number up to " + std::to_string(most));
  return 0;
}

LogLevel logLevel(const char* name) {
  const std::string text = word(name);
  if (strcasecmp(text.c_str(), "error") == 0) return LogLevel::Error;
  if (strcasecmp(text.c_str(), "info") == 0) return LogLevel::Info;
  if (!text.empty()) refuse(name, text, "error or info");
  return LogLevel::Off;
}

// Separated by commas.
std::vector<std::string> list(const char* name) {
  const std::string text = word(name);
  std::vector<std::string> items;
  for (size_t start = 0, end = 0; end != std::string::npos; start = end + 1) {
    end = text.find(',', start);
    if (std::string item = trimmed(text.substr(start, end - start)); !item.empty()) items.push_back(std::move(item));
  }
  return items;
}

std::vector<DeviceName> deviceNames(const char* name) {
  std::vector<DeviceName> devices;
  for (const std::string& item : list(name)) {
    const bool is_debug = strcasecmp(item.c_str(), "debug") == 0;
    if (!is_debug && strcasecmp(item.c_str(), "cpu") != 0) {
      refuse(name, word(name), "cpu or debug; there is no device '" + item + "'");
      return {DeviceName::Cpu};
    }
    devices.push_back(is_debug ? DeviceName::Debug : DeviceName::Cpu);
  }
  return devices.empty() ? std::vector{DeviceName::Cpu} : devices;
}

// The host may change its working directory later.
std::string absolutePath(const char* name) {
  const std::string path = word(name);
  return path.empty() || path[0] == '/' ? path : cache::workingDirectory() + '/' + path;
}

Settings readSettings() {
  return {
      .devices = deviceNames("PLUMBCL_DEVICES"),
      .gpus = number("PLUMBCL_GPUS", kMaxGpus),
      .log = logLevel("PLUMBCL_LOG"),
      .threads = number("PLUMBCL_THREADS", kMaxThreads),
      .cache_dir = variable("PLUMBCL_CACHE_DIR"),
      .cache_megabytes = number("PLUMBCL_CACHE_MEGABYTES", kMaxLimit),
      .compile_seconds = number("PLUMBCL_COMPILE_SECONDS", kMaxLimit),
      .compile_megabytes = number("PLUMBCL_COMPILE_MEGABYTES", kMaxLimit),
      .options = variable("PLUMBCL_OPTIONS"),
      .spirv_translator = word("PLUMBCL_SPIRV_TRANSLATOR"),
      .checks = list("PLUMBCL_CHECKS"),
      .check_kernels = list("PLUMBCL_CHECK_KERNELS"),
      .suppressions = list("PLUMBCL_SUPPRESS"),
      .report = absolutePath("PLUMBCL_REPORT"),
      .check_journal = absolutePath("PLUMBCL_CHECK_JOURNAL"),
  };
}

}  // namespace

const Settings& settings() {
  // Never destroyed: the host's static destructors may still call the driver.
  static const Settings* const instance = new Settings(readSettings());
  return *instance;
}

}  // namespace plumbcl::runtime
