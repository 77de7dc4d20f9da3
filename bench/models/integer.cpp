// Hashing, random numbers, bytes and division.
#include <array>
#include <bit>
#include <numeric>

#include "bench/runner/workload.h"

namespace plumbcl::bench {
namespace {

// As FIPS 180-4 states it.
void compressSha1(const uint32_t* block, uint32_t* digest) {
  constexpr std::array<uint32_t, 5> kInitial = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0};
  constexpr uint32_t kConstants[4] = {0x5a827999, 0x6ed9eba1, 0x8f1bbcdc, 0xca62c1d6};
  uint32_t words[80];
  std::array<uint32_t, 5> state = kInitial;
  for (int t = 0; t < 80; ++t) {
    words[t] = t < 16 ? block[t] : std::rotl(words[t - 3] ^ words[t - 8] ^ words[t - 14] ^ words[t - 16], 1);
    const auto [a, b, c, d, e] = state;
    const uint32_t mixes[4] = {(b & c) ^ (~b & d), b ^ c ^ d, (b & c) ^ (b & d) ^ (c & d), b ^ c ^ d};
    state = {std::rotl(a, 5) + mixes[t / 20] + e + kConstants[t / 20] + words[t], a, std::rotl(b, 30), c, d};
  }
  for (int i = 0; i < 5; ++i) digest[i] = state[i] + kInitial[i];
}

BENCHMARK(integer, sha1) {
  const size_t n = w.size(1 << 17, 128);
  const auto blocks = w.input<uint32_t>(16 * n, 0, 0x1p32);
  const auto digests = w.output<uint32_t>(5 * n);
  w.launch({n}, {64}, {blocks, digests});
  w.performs((64 * 4 + 80 * 9.0) * n);
  const auto want = w.expect(digests);
  for (size_t i = 0; i < n; ++i) compressSha1(&blocks[16 * i], &want[5 * i]);
}

BENCHMARK(integer, philox) {
  const uint32_t n = w.size(1 << 20, 512);
  const auto out = w.output<uint32_t>(4 * n);
  const uint32_t key[2] = {0x12345678, 0x9abcdef0};
  w.launch({n}, {256}, {out, key});
  w.performs(10 * 8.0 * n);
  const auto want = w.expect(out);
  for (uint32_t i = 0; i < n; ++i) {
    std::array<uint32_t, 4> x = {i};
    for (uint32_t round = 0; round < 10; ++round) {
      const uint64_t first = uint64_t{0xcd9e8d57} * x[2];
      const uint64_t second = uint64_t{0xd2511f53} * x[0];
      x = {static_cast<uint32_t>(first >> 32) ^ x[1] ^ (key[0] + round * 0x9e3779b9), static_cast<uint32_t>(first),
           static_cast<uint32_t>(second >> 32) ^ x[3] ^ (key[1] + round * 0xbb67ae85), static_cast<uint32_t>(second)};
    }
    std::copy(x.begin(), x.end(), &want[4 * i]);
  }
}

BENCHMARK(integer, random_walk) {
  const size_t walkers = w.size(32768, 128);
  const int steps = w.size(400, 30);
  const auto seeds = w.input<uint32_t>(walkers, 1, 0x1p32);
  const auto positions = w.output<int>(walkers);
  w.launch({walkers}, {64}, {seeds, positions, steps});
  w.performs(11.0 * walkers * steps);
  const auto want = w.expect(positions);
  for (size_t i = 0; i < walkers; ++i) {
    uint32_t x = seeds[i];
    want[i] = -3 * steps;
    for (int step = 0; step < steps; ++step) {
      x ^= x << 13;
      x ^= x >> 17;
      x ^= x << 5;
      want[i] += x % 7;
    }
  }
}

BENCHMARK(integer, grayscale) {
  const int width = w.size(3000, 75);
  const int height = w.size(2000, 21);
  const auto rgb = w.input<uint8_t>(3 * width * height, 0, 256);
  const auto gray = w.output<uint8_t>(width * height);
  w.launch({roundUp(width, 16), roundUp(height, 16)}, {16, 16}, {rgb, gray, width, height});
  w.performs(4.0 * width * height);
  const auto want = w.expect(gray);
  for (int i = 0; i < width * height; ++i) {
    want[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2] + 128) / 256;
  }
}

BENCHMARK(integer, permute_axes) {
  const int channels = w.size(24, 3);
  const int height = w.size(57, 7);
  const int width = w.size(75, 11);
  const int plane = height * width;
  const int total = w.size(16, 3) * channels * plane;
  const auto in = w.input<int16_t>(total, -30'000, 30'000);
  const auto out = w.output<int16_t>(total);
  w.launch({roundUp(total, 256)}, {256}, {in, out, total, channels, height, width});
  w.performs((3 * kDivision + 6) * total);
  const auto want = w.expect(out);
  for (int image = 0; image < total; image += channels * plane) {
    for (int c = 0; c < channels; ++c) {
      for (int pixel = 0; pixel < plane; ++pixel) want[image + pixel * channels + c] = in[image + c * plane + pixel];
    }
  }
}

BENCHMARK(integer, gcd) {
  const size_t n = w.size(200'000, 300);
  const auto first = w.input<uint32_t>(n, 0, 0x1p32);
  const auto second = w.input<uint32_t>(n, 0, 0x1p32);
  const auto result = w.output<uint32_t>(n);
  w.launch({n}, {100}, {first, second, result});
  w.performs(19 * (kDivision + 1) * n);
  const auto want = w.expect(result);
  for (size_t i = 0; i < n; ++i) want[i] = std::gcd(first[i], second[i]);
}

}  // namespace
}  // namespace plumbcl::bench
