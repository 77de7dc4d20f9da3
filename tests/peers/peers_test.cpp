// PlumbCL in one process with PoCL and Intel's CPU runtime. PLUMBCL_TEST_PEERS names the folder that holds their conda
// prefixes; the default is where scripts/bench installs them.
#include <dlfcn.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <future>

#include "tests/support/kernel.h"
#include "tests/support/system.h"

namespace plumbcl::test {
namespace {

namespace fs = std::filesystem;

fs::path peersFolder() {
  if (const char* given = std::getenv("PLUMBCL_TEST_PEERS")) return given;
  if (const char* cache = std::getenv("XDG_CACHE_HOME")) return fs::path(cache) / "plumbcl-dev/peers";
  const char* home = std::getenv("HOME");
  return fs::path(home ? home : "/") / ".cache/plumbcl-dev/peers";
}

// The library that a vendors folder registers; empty if there is none.
std::string driverIn(const fs::path& vendors) {
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(vendors, absent)) {
    if (entry.path().extension() != ".icd") continue;
    const std::string text = contentsOf(entry.path());
    return text.substr(0, text.find_first_of("\r\n"));
  }
  return {};
}

void expect(bool condition, const char* what) {
  if (!condition) throw std::runtime_error(what);
}

struct Client {
  explicit Client(cl_platform_id platform) : name(infoText(clGetPlatformInfo, platform, CL_PLATFORM_NAME)) {
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, nullptr), name);
    context = OwnedContext(clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr));
    queue = OwnedQueue(clCreateCommandQueueWithProperties(context, device, nullptr, nullptr));
    buffer = OwnedMemory(clCreateBuffer(context, 0, kItems * sizeof(int), nullptr, nullptr));
  }

  void buildAndRun() const {
    const char* source = "kernel void k(global int* out, int x) { out[get_global_id(0)] = x; }";
    const OwnedProgram program(clCreateProgramWithSource(context, 1, &source, nullptr, nullptr));
    check(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr), name);
    const Kernel kernel(program, "k");
    kernel.set(0, buffer.get());
    std::vector<int> out(kItems);
    for (int round = 1; round <= 50; ++round) {
      kernel.set(1, round);
      check(clEnqueueNDRangeKernel(queue, kernel.get(), 1, nullptr, &kItems, nullptr, 0, nullptr, nullptr), name);
      check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, kItems * sizeof(int), out.data(), 0, nullptr, nullptr),
            name);
      expect(std::ranges::count(out, round) == kItems, "a result is wrong");
    }
  }

  static constexpr size_t kItems = 4096;
  std::string name;
  cl_device_id device = nullptr;
  OwnedContext context;
  OwnedQueue queue;
  OwnedMemory buffer;
};

// The drivers are loaded in this order, which decides whose copy of a shared library they all get.
void useAll(const std::vector<std::string>& drivers) {
  const TemporaryFolder folder;
  for (size_t i = 0; i < drivers.size(); ++i) {
    expect(dlopen(drivers[i].c_str(), RTLD_LAZY) != nullptr, "a driver cannot be loaded");
    folder.write("vendors/" + std::to_string(i) + ".icd", drivers[i]);
  }
  setenv("OCL_ICD_VENDORS", (folder.path() + "/vendors").c_str(), 1);
  setenv("PLUMBCL_CACHE_DIR", (folder.path() + "/cache").c_str(), 1);

  std::vector<cl_platform_id> platforms(drivers.size());
  cl_uint count = 0;
  check(clGetPlatformIDs(platforms.size(), platforms.data(), &count), "listing");
  expect(count == drivers.size(), "a platform is missing");
  const std::vector<Client> clients(platforms.begin(), platforms.end());
  std::vector<std::future<void>> runs;
  runs.reserve(clients.size());
  for (const Client& client : clients) runs.push_back(std::async(std::launch::async, &Client::buildAndRun, &client));
  for (std::future<void>& run : runs) run.get();

  const auto ours = std::ranges::find(clients, "PlumbCL", &Client::name);
  expect(ours != clients.end(), "PlumbCL is missing");
  for (const Client& owner : clients) {
    const cl_int code = clEnqueueFillBuffer(ours->queue, owner.buffer, "x", 1, 0, 1, 0, nullptr, nullptr);
    expect(code == (&owner == &*ours ? CL_SUCCESS : CL_INVALID_MEM_OBJECT), "a peer's buffer is not told from ours");
  }
}

TEST(Peers, ShareAProcessWithUsWhoeverIsLoadedFirst) {
  const std::string ours = driverIn(std::getenv("OCL_ICD_VENDORS"));
  const std::string pocl = driverIn(peersFolder() / "pocl/etc/OpenCL/vendors");
  const std::string intel = driverIn(peersFolder() / "intel/etc/OpenCL/vendors");
  if (pocl.empty() || intel.empty()) GTEST_SKIP() << "the peers are not in " << peersFolder();
  const auto host = [](const std::vector<std::string>& drivers) {
    alarm(300);
    useAll(drivers);
    std::exit(EXIT_SUCCESS);
  };
  EXPECT_EXIT(host({ours, intel, pocl}), testing::ExitedWithCode(EXIT_SUCCESS), "");
  EXPECT_EXIT(host({intel, pocl, ours}), testing::ExitedWithCode(EXIT_SUCCESS), "");
}

}  // namespace
}  // namespace plumbcl::test
