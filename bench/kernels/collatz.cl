// The number of steps in which each number reaches 1.
__kernel void collatz(ulong first, __global uint* steps) {
  ulong n = first + get_global_id(0);
  uint count = 0;
  while (n != 1) {
    if (n % 2 == 0)
      n /= 2;
    else
      n = 3 * n + 1;
    count++;
  }
  steps[get_global_id(0)] = count;
}
