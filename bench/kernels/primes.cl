// Trial division of the odd numbers from 3.
__kernel void primes(__global int* is_prime) {
  uint n = 2 * get_global_id(0) + 3;
  int prime = 1;
  for (uint d = 3; d * d <= n; d += 2) {
    if (n % d == 0) {
      prime = 0;
      break;
    }
  }
  is_prime[get_global_id(0)] = prime;
}
