#include "runtime/code/compiler.h"

#include <dlfcn.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <system_error>

#include "compiler/protocol/client.h"
#include "runtime/log.h"
#include "scheduler/mutex.h"
#include "scheduler/thread.h"

namespace plumbcl::runtime {
namespace {

constexpr unsigned kDefaultSeconds = 8;
constexpr unsigned kDefaultMegabytes = 4096;
// Optimising a large kernel rightly takes much longer than parsing it.
constexpr uint64_t kGenerateTimeFactor = 15;
// The second attempt is for a helper that left, being idle, just as it was asked.
constexpr int kAttempts = 3;

// Beside the driver. Found when the driver is loaded, since the loader may have been given a relative path.
const std::string* const helper_path = [] {
  Dl_info driver{};
  dladdr(reinterpret_cast<void*>(&kernelCache), &driver);
  const std::unique_ptr<char, decltype(&std::free)> real(realpath(driver.dli_fname, nullptr), &std::free);
  const std::string path = real ? real.get() : "";
  return new std::string(path.substr(0, path.rfind('/') + 1) + "plumbcl-compiler");
}();

scheduler::GlobalMutex helper_mutex;

// Tells one build of the helper from another, without starting or reading it.
const std::string& helperIdentity() {
  static const std::string* const identity = [] {
    struct stat status{};
    stat(helper_path->c_str(), &status);
    return new std::string(PLUMBCL_VERSION " " + std::to_string(status.st_size) + ' ' +
                           std::to_string(status.st_mtim.tv_sec) + '.' + std::to_string(status.st_mtim.tv_nsec));
  }();
  return *identity;
}

protocol::Channel openChannel(uint64_t time_factor) {
  const Settings& given = settings();
  const protocol::JobLimits limits{
      .milliseconds = 1000 * time_factor * (given.compile_seconds != 0 ? given.compile_seconds : kDefaultSeconds),
      .megabytes = given.compile_megabytes != 0 ? given.compile_megabytes : kDefaultMegabytes};
  const std::lock_guard lock(helper_mutex);
  static auto* const helper = new protocol::HelperProcess(*helper_path);
  return helper->openChannel(limits);
}

protocol::Reply askHelper(const protocol::Request& request) {
  const uint64_t time_factor = std::holds_alternative<protocol::GenerateRequest>(request) ? kGenerateTimeFactor : 1;
  const std::string bytes = protocol::encode(request);
  try {
    for (int attempt = 0; attempt < kAttempts; ++attempt) {
      if (const std::optional<std::string> answer = protocol::exchange(openChannel(time_factor), bytes)) {
        std::optional<protocol::Reply> reply = protocol::decodeReply(*answer);
        return reply ? std::move(*reply) : protocol::passingFailure("error: the compiler's reply is malformed\n");
      }
    }
  } catch (const std::system_error& error) {
    return protocol::passingFailure(std::string("error: ") + error.what() + '\n');
  }
  return protocol::passingFailure("error: the compiler, " + *helper_path + ", ended without answering\n");
}

std::optional<protocol::Reply> cachedReply(const cache::Digest& key) {
  const std::optional<std::string> bytes = kernelCache().get(key);
  std::optional<protocol::Reply> reply = bytes ? protocol::decodeReply(*bytes) : std::nullopt;
  if (!reply || !std::ranges::all_of(reply->headers, protocol::isCurrent)) return std::nullopt;
  return reply;
}

void remember(const cache::Digest& key, const protocol::Reply& reply) {
  if (reply.success && reply.cacheable && !kernelCache().put(key, protocol::encode(reply))) {
    log(LogLevel::Info, "cannot store a result in the cache folder '" + kernelCache().folder() + "'");
  }
}

protocol::Reply askAndLog(const protocol::Request& request, const std::string& what) {
  const uint64_t start = scheduler::nanoseconds();
  protocol::Reply reply = askHelper(request);
  const uint64_t milliseconds = (scheduler::nanoseconds() - start) / 1'000'000;
  log(LogLevel::Info,
      (reply.success ? "compiled " : "failed to compile ") + what + " in " + std::to_string(milliseconds) + " ms");
  return reply;
}

}  // namespace

const cache::Store& kernelCache() {
  static const cache::Store* const store = [] {
    const Settings& given = settings();
    const uint64_t megabytes = given.cache_megabytes != 0 ? given.cache_megabytes : cache::Store::kDefaultMegabytes;
    return new cache::Store(given.cache_dir.empty() ? cache::Store::defaultFolder() : given.cache_dir, megabytes << 20);
  }();
  return *store;
}

std::string driverFolder() { return helper_path->substr(0, helper_path->rfind('/') + 1); }

protocol::Reply compileSource(protocol::CompileRequest request) {
  // Only the search for headers depends on the working directory.
  const cache::Digest anywhere = cache::digestOfParts({helperIdentity(), protocol::encode(request)});
  request.working_directory = cache::workingDirectory();
  const cache::Digest here = cache::digestOfParts({anywhere.view(), request.working_directory});
  for (const cache::Digest& key : {anywhere, here}) {
    if (std::optional<protocol::Reply> reply = cachedReply(key)) {
      log(LogLevel::Info, "cache hit for a program");
      return std::move(*reply);
    }
  }
  protocol::Reply reply = askAndLog(std::move(request), "a program");
  remember(reply.headers.empty() ? anywhere : here, reply);
  return reply;
}

protocol::Reply linkPrograms(protocol::LinkRequest request) {
  const protocol::Request whole = std::move(request);
  const cache::Digest key = cache::digestOfParts({helperIdentity(), protocol::encode(whole)});
  if (std::optional<protocol::Reply> reply = cachedReply(key)) {
    log(LogLevel::Info, "cache hit for a linked program");
    return std::move(*reply);
  }
  protocol::Reply reply = askAndLog(whole, "a linked program");
  remember(key, reply);
  return reply;
}

cache::Digest variantKey(const cache::Digest& program, const protocol::VariantSpec& spec) {
  return cache::digestOfParts({helperIdentity(), program.view(), protocol::encode(spec)});
}

std::optional<protocol::Variant> cachedVariant(const cache::Digest& key) {
  std::optional<protocol::Reply> reply = cachedReply(key);
  if (!reply) return std::nullopt;
  return std::move(reply->variant);
}

protocol::Reply generateVariant(const cache::Digest& key, protocol::GenerateRequest request) {
  const std::string what = "kernel " + request.spec.kernel;
  protocol::Reply reply = askAndLog(std::move(request), what);
  remember(key, reply);
  return reply;
}

}  // namespace plumbcl::runtime
