// launch_source OPTIONS FILE...: launches kernel k(global int* p) on 16 ints, in two groups of 8, and prints p.
//
// Several files are compiled apart and linked. The program always comes back as a binary, as PyOpenCL's do.
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { kCount = 16, kMostBytes = 1 << 20 };

static cl_program fromFile(cl_context context, const char* path) {
  static char text[kMostBytes];
  FILE* file = fopen(path, "rb");
  const size_t size = fread(text, 1, sizeof text, file);
  fclose(file);
  const char* source = text;
  return clCreateProgramWithSource(context, 1, &source, &size, NULL);
}

static cl_program fromFiles(cl_context context, const char* options, int count, char** paths) {
  cl_program parts[8];
  for (int i = 0; i < count; ++i) parts[i] = fromFile(context, paths[i]);
  if (count == 1) {
    clBuildProgram(parts[0], 0, NULL, options, NULL, NULL);
    return parts[0];
  }
  for (int i = 0; i < count; ++i) clCompileProgram(parts[i], 0, NULL, options, 0, NULL, NULL, NULL, NULL);
  cl_program linked = clLinkProgram(context, 0, NULL, "", count, parts, NULL, NULL, NULL);
  for (int i = 0; i < count; ++i) clReleaseProgram(parts[i]);
  return linked;
}

static cl_program throughBinary(cl_context context, cl_device_id device, const char* options, cl_program original) {
  static unsigned char bytes[kMostBytes];
  const unsigned char* binary = bytes;
  size_t size = 0;
  clGetProgramInfo(original, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
  clGetProgramInfo(original, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL);
  clReleaseProgram(original);
  cl_program program = clCreateProgramWithBinary(context, 1, &device, &size, &binary, NULL, NULL);
  clBuildProgram(program, 0, NULL, options, NULL, NULL);
  return program;
}

int main(int count, char** words) {
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  cl_program program = throughBinary(context, device, words[1], fromFiles(context, words[1], count - 2, words + 2));
  cl_kernel kernel = clCreateKernel(program, "k", NULL);

  int data[kCount] = {0};
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof data, data, NULL);
  const size_t global = kCount;
  const size_t local = kCount / 2;
  const char* launches = getenv("LAUNCHES");
  cl_int status = clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
  for (int left = launches ? strtol(launches, NULL, 10) : 1; left > 0; --left) {
    status |= clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL);
  }
  status |= clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof data, data, 0, NULL, NULL);
  for (int i = 0; i < kCount; ++i) printf("%d%c", data[i], i + 1 < kCount ? ' ' : '\n');

  clReleaseMemObject(buffer);
  clReleaseKernel(kernel);
  clReleaseProgram(program);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  return status == CL_SUCCESS ? EXIT_SUCCESS : EXIT_FAILURE;
}
