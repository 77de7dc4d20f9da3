// The plumbcl command's grammar. docs/command.md is its manual.
#include <CLI/CLI.hpp>

#include <algorithm>
#include <cstdio>
#include <exception>

#include "tools/command/commands.h"
#include "tools/command/manual.h"
#include "tools/command/replay.h"

namespace plumbcl::tools {
namespace {

// The program's words never meet the parser, which would read `++` or `[a,b]` in its own way. Returns the first.
char** programWords(int count, char** words) {
  char** const end = words + count;
  constexpr std::string_view kRunners[] = {"run", "check", "record", "compare"};
  if (count < 3 || std::ranges::count(kRunners, std::string_view(words[1])) == 0) return end;
  if (words[2][0] != '-') return words + 2;
  char** const dashes = std::find(words + 2, end, std::string_view("--"));
  return dashes == end ? end : dashes + 1;
}

void addCheck(CLI::App& app, char** program_words, int& status) {
  CLI::App* command = app.add_subcommand("check", "Run a program on the debug device, and name its bugs");
  const auto request = std::make_shared<CheckRequest>();
  const auto addList = [command](const char* option, auto& items, const char* meaning, const char* type) {
    command->add_option(option, items, meaning)->type_name(type)->delimiter(',')->allow_extra_args(false);
  };
  addList("--checks", request->checks, "Only these kinds; --checks=-KIND leaves one out", "KIND,...");
  addList("-k,--kernel", request->kernels, "Only kernels of these names, in which * stands for any text", "NAME,...");
  addList("--suppress", request->suppressions, "Ignore findings at these lines", "[KIND:]FILE:LINE,...");
  command->add_option("--report", request->report, "Also append findings here, as lines of JSON")->type_name("FILE");
  command->add_option("--gpus", request->gpus, "Stand in for this many GPUs, with a GPU's limits")
      ->type_name("N")
      ->check(CLI::Range(1, 64).description(""));
  command->footer(
      "Follow it with: -- PROGRAM [ARGUMENT...]\nThe status is 0 if the run is clean, 1 on findings, and 2 if the "
      "program failed or never used the device.");
  command->callback([&status, request, program_words] {
    if (*program_words == nullptr) throw CLI::RequiredError("PROGRAM");
    status = check(*request, program_words);
  });
}

void addRun(CLI::App& app, char** program_words, int& status) {
  CLI::App* command = app.add_subcommand("run", "Run a program with PlumbCL as its only OpenCL platform");
  command->footer("Follow it with: [--] PROGRAM [ARGUMENT...]");
  command->callback([&status, program_words] {
    if (*program_words == nullptr) throw CLI::RequiredError("PROGRAM");
    status = run(program_words);
  });
}

void addSelection(CLI::App& command, std::vector<std::string>& kernels, std::vector<std::string>& launches) {
  command.add_option("-k,--kernel", kernels, "Only kernels of these names, in which * stands for any text")
      ->type_name("NAME,...")
      ->delimiter(',')
      ->allow_extra_args(false);
  command.add_option("-n,--launch", launches, "Only launches of these numbers, counted from 1")
      ->type_name("N|N-M|N-,...")
      ->delimiter(',')
      ->allow_extra_args(false);
}

void addRecord(CLI::App& app, char** program_words, int& status) {
  CLI::App* command = app.add_subcommand("record", "Run a program on its usual device, and capture its launches");
  const auto request = std::make_shared<RecordRequest>();
  command->add_option("-o,--output", request->file, "The capture to write")->type_name("FILE")->required();
  addSelection(*command, request->kernels, request->launches);
  command->footer("Follow it with: -- PROGRAM [ARGUMENT...]");
  command->callback([&status, request, program_words] {
    if (*program_words == nullptr) throw CLI::RequiredError("PROGRAM");
    status = record(*request, program_words);
  });
}

// CLI11's own checks let NaN through.
CLI::Validator atLeast(int least) {
  const auto complaint = [least](const std::string& text) {
    return std::strtod(text.c_str(), nullptr) >= least ? "" : "needs a number from " + std::to_string(least);
  };
  return {complaint, ""};
}

// With the options that replay and compare share.
CLI::App* addJudging(CLI::App& app, const char* name, const char* description, ReplayRequest& request) {
  CLI::App* command = app.add_subcommand(name, description);
  addSelection(*command, request.kernels, request.launches);
  command->add_option("--json", request.json_file, "Also write the report as JSON")->type_name("FILE");
  command->add_option("--html", request.html_file, "Also write the report as a page")->type_name("FILE");
  const auto addNumber = [command](const char* option, auto& value, const char* meaning, const char* type, int least) {
    command->add_option(option, value, meaning)->type_name(type)->check(atLeast(least));
  };
  addNumber("--ulp", request.tolerance.ulps, "Let reals differ by this many ULPs, and not as rounding allows", "N", 0);
  addNumber("--rtol", request.tolerance.relative, "The same, by this part of their size", "R", 0);
  addNumber("--atol", request.tolerance.absolute, "The same, by this much", "A", 0);
  addNumber("--timeout", request.timeout_seconds, "The time for each run of a launch. Default: 60", "SECONDS", 1);
  command
      ->add_option("--device", request.device,
                   "debug (the default); cpu, which is faster and finds no bugs; or another device to run and judge")
      ->type_name("NAME");
  return command;
}

void addReplay(CLI::App& app, int& status) {
  const auto request = std::make_shared<ReplayRequest>();
  CLI::App* command =
      addJudging(app, "replay", "Run a capture's launches again, and judge the vendor's results", *request);
  command->add_option("FILE", request->file, "The capture")->required();
  CLI::Option* extract = command->add_option("--extract", request->extract, "Write this launch as a C program instead");
  extract->type_name("N")->check(atLeast(1))->excludes("--json")->excludes("--html");
  command->add_option("-o,--output", request->extract_folder, "Where to extract it. Default: launch-N")
      ->type_name("FOLDER")
      ->needs(extract);
  command->callback([&status, request] { status = replay(*request); });
}

void addCompare(CLI::App& app, char** program_words, int& status) {
  const auto request = std::make_shared<ReplayRequest>();
  CLI::App* command =
      addJudging(app, "compare", "Run a program on its usual device, and say whose fault each difference is", *request);
  command->add_option("-o,--output", request->file, "Keep the capture")->type_name("FILE");
  command->footer("Follow it with: -- PROGRAM [ARGUMENT...]");
  command->callback([&status, request, program_words] {
    if (*program_words == nullptr) throw CLI::RequiredError("PROGRAM");
    status = compare(*request, program_words);
  });
}

void addBuild(CLI::App& app, BuildRequest& request, int& status) {
  CLI::App* command = app.add_subcommand("build", "Compile OpenCL C, and say how well each kernel vectorised");
  command->add_option("FILE", request.file, "The source")->required()->check(CLI::ExistingFile.description(""));
  command->add_option("-D", request.macros, "Define a macro")->type_name("NAME[=VALUE]")->allow_extra_args(false);
  command->add_option("-I", request.include_folders, "Look for headers here, after the source's own folder")
      ->type_name("FOLDER")
      ->allow_extra_args(false);
  command->add_option("--options", request.options, "More options, as clBuildProgram takes them");
  command->add_option("-l,--local-size", request.local_size, "The work-group size: 64, or 16x16. Default: the driver's")
      ->type_name("SIZE")
      ->delimiter('x')
      ->allow_extra_args(false)
      ->check(CLI::Range(1, 1 << 30).description(""));
  command->add_option("-k,--kernel", request.kernels, "Report on this kernel only")->allow_extra_args(false);
  command->add_option("-o,--output", request.binary_file, "Write the binary that clCreateProgramWithBinary takes")
      ->type_name("FILE");
  command->add_flag("-v,--verbose", request.verbose, "Also list the transformations that were applied");
  command->callback([&] { status = build(request); });
}

void addCache(CLI::App& app, int& status) {
  CLI::App* command = app.add_subcommand("cache", "Show or clear the kernel cache")->require_subcommand(0, 1);
  command->add_subcommand("show", "Say where it is and how much it holds (the default)");
  const CLI::App* clear = command->add_subcommand("clear", "Remove every entry");
  command->callback([&status, clear] { status = clear->parsed() ? clearCache() : showCache(); });
}

void addDoctor(CLI::App& app, int& status) {
  app.add_subcommand("doctor", "Check that programs can reach the driver, and say how to fix what is wrong")
      ->callback([&status] { status = doctor(); });
}

// For the build, and so not in the help.
void addManPageFlag(CLI::App& app) {
  const auto print = [&app] {
    std::fputs(manPage(app).c_str(), stdout);
    throw CLI::Success();
  };
  app.add_flag_callback("--internal-man-page", print)->group("");
}

int dispatch(int count, char** words) {
  CLI::App app("PlumbCL, an OpenCL driver for CPUs", "plumbcl");
  app.set_version_flag("--version", "plumbcl " PLUMBCL_VERSION);
  app.require_subcommand(0, 1);

  int status = kCouldNotWork;
  char** const program_words = programWords(count, words);
  BuildRequest request;
  addManPageFlag(app);
  addCheck(app, program_words, status);
  addDoctor(app, status);
  addRun(app, program_words, status);
  addCompare(app, program_words, status);
  addRecord(app, program_words, status);
  addReplay(app, status);
  addBuild(app, request, status);
  addCache(app, status);
  try {
    app.parse(static_cast<int>(program_words - words), words);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == EXIT_SUCCESS ? EXIT_SUCCESS : kCouldNotWork;
  }
  if (app.get_subcommands().empty()) std::fputs(app.help().c_str(), stderr);
  return status;
}

}  // namespace
}  // namespace plumbcl::tools

int main(int count, char** words) {
  try {
    return plumbcl::tools::dispatch(count, words);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "plumbcl: %s\n", error.what());
    return plumbcl::tools::kCouldNotWork;
  }
}
