// A Fourier sum over scattered samples, as in the reconstruction of magnetic resonance images.
struct Sample {
  float kx, ky, kz, magnitude;
};

__kernel void fourier_sum(int samples, __constant struct Sample* k, __global const float* x, __global const float* y,
                          __global const float* z, __global float* real, __global float* imaginary) {
  int voxel = get_group_id(0) * get_local_size(0) + get_local_id(0);
  float px = x[voxel], py = y[voxel], pz = z[voxel];
  float re = 0.0f, im = 0.0f;
  for (int s = 0; s < samples; s++) {
    float phase = 2.0f * M_PI_F * (k[s].kx * px + k[s].ky * py + k[s].kz * pz);
    re += k[s].magnitude * cos(phase);
    im += k[s].magnitude * sin(phase);
  }
  real[voxel] = re;
  imaginary[voxel] = im;
}
