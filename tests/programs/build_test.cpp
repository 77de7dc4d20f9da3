// Building, compiling and linking, and the state that a program has on the way.

#include <sys/stat.h>

#include <algorithm>
#include <thread>

#include "tests/programs/common.h"

namespace plumbcl::test {
namespace {

using namespace std::string_literals;

cl_build_status status(cl_program program) { return buildInfo<cl_build_status>(program, CL_PROGRAM_BUILD_STATUS); }

cl_program_binary_type binaryType(cl_program program) {
  return buildInfo<cl_program_binary_type>(program, CL_PROGRAM_BINARY_TYPE);
}

TEST(Program, JoinsItsStrings) {
  const char* strings[] = {"kernel void a() {}IGNORED", "kernel void b() {}"};
  const size_t lengths[] = {18, 0};
  const OwnedProgram program(clCreateProgramWithSource(session().context, 2, strings, lengths, nullptr));
  EXPECT_EQ(infoText(clGetProgramInfo, program, CL_PROGRAM_SOURCE), "kernel void a() {}kernel void b() {}");
  EXPECT_EQ(status(program), CL_BUILD_NONE);
  EXPECT_EQ(binaryType(program), CL_PROGRAM_BINARY_TYPE_NONE);
  EXPECT_EQ(info<size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES), 0u);
  EXPECT_EQ(clGetProgramInfo(program, CL_PROGRAM_NUM_KERNELS, 0, nullptr, nullptr), CL_INVALID_PROGRAM_EXECUTABLE);

  ASSERT_EQ(build(program, " -w  -DA"), CL_SUCCESS);
  EXPECT_EQ(status(program), CL_BUILD_SUCCESS);
  EXPECT_EQ(binaryType(program), CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
  EXPECT_EQ(buildLog(program), "");
  EXPECT_EQ(infoText(clGetProgramBuildInfo, program, session().device, CL_PROGRAM_BUILD_OPTIONS), " -w  -DA");
  EXPECT_EQ(info<size_t>(clGetProgramInfo, program, CL_PROGRAM_NUM_KERNELS), 2u);
  EXPECT_EQ(infoText(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES), "a;b");
  EXPECT_EQ(info<cl_device_id>(clGetProgramInfo, program, CL_PROGRAM_DEVICES), session().device);
  EXPECT_EQ(info<cl_context>(clGetProgramInfo, program, CL_PROGRAM_CONTEXT), session().context.get());
}

TEST(Program, RefusesWrongArguments) {
  const auto creating = [](cl_uint count, const char** strings) {
    cl_int code = CL_SUCCESS;
    EXPECT_EQ(clCreateProgramWithSource(session().context, count, strings, nullptr, &code), nullptr);
    return code;
  };
  const char* null_string = nullptr;
  EXPECT_EQ(creating(0, &null_string), CL_INVALID_VALUE);
  EXPECT_EQ(creating(1, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(creating(1, &null_string), CL_INVALID_VALUE);

  const OwnedProgram program = createProgram("");
  const auto not_a_device = reinterpret_cast<cl_device_id>(program.get());
  int data = 0;
  EXPECT_EQ(clBuildProgram(program, 1, nullptr, "", nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clBuildProgram(program, 0, &session().device, "", nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clBuildProgram(program, 1, &not_a_device, "", nullptr, nullptr), CL_INVALID_DEVICE);
  EXPECT_EQ(clBuildProgram(program, 0, nullptr, "", nullptr, &data), CL_INVALID_VALUE);
  EXPECT_EQ(clCompileProgram(program, 0, nullptr, "", 1, nullptr, nullptr, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clCompileProgram(program, 0, nullptr, "-bad", 0, nullptr, nullptr, nullptr, nullptr),
            CL_INVALID_COMPILER_OPTIONS);
  EXPECT_EQ(link({}).code, CL_INVALID_VALUE);
  EXPECT_EQ(link({program}).code, CL_INVALID_OPERATION);
}

TEST(Program, TellsItsErrorsAndCanBeBuiltAgain) {
  const OwnedProgram program = createProgram("\n" + storing("VALUE"));
  EXPECT_EQ(build(program), CL_BUILD_PROGRAM_FAILURE);
  EXPECT_EQ(status(program), CL_BUILD_ERROR);
  EXPECT_THAT(buildLog(program), AllOf(HasSubstr(":2:"), HasSubstr("VALUE")));
  EXPECT_THAT(lastReason(), HasSubstr("VALUE"));
  for (const int value : {1, 2}) {
    ASSERT_EQ(build(program, "-DVALUE=" + std::to_string(value)), CL_SUCCESS);
    EXPECT_EQ(buildLog(program), "");
    EXPECT_EQ(resultOf(program), value);
  }
}

TEST(Program, ForgetsARefusedOption) {
  const OwnedProgram program = createProgram(storing("1"));
  EXPECT_EQ(build(program, "-cl-no-such"), CL_INVALID_BUILD_OPTIONS);
  EXPECT_THAT(buildLog(program), HasSubstr("-cl-no-such"));
  ASSERT_EQ(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr), CL_SUCCESS);
  EXPECT_EQ(build(program, "-cl-no-such"), CL_INVALID_BUILD_OPTIONS);
  EXPECT_EQ(resultOf(program), 1);
}

TEST(Program, RepeatsItsWarningsFromTheCache) {
  const std::string source = "#warning careful\n";
  for (int run = 0; run < 2; ++run) EXPECT_THAT(Program(source).log(), HasSubstr("careful"));
  EXPECT_EQ(Program(source, "-w").log(), "");
  EXPECT_THAT(buildFailure(source, "-Werror"), HasSubstr("careful"));
}

TEST(Program, CannotBeRebuiltUnderAKernelButCanUnderALaunch) {
  const OwnedProgram program = createProgram(storing("VALUE"));
  ASSERT_EQ(build(program, "-DVALUE=1"), CL_SUCCESS);
  const Buffer<cl_int> out(1);
  const OwnedEvent gate(clCreateUserEvent(session().context, nullptr));
  {
    const Kernel kernel(program, "k");
    EXPECT_EQ(build(program, "-DVALUE=2"), CL_INVALID_OPERATION);
    const cl_event handle = gate;
    check(clEnqueueBarrierWithWaitList(session().queue, 1, &handle, nullptr), "barrier");
    kernel.set(0, out);
    check(kernel.enqueue({.global = 1}), "launch");
  }
  EXPECT_EQ(build(program, "-DVALUE=2"), CL_SUCCESS);
  clSetUserEventStatus(gate, CL_COMPLETE);
  EXPECT_THAT(out.read(), ElementsAre(1));
}

TEST(Program, CallsBackOnceWhenTheBuildIsOver) {
  const auto note = [](cl_program program, void* statuses) {
    static_cast<std::vector<cl_build_status>*>(statuses)->push_back(status(program));
  };
  std::vector<cl_build_status> statuses;
  const OwnedProgram program = createProgram(storing("VALUE"));
  clBuildProgram(program, 0, nullptr, "", note, &statuses);
  clBuildProgram(program, 0, nullptr, "-DVALUE=1", note, &statuses);
  clCompileProgram(program, 0, nullptr, "-DVALUE=1", 0, nullptr, nullptr, note, &statuses);
  const cl_program input = program;
  const OwnedProgram linked(clLinkProgram(session().context, 0, nullptr, "", 1, &input, note, &statuses, nullptr));
  EXPECT_THAT(statuses, ElementsAre(CL_BUILD_ERROR, CL_BUILD_SUCCESS, CL_BUILD_SUCCESS, CL_BUILD_SUCCESS));
}

TEST(Program, TakesSourceAsPeopleSaveIt) {
  const std::string source = "\xEF\xBB\xBF// caf\xE9\r\n#define SEVEN \\\r\n 7\r\n" + storing("SEVEN") + "\0"s;
  const Program program(source);
  EXPECT_EQ(program.log(), "");
  EXPECT_EQ(resultOf(program.get()), 7);
  EXPECT_THAT(buildFailure("\xFF\xFEk\0e\0r\0n\0"s), HasSubstr("UTF-16"));
}

TEST(Program, TakesHeadersAsPeopleSaveThem) {
  const TemporaryFolder folder;
  const std::string options = "\xEF\xBB\xBF-I" + folder.path() + "\r\n";
  const std::string source = "#include \"a.h\"\n#include \"./a.h\"\n" + storing("one() + TWO");
  folder.write("a.h",
               "\xEF\xBB\xBF#pragma once\r\nint one(void) { return 1; } // \xB5m\r\n\xEF\xBB\xBF#define TWO 2\x1A\0"s);
  const Program program(source, options);
  EXPECT_EQ(program.log(), "");
  EXPECT_EQ(resultOf(program.get()), 3);
  for (const std::string& wide : {"\xFF\xFEi\0n\0t\0"s, "i\0n\0t\0"s}) {
    folder.write("a.h", wide);
    EXPECT_THAT(buildFailure(source, options), AllOf(HasSubstr("a.h"), HasSubstr("UTF-16")));
  }
}

TEST(Program, RefusesAHeaderThatMayNeverEnd) {
  const TemporaryFolder folder;
  const std::string pipe = folder.path() + "/pipe.h";
  ASSERT_EQ(mkfifo(pipe.c_str(), S_IRWXU), 0);
  for (const std::string& path : {pipe, "/dev/zero"s}) {
    EXPECT_THAT(buildFailure("#include \"" + path + '"'), HasSubstr("not a regular file"));
  }
  const std::string itself = folder.write("itself.h", "#include __FILE__\n#include __FILE__\n");
  EXPECT_THAT(buildFailure("", "-include " + itself), HasSubstr("nested too deeply"));
}

TEST(Program, SeesAHeaderThatAppearsWhereItAsked) {
  const TemporaryFolder folder;
  const std::string source = "#if __has_include(<new/a.h>)\n" + storing("1") + "#else\n" + storing("0") + "#endif\n";
  EXPECT_EQ(resultOf(Program(source, "-I" + folder.path()).get()), 0);
  const std::string header = folder.write("new/a.h", "");
  EXPECT_EQ(resultOf(Program(source, "-I" + folder.path()).get()), 1);
  std::remove(header.c_str());
  EXPECT_EQ(resultOf(Program(source, "-I" + folder.path()).get()), 0);
}

TEST(Program, TakesMacrosAndPathsAsPeopleTypeThem) {
  const TemporaryFolder folder;
  folder.write("my headers/it's.h", "\xEF\xBB\xBF#define FROM_FILE 1000\r\n");
  const Program program("#include \"it's.h\"\n" + storing("FROM_FILE + ONE + TWICE(SUM) + LETTER + sizeof(TEXT)"),
                        "-I \"" + folder.path() + R"(/my headers" -D ONE -DTWICE(x)=2*(x) -DSUM="2 + 3" )" +
                            R"(-DLETTER='a' -DTEXT=\"a b\" -cl-nv-verbose)");
  EXPECT_EQ(resultOf(program.get()), 1000 + 1 + 10 + 'a' + 4);
}

TEST(Program, SeesAHeaderThatIsEditedShadowedOrRemoved) {
  const TemporaryFolder folder;
  folder.write("near/other.h", "");
  const std::string options = "-I" + folder.path() + "/near -I" + folder.path() + "/far";
  const std::string source = "#include \"value.h\"\n" + storing("VALUE");
  const std::string far = folder.write("far/value.h", "#define VALUE 1");
  EXPECT_EQ(resultOf(Program(source, options).get()), 1);
  overwrite(far, "#define VALUE 2");
  EXPECT_EQ(resultOf(Program(source, options).get()), 2);
  const std::string near = folder.write("near/value.h", "#define VALUE 3");
  EXPECT_EQ(resultOf(Program(source, options).get()), 3);
  std::remove(near.c_str());
  std::remove(far.c_str());
  EXPECT_THAT(buildFailure(source, options), HasSubstr("value.h"));
}

TEST(Program, BuildsOnManyThreadsAtOnce) {
  const TemporaryFolder never_cached;
  std::vector<std::jthread> threads(6);
  for (int value = 0; value < std::ssize(threads); ++value) {
    threads[value] = std::jthread([&, value] {
      const Program program(storing(std::to_string(value)), "-I" + never_cached.path());
      EXPECT_EQ(resultOf(program.get()), value);
    });
  }
}

TEST(Link, JoinsObjectsAndLibraries) {
  const OwnedProgram header = createProgram("int twice(int); int three(void);");
  const OwnedProgram user = createProgram("#include \"lib/api.h\"\n" + storing("twice(three())"));
  const cl_program headers[] = {header};
  const char* names[] = {"lib/api.h"};
  ASSERT_EQ(clCompileProgram(user, 0, nullptr, "", 1, headers, names, nullptr, nullptr), CL_SUCCESS) << buildLog(user);
  EXPECT_EQ(binaryType(user), CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);

  const Made library = link({compiled("int twice(int x) { return 2 * x; }"), compiled("int three(void) { return 3; }")},
                            "-create-library -enable-link-options");
  EXPECT_EQ(binaryType(library.program), CL_PROGRAM_BINARY_TYPE_LIBRARY);

  const Made executable = link({user, library.program}, "-cl-fast-relaxed-math");
  ASSERT_EQ(executable.code, CL_SUCCESS);
  EXPECT_EQ(resultOf(executable.program), 6);
  EXPECT_EQ(infoText(clGetProgramInfo, executable.program, CL_PROGRAM_SOURCE), "");
  EXPECT_EQ(build(executable.program), CL_INVALID_OPERATION);
  EXPECT_EQ(link({user, executable.program}).code, CL_INVALID_OPERATION);
  EXPECT_EQ(link({user}, "-bad").code, CL_INVALID_LINKER_OPTIONS);
}

TEST(Link, ReturnsAProgramWithTheLogWhenItFails) {
  const Made made = link({compiled("int absent(void);" + storing("absent()"))});
  EXPECT_EQ(made.code, CL_LINK_PROGRAM_FAILURE);
  ASSERT_NE(made.program.get(), nullptr);
  EXPECT_EQ(status(made.program), CL_BUILD_ERROR);
  EXPECT_THAT(buildLog(made.program), HasSubstr("absent"));
}

}  // namespace
}  // namespace plumbcl::test
