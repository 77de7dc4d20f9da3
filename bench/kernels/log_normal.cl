// Log-normal variates from uniform ones by Box and Muller's method, in double precision.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

__kernel void log_normal(__global const double* u, __global const double* v, __global double* out, double mu,
                         double sigma, long n) {
  long i = get_global_id(0);
  if (i < n) out[i] = exp(mu + sigma * sqrt(-2.0 * log(u[i])) * cos(2.0 * M_PI * v[i]));
}
