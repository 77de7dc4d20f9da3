// An ordinary OpenCL program: it draws the Mandelbrot set, checks every pixel against the host, and times the kernel.
// Only the build option that selects the reference executor is particular to PlumbCL.
//
// Given --bug, it runs a kernel with a common mistake instead, for `plumbcl check` to find.
#include <CL/opencl.hpp>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

namespace {

constexpr int kTile = 16;
constexpr int kColumns = 72;
constexpr int kRows = 24;
constexpr int kWidth = kColumns * kTile;
constexpr int kHeight = kRows * kTile;
constexpr int kMaxSteps = 256;

// Neighbours leave the loop at different times, and then each tile adds up its steps between barriers.
constexpr const char* kSource = R"(
  #pragma OPENCL FP_CONTRACT OFF

  kernel void mandelbrot(global int* pixels, global int* tiles, float step_x, float step_y, int max_steps,
                         local int* sums) {
    int x = get_global_id(0), y = get_global_id(1);
    float c_re = x * step_x - 2.25f, c_im = y * step_y - 1.125f, re = 0, im = 0;
    int steps = 0;
    for (; steps < max_steps; ++steps) {
      if (re * re + im * im > 4) break;
      float next = re * re - im * im + c_re;
      im = 2 * re * im + c_im;
      re = next;
    }
    pixels[y * get_global_size(0) + x] = steps;

    int id = get_local_id(1) * get_local_size(0) + get_local_id(0);
    sums[id] = steps;
    for (int half_size = get_local_size(0) * get_local_size(1) / 2; half_size > 0; half_size /= 2) {
      barrier(CLK_LOCAL_MEM_FENCE);
      if (id < half_size) sums[id] += sums[id + half_size];
    }
    if (id == 0) tiles[get_group_id(1) * get_num_groups(0) + get_group_id(0)] = sums[0];
  })";

// The barrier belongs inside the loop. On a GPU this often gives the right answer all the same.
constexpr const char* kSourceWithBug = R"(kernel void add_up(global int* total, local int* sums) {
  int id = get_local_id(0);
  sums[id] = id;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int half_size = get_local_size(0) / 2; half_size > 0; half_size /= 2)
    if (id < half_size) sums[id] += sums[id + half_size];
  if (id == 0) *total = sums[0];
})";

constexpr float kStepX = 3.0F / kWidth;
constexpr float kStepY = 2.25F / kHeight;

struct Picture {
  std::vector<int> pixels = std::vector<int>(kWidth * kHeight);
  std::vector<int> tiles = std::vector<int>(kColumns * kRows);

  bool operator==(const Picture&) const = default;
};

int stepsToEscape(float c_re, float c_im) {
  float re = 0;
  float im = 0;
  int steps = 0;
  for (; steps < kMaxSteps && re * re + im * im <= 4; ++steps) {
    const float next = re * re - im * im + c_re;
    im = 2 * re * im + c_im;
    re = next;
  }
  return steps;
}

Picture drawOnHost() {
  Picture picture;
  for (int y = 0; y < kHeight; ++y) {
    for (int x = 0; x < kWidth; ++x) {
      const int steps = stepsToEscape(x * kStepX - 2.25F, y * kStepY - 1.125F);
      picture.pixels[y * kWidth + x] = steps;
      picture.tiles[y / kTile * kColumns + x / kTile] += steps;
    }
  }
  return picture;
}

// Returns the milliseconds of the fastest launch, which leaves out the first one's compilation.
double drawOnDevice(const char* options, int launches, Picture& picture) {
  cl::Program program(kSource);
  program.build(options);
  cl::KernelFunctor<cl::Buffer, cl::Buffer, float, float, int, cl::LocalSpaceArg> mandelbrot(program, "mandelbrot");
  const cl::Buffer pixels(CL_MEM_WRITE_ONLY, sizeof(int) * picture.pixels.size());
  const cl::Buffer tiles(CL_MEM_WRITE_ONLY, sizeof(int) * picture.tiles.size());
  const cl::EnqueueArgs range(cl::NDRange(kWidth, kHeight), cl::NDRange(kTile, kTile));

  auto fastest = std::chrono::duration<double, std::milli>::max();
  while (launches-- > 0) {
    const auto start = std::chrono::steady_clock::now();
    mandelbrot(range, pixels, tiles, kStepX, kStepY, kMaxSteps, cl::Local(sizeof(int) * kTile * kTile)).wait();
    fastest = std::min<decltype(fastest)>(fastest, std::chrono::steady_clock::now() - start);
  }
  cl::copy(pixels, picture.pixels.begin(), picture.pixels.end());
  cl::copy(tiles, picture.tiles.begin(), picture.tiles.end());
  return fastest.count();
}

void print(const Picture& picture) {
  constexpr int kShadeLimits[] = {4, 6, 10, 24, 80, 200};
  for (size_t tile = 0; tile < picture.tiles.size(); ++tile) {
    const int mean = picture.tiles[tile] / (kTile * kTile);
    std::putchar(" .:-+*#"[std::ranges::upper_bound(kShadeLimits, mean) - kShadeLimits]);
    if ((tile + 1) % kColumns == 0) std::putchar('\n');
  }
}

bool demonstrate() {
  const cl::Device device = cl::Device::getDefault();
  std::printf("%s on %s, %u compute units\n", cl::Platform::getDefault().getInfo<CL_PLATFORM_NAME>().c_str(),
              device.getInfo<CL_DEVICE_NAME>().c_str(), device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>());

  Picture fast;
  Picture reference;
  const double fast_time = drawOnDevice("", 10, fast);
  const double reference_time = drawOnDevice("-plumbcl-reference", 2, reference);
  const Picture expected = drawOnHost();

  print(fast);
  const auto verdict = [&](const Picture& picture) { return picture == expected ? "matches the host" : "IS WRONG"; };
  std::printf("%d x %d pixels in groups of %d x %d\n", kWidth, kHeight, kTile, kTile);
  std::printf("  reference executor %8.2f ms   the answer %s\n", reference_time, verdict(reference));
  std::printf("  fast path          %8.2f ms   the answer %s, %.0f times as fast\n", fast_time, verdict(fast),
              reference_time / fast_time);
  return fast == expected && reference == expected;
}

bool runBug() {
  constexpr int kItems = 32;
  cl::KernelFunctor<cl::Buffer, cl::LocalSpaceArg> add_up(cl::Program(kSourceWithBug, /*build=*/true), "add_up");
  const cl::Buffer total(CL_MEM_WRITE_ONLY, sizeof(int));
  return add_up(cl::EnqueueArgs(kItems, kItems), total, cl::Local(sizeof(int) * kItems)).wait() == CL_SUCCESS;
}

}  // namespace

int main(int count, char** words) {
  const bool wants_bug = count > 1 && std::string_view(words[1]) == "--bug";
  try {
    return (wants_bug ? runBug() : demonstrate()) ? EXIT_SUCCESS : EXIT_FAILURE;
  } catch (const cl::BuildError& error) {
    std::fprintf(stderr, "The kernel did not build:\n%s\n", error.getBuildLog().front().second.c_str());
  } catch (const cl::Error& error) {
    std::fprintf(stderr, "%s failed with %d. Was this started by `plumbcl run`?\n", error.what(), error.err());
  }
  return EXIT_FAILURE;
}
