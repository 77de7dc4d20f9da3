// What needs a process of its own: the cache, the environment's variables, and a compiler that fails.

#include <filesystem>

#include "tests/programs/common.h"
#include "tests/support/sanitized.h"

namespace plumbcl::test {
namespace {

namespace fs = std::filesystem;

const std::string kSource = R"(
  kernel void k(global int* out) {
    local int shared[16];
    shared[get_local_id(0)] = get_global_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = shared[15 - get_local_id(0)];
  })";
const std::string kResult = "48 optimised\n";

// Statements that double at each level.
std::string explosion(int levels, const std::string& statement) {
  std::string source = "#define M0 " + statement + '\n';
  for (int level = 1; level <= levels; ++level) {
    const std::string below = " M" + std::to_string(level - 1);
    source.append("#define M" + std::to_string(level)).append(below).append(below) += '\n';
  }
  return source + "kernel void k(global int* out) { M" + std::to_string(levels) + " }";
}

class Runs : public testing::Test {
 protected:
  Finished run(const std::vector<std::string>& sources, std::vector<std::string> variables = {},
               std::vector<std::string> command = {}, const char* mode = "wait") const {
    variables.insert(variables.begin(), {"PLUMBCL_CACHE_DIR=" + cache_.path(), "PLUMBCL_LOG=info"});
    command.insert(command.end(), {HOST, mode});
    command.insert(command.end(), sources.begin(), sources.end());
    Finished finished = runProcess(command, variables);
    EXPECT_EQ(finished.status, 0) << finished.err;
    return finished;
  }

  // A copy of the driver whose helper is this script. Returns the variable that selects it.
  std::string install(const std::string& script) const {
    const std::string driver = installation_.path() + "/libplumbcl.so";
    fs::copy_file(DRIVER, driver, fs::copy_options::skip_existing);
    fs::permissions(installation_.write("plumbcl-compiler", "#!/bin/sh\n" + script + '\n'), fs::perms::owner_all);
    installation_.write("vendors/plumbcl.icd", driver);
    return "OCL_ICD_VENDORS=" + installation_.path() + "/vendors";
  }

  // The script of a helper that notes each start.
  std::string counting() const { return "echo started >> '" + starts_ + "'; exec '" HELPER "'"; }

  const TemporaryFolder cache_;
  const TemporaryFolder installation_;
  const std::string starts_ = installation_.write("starts", "");
};

TEST_F(Runs, TheSecondStartsNoCompiler) {
  const std::string driver = install(counting());
  const Finished first = run({kSource}, {driver});
  EXPECT_EQ(first.out, kResult);
  EXPECT_THAT(first.err, AllOf(HasSubstr("compiled a program"), HasSubstr("compiled kernel k"), HasSubstr("width")));
  const Finished second = run({kSource}, {driver});
  EXPECT_EQ(second.out, kResult);
  EXPECT_THAT(second.err, AllOf(HasSubstr("cache hit for kernel k: width"), Not(HasSubstr("compiled"))));
  EXPECT_EQ(contentsOf(starts_), "started\n");

  install(counting() + " # another build");
  EXPECT_THAT(run({kSource}, {driver}).err, Not(HasSubstr("cache hit")));
}

TEST_F(Runs, SaltedSourceSharesItsMachineCode) {
  run({kSource});
  EXPECT_THAT(run({kSource + "\n\n__constant int pyopencl_defeat_cache_0123abcd = 0;"}).err,
              AllOf(HasSubstr("compiled a program"), HasSubstr("cache hit for kernel k")));
}

TEST_F(Runs, ADamagedCacheIsRepaired) {
  run({kSource});
  for (const std::string& path : cache_.files()) {
    std::string bytes = contentsOf(path);
    bytes[bytes.size() / 2] ^= 1;
    overwrite(path, bytes);
  }
  const Finished second = run({kSource});
  EXPECT_EQ(second.out, kResult);
  EXPECT_THAT(second.err, Not(HasSubstr("cache hit")));
  EXPECT_THAT(run({kSource}).err, Not(HasSubstr("compiled")));
}

TEST_F(Runs, WithoutACacheAreSilentAndRight) {
  const Finished finished = run({kSource}, {"PLUMBCL_CACHE_DIR=" + starts_ + "/below a file", "PLUMBCL_LOG="});
  EXPECT_EQ(finished.out, kResult);
  EXPECT_EQ(finished.err, "");
}

TEST_F(Runs, WithAFullReadOnlyOrNoexecCacheAreSilentAndRight) {
  for (const std::string mode : {"size=4k", "nr_inodes=3", "ro", "noexec"}) {
    const std::vector<std::string> mounted{"unshare",    "--map-root-user",
                                           "--mount",    "sh",
                                           "-c",         "mount -t tmpfs -o " + mode + R"( none "$0" && "$@" && "$@")",
                                           cache_.path()};
    std::vector<std::string> probe = mounted;
    probe.emplace_back("true");
    if (runProcess(probe).status != 0) GTEST_SKIP() << "this user may not mount a folder";
    const Finished twice = run({kSource}, {"PLUMBCL_LOG="}, mounted);
    EXPECT_EQ(twice.out, kResult + kResult) << mode;
    EXPECT_EQ(twice.err, "") << mode;
  }
}

TEST_F(Runs, UnderALimitOnFileSizeWorkOrNameIt) {
  EXPECT_EQ(run({kSource}, {"PLUMBCL_LOG="}, {"prlimit", "--fsize=1000:"}).out, kResult);
  EXPECT_THAT(run({storing("1")}, {"PLUMBCL_LOG=error"}, {"prlimit", "--fsize=1000"}).err, HasSubstr("ulimit -f"));
}

TEST_F(Runs, InOtherFoldersFindOtherHeaders) {
  for (const std::string value : {"1", "2"}) {
    const fs::path header = installation_.write(value + "/value.h", "#define VALUE " + value);
    const Finished finished = run({"#include \"value.h\"\n" + storing("VALUE")}, {"PLUMBCL_OPTIONS=-I ."},
                                  {"env", "--chdir", header.parent_path()});
    EXPECT_EQ(finished.out, value + " optimised\n");
  }
}

TEST_F(Runs, TakeOptionsFromTheEnvironment) {
  EXPECT_EQ(run({storing("VALUE")}, {"PLUMBCL_OPTIONS=-DVALUE=4 -plumbcl-reference"}).out, "4 reference\n");
  EXPECT_THAT(run({kSource}, {"PLUMBCL_OPTIONS=-bad"}).out, HasSubstr("in PLUMBCL_OPTIONS, option '-bad'"));
}

TEST_F(Runs, GoOnAfterABuildPassesALimit) {
  const std::vector<std::string> sources{explosion(40, "++*out;"), kSource};
  EXPECT_THAT(run(sources, {"PLUMBCL_COMPILE_SECONDS=1"}).out,
              AllOf(HasSubstr("gave -11"), HasSubstr("PLUMBCL_COMPILE_SECONDS raises"), testing::EndsWith(kResult)));
  EXPECT_THAT(run(sources, {"PLUMBCL_COMPILE_MEGABYTES=100"}).out,
              AllOf(HasSubstr("gave -11"), HasSubstr("PLUMBCL_COMPILE_MEGABYTES raises"), testing::EndsWith(kResult)));
}

TEST_F(Runs, NestDeeperWhenGivenMoreMemory) {
  const std::string deep = storing(std::string(3000, '(') + '5' + std::string(3000, ')'));
  EXPECT_THAT(run({deep}).out, HasSubstr("bracket nesting level exceeded"));
  EXPECT_EQ(run({deep}, {"PLUMBCL_COMPILE_MEGABYTES=8192"}).out, "5 optimised\n");
}

TEST_F(Runs, IncludeDeeperWhenGivenMoreMemory) {
  // Each level adds a term on the way in and another on the way out.
  const auto nested = [&](int levels) {
    const std::string header = "1 +\n#if __INCLUDE_LEVEL__ < LEVELS\n#include __FILE__\n#endif\n1 +\n";
    return "#define LEVELS " + std::to_string(levels) + '\n' +
           storing("\n#include \"" + installation_.write("deep.h", header) + "\"\n0");
  };
  EXPECT_THAT(run({nested(256), nested(257)}).out,
              AllOf(testing::StartsWith("512 optimised\n"), HasSubstr("PLUMBCL_COMPILE_MEGABYTES raises")));
  EXPECT_EQ(run({nested(512)}, {"PLUMBCL_COMPILE_MEGABYTES=8192"}).out, "1024 optimised\n");
}

TEST_F(Runs, GoOnAfterTheCompilerCrashes) {
  EXPECT_THAT(run({"#pragma clang __debug crash\n", kSource}).out,
              AllOf(HasSubstr("gave -11"), HasSubstr("the compiler crashed"), testing::EndsWith(kResult)));
}

TEST_F(Runs, NameAHelperThatDoesNotAnswer) {
  EXPECT_THAT(run({kSource}, {install("exit 1")}).out, HasSubstr("plumbcl-compiler, ended without answering"));
}

TEST_F(Runs, EndWithoutWaitingForTheCompiler) {
  const std::string stuck = installation_.path() + "/stuck";
  const std::string driver = install("while [ -e '" + stuck + "' ]; do sleep 0.1; done; exec '" HELPER "'");
  run({kSource}, {driver, "PLUMBCL_OPTIONS=-plumbcl-generic"});
  overwrite(stuck, "");
  EXPECT_EQ(
      runProcess({"timeout", "60", HOST, "leave", kSource}, {driver, "PLUMBCL_CACHE_DIR=" + cache_.path()}).status, 0);
}

// Leaves the cache with the program and without its machine code, and a helper that fails its first starts.
class FailingHelper : public Runs {
 protected:
  Finished runWithFailedStarts(int count, const char* mode = "wait") const {
    const std::string failures = installation_.write("failures", "");
    const std::string driver =
        install("if [ -s '" + failures + "' ]; then truncate -s -1 '" + failures + "'; else exec '" HELPER "'; fi");
    run({kSource}, {driver, "PLUMBCL_OPTIONS=-plumbcl-generic"});
    overwrite(failures, std::string(count, 'x'));
    return run({kSource}, {driver}, {}, mode);
  }
};

TEST_F(FailingHelper, LeavesAKernelToTheReferenceExecutor) {
  // A request is tried three times.
  const Finished finished = runWithFailedStarts(3);
  EXPECT_EQ(finished.out, "48 reference fallback\n");
  EXPECT_THAT(finished.err, HasSubstr("kernel k falls back"));
}

TEST_F(FailingHelper, IsAskedAgainAtTheNextLaunch) {
  EXPECT_EQ(runWithFailedStarts(3, "twice").out, "48 reference fallback\n" + kResult);
}

TEST_F(FailingHelper, FailsTheLaunchWithTheReason) {
  const Finished finished = runWithFailedStarts(100);
  EXPECT_THAT(finished.out, HasSubstr("status -5"));
  EXPECT_THAT(finished.err, HasSubstr("CL_OUT_OF_RESOURCES: kernel k could not be compiled"));
}

TEST_F(Runs, OnTheReferenceExecutorAreCleanUnderValgrind) {
  if (kSanitized) GTEST_SKIP() << "valgrind cannot run a sanitized program";
  const Finished finished = run({kSource}, {"PLUMBCL_OPTIONS=-plumbcl-reference", "PLUMBCL_LOG="},
                                {"valgrind", "--quiet", "--error-exitcode=9"});
  EXPECT_EQ(finished.out, "48 reference\n");
  EXPECT_EQ(finished.err, "");
}

TEST_F(Runs, StopAtAKernelsLineInADebugger) {
  if (kSanitized) GTEST_SKIP() << "the build without sanitizers shows this";
  const Finished finished =
      run({kSource}, {"PLUMBCL_OPTIONS=-g -cl-opt-disable"},
          {"gdb", "-nx", "-batch", "-ex", "set breakpoint pending on", "-ex", "break k", "-ex", "run", "--args"});
  EXPECT_THAT(finished.out, testing::ContainsRegex("Breakpoint 1.* k \\(out=0x[0-9a-f]+\\) at .*:4"));
}

}  // namespace
}  // namespace plumbcl::test
