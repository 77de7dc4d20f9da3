#include "runtime/checker/call_site.h"

#include <backtrace.h>
#include <cxxabi.h>
#include <dlfcn.h>
#include <link.h>
#include <unwind.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "scheduler/mutex.h"

// The linker's names for the ends of the driver's code.
extern "C" [[gnu::visibility("hidden")]] const char __ehdr_start[], _etext[];

namespace plumbcl::runtime {
namespace {

// Addresses inside call instructions, innermost first, and then zeros.
using Stack = std::array<uintptr_t, 10>;
constexpr size_t kMaxShownFrames = 6;

struct Sites {
  std::map<Stack, CallSite> numbers{{Stack{}, kUnknownCallSite}};
  std::vector<Stack> stacks{kUnknownCallSite + 1};
  std::map<CallSite, CallChain> chains;
  // It knows the modules that had been loaded when it was made, and cannot be freed.
  backtrace_state* reader = nullptr;
  uint64_t modules_loaded = 0;
};

scheduler::GlobalMutex sites_mutex;

// Needs the lock.
Sites& sites() {
  static auto* const instance = new Sites;
  return *instance;
}

Stack currentStack() {
  struct Walk {
    Stack stack{};
    size_t depth = 0;
  } walk;
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* data) {
        auto& [stack, depth] = *static_cast<Walk*>(data);
        const auto* address = reinterpret_cast<const char*>(_Unwind_GetIP(frame));
        if (address == nullptr) return _URC_END_OF_STACK;
        // Beyond the application's callback there is only more of the driver.
        if (address >= __ehdr_start && address < _etext) return depth == 0 ? _URC_NO_REASON : _URC_END_OF_STACK;
        stack[depth++] = reinterpret_cast<uintptr_t>(address) - 1;
        return depth < stack.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &walk);
  return walk.stack;
}

struct Frame {
  uintptr_t address = 0;
  // Its file's name, without the folder. Empty if it has been unloaded.
  std::string module;
  // As addr2line takes it.
  uintptr_t offset = 0;
  bool is_in_program = false;
};

// Without the loader and its layers at one end, and the C library's start-up code at the other.
std::vector<Frame> framesOf(CallSite site) {
  std::unique_lock lock(sites_mutex);
  const Stack stack = sites().stacks.at(site);
  lock.unlock();

  std::vector<Frame> frames;
  for (const uintptr_t address : stack) {
    if (address == 0) break;
    Frame frame{.address = address, .offset = address};
    Dl_info info{};
    link_map* module = nullptr;
    if (dladdr1(reinterpret_cast<void*>(address), &info, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP) != 0) {
      const std::string_view path = info.dli_fname != nullptr ? info.dli_fname : "";
      frame = {address, std::string(path.substr(path.rfind('/') + 1)), address - module->l_addr, !*module->l_name};
    }
    if (frame.module.starts_with("libc.so")) break;
    const bool is_plumbing = frame.module.starts_with("libOpenCL") || frame.module.starts_with("libplumbcl");
    if (!is_plumbing || !frames.empty()) frames.push_back(std::move(frame));
  }
  return frames;
}

void ignoreError(void*, const char*, int) {}

// Needs the lock, as does using the result.
backtrace_state* debugInfoReader() {
  uint64_t loaded = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t, void* count) {
        *static_cast<uint64_t*>(count) = info->dlpi_adds;
        return 1;
      },
      &loaded);
  if (std::exchange(sites().modules_loaded, loaded) != loaded) {
    sites().reader = backtrace_create_state(nullptr, /*threaded=*/0, ignoreError, nullptr);
  }
  return sites().reader;
}

std::string functionName(const char* symbol) {
  if (symbol == nullptr) return {};
  const bool is_mangled = std::string_view(symbol).starts_with("_Z");
  const std::unique_ptr<char, decltype(&std::free)> plain(
      is_mangled ? abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr) : nullptr, &std::free);
  std::string name = plain ? plain.get() : symbol;
  constexpr std::string_view kAnonymous = "(anonymous namespace)::";
  for (size_t at = 0; (at = name.find(kAnonymous)) != std::string::npos;) name.erase(at, kAnonymous.size());
  return name.substr(0, name.find('('));
}

// One location for the frame, and one for each call that was inlined into it.
void appendLocations(const Frame& frame, CallChain& chain) {
  // Threads that raced would each read all of the program's debug information, into memory that is never freed.
  const std::lock_guard lock(sites_mutex);
  backtrace_state* const reader = debugInfoReader();
  const size_t before = chain.size();
  const auto add = [](void* data, uintptr_t, const char* file, int line, const char* function) {
    if (file != nullptr)
      static_cast<CallChain*>(data)->push_back({file, static_cast<uint32_t>(line), 0, functionName(function)});
    return 0;
  };
  if (reader != nullptr) backtrace_pcinfo(reader, frame.address, add, ignoreError, &chain);
  if (chain.size() > before) return;

  std::array<char, 24> offset;
  std::snprintf(offset.data(), offset.size(), "+%#lx", frame.offset);
  SourceLocation& location = chain.emplace_back(SourceLocation{.file = frame.module + offset.data()});
  const auto name = [](void* data, uintptr_t, const char* symbol, uintptr_t, uintptr_t) {
    static_cast<SourceLocation*>(data)->function = functionName(symbol);
  };
  if (reader != nullptr) backtrace_syminfo(reader, frame.address, name, ignoreError, &location);
}

CallChain readChain(CallSite site) {
  CallChain chain;
  for (const Frame& frame : framesOf(site)) {
    const bool is_sycl_runtime = frame.module.starts_with("libur_") || frame.module.starts_with("libsycl");
    if (!is_sycl_runtime || !chain.empty()) appendLocations(frame, chain);
  }
  const auto own = std::ranges::find_if(chain, [](const SourceLocation& location) {
    return !location.function.starts_with("cl::") && location.file.find("/CL/") == std::string::npos &&
           location.file.find("/include/sycl/") == std::string::npos;
  });
  if (own != chain.end()) chain.erase(chain.begin(), own);
  if (chain.size() > kMaxShownFrames) chain.resize(kMaxShownFrames);
  return chain;
}

}  // namespace

CallSite currentCallSite() noexcept {
  const Stack stack = currentStack();
  try {
    const std::lock_guard lock(sites_mutex);
    Sites& known = sites();
    if (const auto found = known.numbers.find(stack); found != known.numbers.end()) return found->second;
    known.stacks.push_back(stack);
    return known.numbers[stack] = known.stacks.size() - 1;
  } catch (const std::bad_alloc&) {
    return kUnknownCallSite;
  }
}

CallChain chainOf(CallSite site) {
  std::unique_lock lock(sites_mutex);
  if (const auto found = sites().chains.find(site); found != sites().chains.end()) return found->second;
  lock.unlock();
  CallChain chain = readChain(site);
  lock.lock();
  return sites().chains[site] = std::move(chain);
}

bool isInLibrary(CallSite site) {
  const std::vector<Frame> frames = framesOf(site);
  // Through libffi, as with Python's ctypes, the program makes each call itself.
  return frames.empty() || (!frames[0].is_in_program && !frames[0].module.starts_with("libffi"));
}

}  // namespace plumbcl::runtime
