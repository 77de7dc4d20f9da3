// The client and the server together, with a scripted compiler.

#include <fcntl.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <system_error>
#include <utility>

#include "compiler/protocol/client.h"
#include "tests/support/system.h"

namespace plumbcl::protocol {
namespace {

using testing::AllOf;
using testing::ExitedWithCode;
using testing::HasSubstr;

constexpr JobLimits kAmple{.milliseconds = 20'000, .megabytes = 256};

Reply ask(HelperProcess& helper, const std::string& order, JobLimits limits = kAmple, const std::string& folder = "") {
  const std::string request = encode(CompileRequest{.source = order, .working_directory = folder});
  return decodeReply(exchange(helper.openChannel(limits), request).value()).value();
}

// It is not our child, so it cannot be waited for.
class Watched {
 public:
  explicit Watched(HelperProcess& helper)
      : process_(std::stoi(ask(helper, "helper").log)), handle_(syscall(SYS_pidfd_open, process_, 0)) {}

  pid_t process() const { return process_; }
  bool ends() const {
    pollfd event{.fd = handle_.get(), .events = POLLIN};
    return poll(&event, 1, 5000) == 1;
  }

 private:
  pid_t process_;
  cache::Descriptor handle_;
};

TEST(Helper, CarriesLargeMessagesOfAnyBytes) {
  HelperProcess helper(HELPER);
  const std::string order = std::string(3'000'000, '\xe9') + '\0' + "end";
  EXPECT_TRUE(ask(helper, order).log == order);
}

TEST(Helper, TurnsAJobsDeathIntoALogAndCarriesOn) {
  HelperProcess helper(HELPER);
  const std::string process = ask(helper, "helper").log;
  const auto failure = [&](const char* order, JobLimits limits) {
    const Reply reply = ask(helper, order, limits);
    EXPECT_FALSE(reply.success) << order;
    return reply.log;
  };
  EXPECT_THAT(failure("crash", kAmple), AllOf(HasSubstr("crashed: Segmentation fault"), HasSubstr("last words")));
  EXPECT_THAT(failure("exit", kAmple), HasSubstr("status 3"));
  EXPECT_THAT(failure("spin", {.milliseconds = 50, .megabytes = 256}), HasSubstr("PLUMBCL_COMPILE_SECONDS"));
  EXPECT_THAT(failure("sleep", {.milliseconds = 10, .megabytes = 256}), HasSubstr("PLUMBCL_COMPILE_SECONDS"));
  EXPECT_THAT(failure("grow", kAmple), HasSubstr("PLUMBCL_COMPILE_MEGABYTES"));
  EXPECT_EQ(ask(helper, "helper").log, process);
}

TEST(Helper, AnswersWhileAnotherJobIsStuck) {
  HelperProcess helper(HELPER);
  const Channel stuck = helper.openChannel(kAmple);
  ASSERT_TRUE(sendFrame(stuck.socket.get(), encode(CompileRequest{.source = "sleep"})));
  EXPECT_EQ(ask(helper, "hello").log, "hello");
}

TEST(Helper, TellsAJobThatWasKilledFromOneThatCrashed) {
  HelperProcess helper(HELPER);
  EXPECT_TRUE(ask(helper, "crash").cacheable);
  EXPECT_FALSE(ask(helper, "killed").cacheable);
}

TEST(Helper, IsContinuedWhenItOrItsJobHasBeenStopped) {
  HelperProcess helper(HELPER);
  kill(Watched(helper).process(), SIGSTOP);
  // Too long for the socket's buffer.
  EXPECT_TRUE(ask(helper, std::string(1'000'000, 'x')).success);
  EXPECT_EQ(ask(helper, "stop").log, "stop");
}

TEST(Helper, IsKilledWhenItNeverAnswers) {
  const test::TemporaryFolder folder;
  const std::string deaf = folder.write("deaf", "#!/bin/sh\nexec sleep 600\n");
  chmod(deaf.c_str(), S_IRWXU);
  HelperProcess helper(deaf);
  const Channel channel = helper.openChannel({.milliseconds = 1, .megabytes = 256});
  EXPECT_THAT([&] { exchange(channel, "hello"); },
              testing::ThrowsMessage<std::system_error>(HasSubstr("does not answer")));
  EXPECT_EQ(receiveFrame(channel.socket.get()), std::nullopt);
}

TEST(Helper, RefusesAMalformedRequest) {
  HelperProcess helper(HELPER);
  const Reply reply = decodeReply(exchange(helper.openChannel(kAmple), "nonsense").value()).value();
  EXPECT_FALSE(reply.success);
}

TEST(Helper, WorksInTheApplicationsFolder) {
  HelperProcess helper(HELPER);
  EXPECT_EQ(ask(helper, "folder", kAmple, "/usr").log, "/usr");
  EXPECT_EQ(ask(helper, "folder").log, "/");
}

TEST(Helper, InheritsNoDescriptor) {
  int pipe_ends[2];
  ASSERT_EQ(pipe(pipe_ends), 0);
  const cache::Descriptor reader(pipe_ends[0]);
  HelperProcess helper(HELPER);
  EXPECT_EQ(ask(helper, "descriptors").log, "0 1 2 3 ");
  close(pipe_ends[1]);
  pollfd event{.fd = reader.get(), .events = POLLIN};
  EXPECT_EQ(poll(&event, 1, 0), 1) << "the helper keeps the pipe open";
}

TEST(Helper, IsNoChildOfTheHostAndEndsWithIt) {
  sigset_t child;
  sigset_t before;
  sigemptyset(&child);
  sigaddset(&child, SIGCHLD);
  sigprocmask(SIG_BLOCK, &child, &before);

  auto helper = std::make_unique<HelperProcess>(HELPER);
  const Watched watched(*helper);
  EXPECT_EQ(waitpid(-1, nullptr, WNOHANG | __WALL), -1);
  helper.reset();
  EXPECT_TRUE(watched.ends());

  sigset_t pending;
  sigpending(&pending);
  EXPECT_FALSE(sigismember(&pending, SIGCHLD));
  sigprocmask(SIG_SETMASK, &before, nullptr);
}

TEST(Helper, IsStartedAgainOnceItHasGone) {
  HelperProcess helper(HELPER);
  const Watched first(helper);
  kill(first.process(), SIGKILL);
  ASSERT_TRUE(first.ends());
  EXPECT_NE(Watched(helper).process(), first.process());
}

TEST(Helper, SaysWhyItCannotStart) {
  HelperProcess helper("/no/such/helper");
  EXPECT_THAT([&] { helper.openChannel(kAmple); },
              testing::ThrowsMessage<std::system_error>(HasSubstr("/no/such/helper: No such file")));
}

TEST(Helper, StartsWhileTheHostChangesItsEnvironment) {
  // As another thread may see it in the middle of setenv.
  char* freed[] = {reinterpret_cast<char*>(1), nullptr};
  HelperProcess helper(HELPER);
  char** const intact = std::exchange(environ, freed);
  const Reply reply = ask(helper, "hello");
  environ = intact;
  EXPECT_EQ(reply.log, "hello");
}

TEST(HelperDeathTest, ServesTheChildOfAFork) {
  HelperProcess helper(HELPER);
  const std::string process = ask(helper, "helper").log;
  EXPECT_EXIT(_exit(ask(helper, "helper").log == process ? 0 : 1), ExitedWithCode(0), "");
}

TEST(HelperDeathTest, WorksWithClosedStreamsAndSigchldIgnored) {
  const auto host = [] {
    std::signal(SIGCHLD, SIG_IGN);
    close_range(STDIN_FILENO, STDERR_FILENO, 0);
    HelperProcess helper(HELPER);
    const bool told = ask(helper, "crash").log.find("crashed") != std::string::npos;
    _exit(told && open("/dev/null", O_RDONLY) == STDIN_FILENO ? 0 : 1);
  };
  EXPECT_EXIT(host(), ExitedWithCode(0), "");
}

TEST(HelperDeathTest, PilesUpNoZombiesInAHostThatAdoptsOrphans) {
  const auto host = [] {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    HelperProcess helper(HELPER);
    const Watched first(helper);
    kill(first.process(), SIGKILL);
    const bool restarted = first.ends() && ask(helper, "hello").success;
    _exit(restarted && kill(first.process(), 0) != 0 ? 0 : 1);
  };
  EXPECT_EXIT(host(), ExitedWithCode(0), "");
}

TEST(HelperDeathTest, LeavesAloneADescriptorThatTheHostHasReused) {
  const auto host = [] {
    const int first_free = open("/dev/null", O_RDONLY);
    close(first_free);
    HelperProcess helper(HELPER);
    ask(helper, "hello");
    const int null = open("/dev/null", O_RDONLY);
    for (int number = first_free + 1; number < first_free + 8; ++number) dup2(null, number);
    const bool answered = ask(helper, "hello").success;
    bool untouched = true;
    for (int number = first_free; number < first_free + 8; ++number) untouched &= fcntl(number, F_GETFD) == 0;
    _exit(answered && untouched ? 0 : 1);
  };
  EXPECT_EXIT(host(), ExitedWithCode(0), "");
}

TEST(Helper, ExplainsItselfWhenRunByHand) {
  const test::Finished run = test::runProcess({"sh", "-c", "exec \"$0\" 3<&-", HELPER});
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.err, HasSubstr("plumbcl build"));
}

}  // namespace
}  // namespace plumbcl::protocol
