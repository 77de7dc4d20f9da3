// plumbcl-bench: times OpenCL drivers against each other and checks their answers. README.md gives the method.
#include <CLI/CLI.hpp>
#include <unistd.h>

#include <fstream>
#include <iostream>
#include <sstream>

#include "bench/runner/limits.h"
#include "bench/runner/measure.h"
#include "bench/runner/recording_table.h"
#include "bench/runner/report.h"

namespace plumbcl::bench {
namespace {

struct Options {
  std::vector<std::string> drivers;
  std::vector<std::string> variables;
  std::vector<std::string> filters;
  std::string json_path;
  bool quick = false;
  bool spirv = false;
  bool small = false;
  bool check_only = false;
  Method method;
  bool recording = false;
};

std::vector<Driver> parseDrivers(const std::vector<std::string>& arguments) {
  std::vector<Driver> drivers;
  for (const std::string& argument : arguments) {
    const size_t equals = argument.find('=');
    if (equals == 0 || equals == std::string::npos) throw std::runtime_error("'" + argument + "' is not NAME=PATH");
    const Driver driver{argument.substr(0, equals), argument.substr(equals + 1)};
    if (access(driver.vendors.c_str(), R_OK) != 0) throw std::runtime_error("cannot read '" + driver.vendors + "'");
    for (const Driver& other : drivers) {
      if (other.name == driver.name) throw std::runtime_error("two drivers are called '" + driver.name + "'");
    }
    // The loader would look for a bare file name in its own folder.
    drivers.push_back({driver.name, std::filesystem::absolute(driver.vendors)});
  }
  return drivers;
}

void addVariable(std::vector<Driver>& drivers, const std::string& argument) {
  const size_t colon = argument.find(':');
  const auto driver = std::ranges::find(drivers, argument.substr(0, colon), &Driver::name);
  if (driver == drivers.end() || argument.find('=', colon) == std::string::npos) {
    throw std::runtime_error("'" + argument + "' is not NAME:VARIABLE=VALUE for one of the drivers");
  }
  driver->variables.push_back(argument.substr(colon + 1));
}

bool selected(const Options& options, const std::string& family, const std::string& name) {
  return options.filters.empty() || std::ranges::any_of(options.filters, [&](const std::string& filter) {
           return family == filter || name.find(filter) != std::string::npos;
         });
}

std::string readKernel(const std::string& name) {
  const std::string path = PLUMBCL_BENCH_KERNELS "/" + name + ".cl";
  std::ostringstream text;
  if (!(text << std::ifstream(path).rdbuf())) throw std::runtime_error("cannot read " + path);
  return text.str();
}

Method chooseMethod(const Options& options) {
  Method method = options.method;
  if (options.quick) {
    method.rounds = 1;
    method.warm_up_seconds = 0;
  }
  if (options.check_only) method.rounds = 0;
  return method;
}

int run(const Options& options) {
  std::vector<Driver> drivers = parseDrivers(options.drivers);
  drivers.front().takes_spirv = options.spirv;
  for (const std::string& variable : options.variables) addVariable(drivers, variable);
  const Method method = chooseMethod(options);
  std::vector<Benchmark> chosen = benchmarks();
  std::erase_if(chosen, [&](const Benchmark& each) { return !selected(options, each.family, each.name); });
  const bool with_overheads =
      !options.check_only && !options.small && !options.spirv && selected(options, "overheads", "");
  if (chosen.empty() && !with_overheads) throw std::runtime_error("the filter matches nothing");
  std::ofstream json;
  if (!options.json_path.empty()) json.open(options.json_path);
  if (!json) throw std::runtime_error("cannot write " + options.json_path);

  printHeading(drivers);
  const bool with_limits = !options.check_only && !options.quick && !chosen.empty();
  const std::optional<Peaks> peaks = with_limits ? std::optional(measurePeaks()) : std::nullopt;
  std::vector<Row> kernels;
  for (const Benchmark& benchmark : chosen) {
    Workload workload(benchmark.name, readKernel(benchmark.name), options.check_only || options.small);
    benchmark.declare(workload);
    kernels.push_back({benchmark.family, benchmark.name, "ms", measureKernel(workload, drivers, method)});
    if (peaks) kernels.back().limit = limitOf(workload, *peaks);
    printRow(drivers, kernels.back());
  }
  std::vector<Row> overheads;
  if (with_overheads) overheads = measureOverheads(PLUMBCL_BENCH_PROBE, drivers, method);
  for (const Row& row : overheads) printRow(drivers, row);

  const Summary summary = summarize(kernels);
  printSummary(drivers, summary);
  if (json.is_open() && !(json << toJson(drivers, kernels, overheads, peaks) << '\n' << std::flush)) {
    throw std::runtime_error("cannot write " + options.json_path);
  }
  return summary.failed.empty() && summarize(overheads).failed.empty() ? 0 : 1;
}

int runRecording(const Options& options) {
  if (std::getenv("OPENCL_LAYERS") == nullptr) throw std::runtime_error("--recording must be run under plumbcl record");
  const Driver driver = parseDrivers(options.drivers).front();
  RecordingTable table(options.method);
  for (const Benchmark& benchmark : benchmarks()) {
    if (!selected(options, benchmark.family, benchmark.name)) continue;
    Workload workload(benchmark.name, readKernel(benchmark.name), /*small=*/false);
    benchmark.declare(workload);
    table.add(benchmark.name, [&] { return measureRecording(workload, driver, options.method); });
  }
  return table.finish() ? 0 : 1;
}

}  // namespace
}  // namespace plumbcl::bench

int main(int argc, char** argv) {
  plumbcl::bench::Options options;
  CLI::App app("Times OpenCL drivers in turn, checks their answers, and compares the first with the best of the rest.");
  app.add_option("drivers", options.drivers, "A name, and a vendors folder or .icd file that holds one driver")
      ->type_name("NAME=PATH")
      ->required();
  app.add_option("-f,--filter", options.filters, "Only these families, and kernels whose name contains one of these")
      ->delimiter(',')
      ->allow_extra_args(false);
  app.add_option("--set", options.variables, "Sets an environment variable for one driver")
      ->type_name("NAME:VARIABLE=VALUE")
      ->allow_extra_args(false);
  app.add_flag("--small", options.small, "Time the kernels at the small sizes of --check");
  app.add_option("--json", options.json_path, "Also write the results to this file");
  app.add_option("--rounds", options.method.rounds, "Turns that each driver gets")
      ->check(CLI::Range(1, 1000))
      ->capture_default_str();
  app.add_option("--warm-up", options.method.warm_up_seconds, "Seconds that a kernel runs before it is timed")
      ->check(CLI::Range(0.0, 600.0))
      ->capture_default_str();
  app.add_option("--timeout", options.method.timeout_seconds, "Seconds after which a driver counts as hung")
      ->check(CLI::Range(0.001, 86400.0))
      ->capture_default_str();
  app.add_flag("--spirv", options.spirv, "Give the first driver the kernels as SPIR-V");
  app.add_flag("--quick", options.quick, "One round and next to no warm-up")->excludes("--rounds", "--warm-up");
  app.add_flag("--check", options.check_only, "Only check the answers, at small sizes")->excludes("--quick");
  app.add_flag("--recording", options.recording, "Under plumbcl record: time what recording adds on the first driver");
  try {
    app.parse(argc, argv);
    return options.recording ? runRecording(options) : run(options);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  } catch (const std::exception& error) {
    std::cerr << "plumbcl-bench: " << error.what() << '\n';
    return 2;
  }
}
