#include "runtime/reference/fiber.h"

#include <valgrind/memcheck.h>

#include <new>

extern "C" {
// Pushes the registers that a call must preserve and stores the stack pointer in `from`; then does the reverse with
// `to`. Both sides use the same floating-point mode, so that is left alone.
void plumbSwitchFiber(void** from, void* to);
// Where a new fiber's first switch returns to. It calls r12 with rbx, and then switches from *r13 to *r14.
void plumbEnterFiber();
}

asm(R"(
  .pushsection .text
  .type plumbSwitchFiber, @function
plumbSwitchFiber:
  .irp register, rbp, rbx, r12, r13, r14, r15
  push %\register
  .endr
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  .irp register, r15, r14, r13, r12, rbx, rbp
  pop %\register
  .endr
  ret
  .size plumbSwitchFiber, . - plumbSwitchFiber

  .type plumbEnterFiber, @function
plumbEnterFiber:
  .cfi_startproc
  .cfi_undefined rip  # A debugger's backtrace ends here.
  mov %rbx, %rdi
  call *%r12
  mov %r13, %rdi
  mov (%r14), %rsi
  call plumbSwitchFiber
  ud2
  .cfi_endproc
  .size plumbEnterFiber, . - plumbEnterFiber
  .popsection
)");

namespace plumbcl::runtime {
namespace {

// What plumbSwitchFiber pops, lowest address first. It leaves the stack aligned for a call.
struct FirstFrame {
  void* r15;
  void** r14;
  void** r13;
  void (*r12)(void*);
  void* rbx;
  void* rbp;
  void (*return_address)();
  void* padding[2];
};

}  // namespace

void Fiber::start(std::span<std::byte> stack, void (*main)(void*), void* argument) {
  constexpr size_t kRedZone = 128;
  std::byte* place = stack.data() + stack.size() - sizeof(FirstFrame);
  // Valgrind saw an earlier fiber pop these bytes.
  VALGRIND_MAKE_MEM_UNDEFINED(place - kRedZone, kRedZone + sizeof(FirstFrame));
  inside_ = new (place)
      FirstFrame{.r14 = &outside_, .r13 = &inside_, .r12 = main, .rbx = argument, .return_address = plumbEnterFiber};
}

void Fiber::resume() { plumbSwitchFiber(&outside_, inside_); }
void Fiber::suspend() { plumbSwitchFiber(&inside_, outside_); }

void Fiber::passTo(Fiber& next) {
  next.outside_ = outside_;
  plumbSwitchFiber(&inside_, next.inside_);
}

StackRegistration::StackRegistration(std::span<std::byte> stack)
    : stack_(stack), id_(VALGRIND_STACK_REGISTER(stack.data(), stack.data() + stack.size() - 1)) {}

StackRegistration::~StackRegistration() {
  VALGRIND_STACK_DEREGISTER(id_);
  VALGRIND_MAKE_MEM_UNDEFINED(stack_.data(), stack_.size());
}

}  // namespace plumbcl::runtime
