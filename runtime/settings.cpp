#include "runtime/settings.h"

#include <strings.h>

#include <charconv>
#include <cstdlib>
#include <string_view>

#include "runtime/log.h"

namespace plumbcl::runtime {
namespace {

constexpr unsigned kMaxThreads = 1024;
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

// A list of names, separated by commas. There is one device, so it has nothing to choose yet.
void checkDevices(const char* name) {
  const std::string text = word(name);
  if (text.empty()) return;
  for (size_t start = 0, end = 0; end != std::string::npos; start = end + 1) {
    end = text.find(',', start);
    const std::string device = trimmed(text.substr(start, end - start));
    if (strcasecmp(device.c_str(), "cpu") != 0) return refuse(name, text, "cpu; there is no device '" + device + "'");
  }
}

Settings readSettings() {
  checkDevices("PLUMBCL_DEVICES");
  return {
      .log = logLevel("PLUMBCL_LOG"),
      .threads = number("PLUMBCL_THREADS", kMaxThreads),
      .cache_dir = variable("PLUMBCL_CACHE_DIR"),
      .cache_megabytes = number("PLUMBCL_CACHE_MEGABYTES", kMaxLimit),
      .compile_seconds = number("PLUMBCL_COMPILE_SECONDS", kMaxLimit),
      .compile_megabytes = number("PLUMBCL_COMPILE_MEGABYTES", kMaxLimit),
      .options = variable("PLUMBCL_OPTIONS"),
      .spirv_translator = word("PLUMBCL_SPIRV_TRANSLATOR"),
  };
}

}  // namespace

const Settings& settings() {
  // Never destroyed: the host's static destructors may still call the driver.
  static const Settings* const instance = new Settings(readSettings());
  return *instance;
}

}  // namespace plumbcl::runtime
