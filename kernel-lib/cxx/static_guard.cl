// Lets one work-item construct a function's static variable in C++ for OpenCL, while any others wait.
//
// The program itself tests the guard's first byte, which the C++ ABI says is set once construction is done.

enum { kUntouched = 0, kDone = 1, kInProgress = 0x100 };

int __cxa_guard_acquire(volatile __global atomic_uint* guard) {
  uint seen = kUntouched;
  while (!atomic_compare_exchange_strong(guard, &seen, kInProgress)) {
    if (seen == kDone) return false;
    seen = kUntouched;
  }
  return true;
}

void __cxa_guard_release(volatile __global atomic_uint* guard) { atomic_store(guard, kDone); }
