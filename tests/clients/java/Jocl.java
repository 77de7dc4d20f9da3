import static org.jocl.CL.*;

import org.jocl.*;

/** A context and a queue on the first device. A failed call throws. */
final class Jocl {
  final cl_context context;
  final cl_command_queue queue;

  Jocl(long queueProperties) {
    setExceptionsEnabled(true);
    var platforms = new cl_platform_id[1];
    clGetPlatformIDs(1, platforms, null);
    var devices = new cl_device_id[1];
    clGetDeviceIDs(platforms[0], CL_DEVICE_TYPE_ALL, 1, devices, null);
    context = clCreateContext(null, 1, devices, null, null, null);
    var properties = new cl_queue_properties();
    properties.addProperty(CL_QUEUE_PROPERTIES, queueProperties);
    queue = clCreateCommandQueueWithProperties(context, devices[0], properties, null);
  }

  cl_program build(String source) {
    cl_program program = clCreateProgramWithSource(context, 1, new String[] {source}, null, null);
    clBuildProgram(program, 0, null, null, null, null);
    return program;
  }

  static void require(boolean holds, String otherwise) {
    if (!holds) throw new AssertionError(otherwise);
  }
}
