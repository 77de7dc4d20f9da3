#include "compiler/protocol/server.h"

#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>

#include "compiler/protocol/channel.h"

namespace plumbcl::protocol {
namespace {

constexpr int kIdleMilliseconds = 10'000;
constexpr size_t kLeastStackBytes = size_t{64} << 20;
constexpr size_t kMostStackBytes = size_t{1} << 30;
constexpr size_t kMaxOutputBytes = size_t{1} << 20;
// Not a status that LLVM or Clang exit with.
constexpr int kOutOfMemoryStatus = 97;

size_t job_stack_bytes = kLeastStackBytes;

struct Job {
  pid_t process;
  Offer offer;
  // The job's standard output and error.
  cache::Descriptor output;
};

std::string outputOf(int output) {
  std::string text(std::clamp<off_t>(lseek(output, 0, SEEK_END), 0, kMaxOutputBytes), '\0');
  text.resize(std::max<ssize_t>(pread(output, text.data(), text.size(), 0), 0));
  return text;
}

void setSoftLimit(int resource, rlim_t value) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = std::min(value, limit.rlim_max);
  setrlimit(resource, &limit);
}

// Its signal kills the job. Zero cancels it.
void setTimer(__itimer_which_t which, int64_t milliseconds) {
  const itimerval timer{.it_value = {.tv_sec = milliseconds / 1000, .tv_usec = milliseconds % 1000 * 1000}};
  setitimer(which, &timer, nullptr);
}

void confine(JobLimits limits) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  setSoftLimit(RLIMIT_CORE, 0);
  // A job's files are all in memory, which has its own limit.
  setSoftLimit(RLIMIT_FSIZE, RLIM_INFINITY);
  job_stack_bytes = std::clamp((limits.megabytes << 20) / 64, kLeastStackBytes, kMostStackBytes);
  setSoftLimit(RLIMIT_DATA, (limits.megabytes << 20) + job_stack_bytes);
  std::set_new_handler([] { _exit(kOutOfMemoryStatus); });
  setTimer(ITIMER_PROF, limits.milliseconds);
  setTimer(ITIMER_REAL, limits.elapsedMilliseconds());
}

// The process's own stack is no larger than the host's `ulimit -s` allows.
void runOnJobStack(const std::function<void()>& body) {
  void* stack = mmap(nullptr, job_stack_bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (stack == MAP_FAILED) _exit(kOutOfMemoryStatus);
  constexpr size_t kGuardBytes = size_t{1} << 20;
  mprotect(stack, kGuardBytes, PROT_NONE);

  static const std::function<void()>* running = nullptr;
  running = &body;
  ucontext_t caller{};
  ucontext_t job{};
  getcontext(&job);
  job.uc_stack = {.ss_sp = stack, .ss_size = job_stack_bytes};
  job.uc_link = &caller;
  makecontext(&job, [] { (*running)(); }, 0);
  swapcontext(&caller, &job);
}

Reply answer(const Handler& handler, std::string_view frame) {
  const std::optional<Request> request = decodeRequest(frame);
  if (!request) return failure("error: the compiler cannot read the driver's request\n");
  if (const auto* compile = std::get_if<CompileRequest>(&*request)) {
    // When the folder is out of reach, so are the relative paths: the helper stays in the root.
    std::ignore = chdir(compile->working_directory.c_str());
  }
  Reply reply = handler(*request);
  // A build's log is for the user's diagnostics alone.
  if (!reply.success || std::holds_alternative<GenerateRequest>(*request)) {
    std::fflush(nullptr);
    reply.log += outputOf(STDERR_FILENO);
  }
  return reply;
}

[[noreturn]] void runJob(const Handler& handler, const Offer& offer, int output) {
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  // Other jobs' channels must close when their own processes end.
  const int channel = dup2(offer.channel.get(), kControlDescriptor);
  closefrom(channel + 1);
  confine(offer.limits);
  if (const std::optional<std::string> frame = receiveFrame(channel)) {
    std::string reply;
    runOnJobStack([&] { reply = encode(answer(handler, *frame)); });
    setTimer(ITIMER_PROF, 0);
    setTimer(ITIMER_REAL, 0);
    sendFrame(channel, reply);
  }
  _exit(0);
}

std::string causeOfDeath(int status, JobLimits limits, std::string_view output) {
  // LLVM's containers call malloc, and abort with these words.
  if ((WIFEXITED(status) && WEXITSTATUS(status) == kOutOfMemoryStatus) ||
      output.find("LLVM ERROR: out of memory") != std::string_view::npos) {
    return "needed more than " + std::to_string(limits.megabytes) + " MB; PLUMBCL_COMPILE_MEGABYTES raises the limit";
  }
  if (WIFEXITED(status)) return "stopped with status " + std::to_string(WEXITSTATUS(status));
  const int signal = WTERMSIG(status);
  if (signal == SIGPROF || signal == SIGALRM) return "ran out of time; PLUMBCL_COMPILE_SECONDS raises the limit";
  if (signal == SIGXFSZ) return "needs a higher `ulimit -f`, which counts even the files that it keeps in memory";
  return std::string(signal == SIGKILL || signal == SIGTERM ? "was ended by another process: " : "crashed: ") +
         strsignal(signal);
}

// Whether the job died of something other than its request: the system was short of memory or slow, or somebody
// killed it.
bool wasUnlucky(int status) {
  return WIFSIGNALED(status) &&
         (WTERMSIG(status) == SIGKILL || WTERMSIG(status) == SIGTERM || WTERMSIG(status) == SIGALRM);
}

class Server {
 public:
  explicit Server(const Handler& handler) : handler_(handler) {
    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child, nullptr);
    deaths_ = cache::Descriptor(signalfd(-1, &child, SFD_CLOEXEC));
  }

  void run() {
    for (;;) {
      pollfd events[] = {{.fd = kControlDescriptor, .events = POLLIN}, {.fd = deaths_.get(), .events = POLLIN}};
      if (TEMP_FAILURE_RETRY(poll(events, std::size(events), jobs_.empty() ? kIdleMilliseconds : -1)) <= 0) return;
      if (events[1].revents != 0) reapJobs();
      if (events[0].revents != 0) {
        std::optional<Offer> offer = receiveOffer(kControlDescriptor);
        if (!offer) return;
        startJob(std::move(*offer));
      }
    }
  }

 private:
  void startJob(Offer offer) {
    cache::Descriptor output(memfd_create("output", MFD_CLOEXEC));
    const pid_t process = output ? fork() : -1;
    if (process == 0) runJob(handler_, offer, output.get());
    if (process < 0) {
      return replyFor(
          offer, passingFailure(std::string("error: the compiler could not start: ") + std::strerror(errno) + '\n'));
    }
    jobs_.push_back({process, std::move(offer), std::move(output)});
  }

  void reapJobs() {
    signalfd_siginfo ignored;
    std::ignore = read(deaths_.get(), &ignored, sizeof ignored);
    int status = 0;
    for (pid_t process = 0; (process = waitpid(-1, &status, WNOHANG)) > 0;) {
      const auto job = std::ranges::find(jobs_, process, &Job::process);
      if (job == jobs_.end()) continue;
      if (status != 0) {
        const std::string output = outputOf(job->output.get());
        const std::string log = "error: the compiler " + causeOfDeath(status, job->offer.limits, output) + '\n' +
                                output.substr(0, 16 << 10);
        replyFor(job->offer, wasUnlucky(status) ? passingFailure(log) : failure(log));
      }
      jobs_.erase(job);
    }
  }

  // The reply is short enough for the socket's buffer, so that a driver that is not yet reading blocks nobody.
  static void replyFor(const Offer& offer, const Reply& reply) { sendFrame(offer.channel.get(), encode(reply)); }

  const Handler& handler_;
  cache::Descriptor deaths_;
  std::vector<Job> jobs_;
};

}  // namespace

size_t jobStackBytes() { return job_stack_bytes; }

int serve(const Handler& handler) {
  struct stat control{};
  if (fstat(kControlDescriptor, &control) != 0 || !S_ISSOCK(control.st_mode)) {
    std::fputs("This program is started by the PlumbCL driver. To compile a file, use `plumbcl build`.\n", stderr);
    return 2;
  }
  // Keep no file system busy.
  std::ignore = chdir("/");
  Server(handler).run();
  return 0;
}

}  // namespace plumbcl::protocol
