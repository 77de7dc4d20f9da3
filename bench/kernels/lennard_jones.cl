// Forces between atoms from neighbour lists, in double precision.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

__kernel void lennard_jones(__global double4* force, __global const double4* position, __global const int* neighbours,
                            const int per_atom, const double cutoff2, const int atoms) {
  uint i = get_global_id(0);
  double4 here = position[i];
  double4 f = (double4)(0.0);
  for (int n = 0; n < per_atom; n++) {
    double4 there = position[neighbours[n * atoms + i]];
    double dx = here.x - there.x, dy = here.y - there.y, dz = here.z - there.z;
    double r2 = dx * dx + dy * dy + dz * dz;
    if (r2 < cutoff2) {
      double inverse2 = 1.0 / r2;
      double inverse6 = inverse2 * inverse2 * inverse2;
      double scale = inverse2 * inverse6 * (2.0 * inverse6 - 1.0);
      f.x += dx * scale;
      f.y += dy * scale;
      f.z += dz * scale;
    }
  }
  force[i] = f;
}
