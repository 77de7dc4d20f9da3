import static org.jocl.CL.*;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicInteger;
import org.jocl.*;

/**
 * JoclStress THREADS MEBIBYTES ROUNDS: the threads create, map, fill and unmap buffers on one queue, while the JVM
 * collects garbage and takes the SIGSEGVs that it turns into NullPointerExceptions.
 */
final class JoclStress {
  static final Jocl cl = new Jocl(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE);
  static final cl_program program = cl.build("kernel void negate(global int* a) { a[get_global_id(0)] *= -1; }");
  static final AtomicInteger faults = new AtomicInteger();
  static final AtomicInteger collections = new AtomicInteger();
  static final AtomicInteger verified = new AtomicInteger();
  static volatile int[] nothing;
  static volatile Object garbage;

  /** The test keeps this interpreted, since the compiler would soon replace the fault with a comparison. */
  static void takeFault() {
    try {
      garbage = nothing[0];
    } catch (NullPointerException expected) {
      faults.incrementAndGet();
    }
  }

  static void disturb() {
    try {
      while (true) {
        for (int i = 0; i < 100; ++i) {
          takeFault();
          garbage = new byte[10_000];
        }
        System.gc();
        collections.incrementAndGet();
        Thread.sleep(20);
      }
    } catch (InterruptedException done) {
      return;
    }
  }

  static long time(cl_event event, int moment) {
    var nanoseconds = ByteBuffer.allocateDirect(Sizeof.cl_ulong).order(ByteOrder.nativeOrder());
    clGetEventProfilingInfo(event, moment, Sizeof.cl_ulong, Pointer.to(nanoseconds), null);
    Jocl.require(nanoseconds.getLong(0) > 0, "an event has no time");
    return nanoseconds.getLong(0);
  }

  static void useBuffer(long bytes, int salt, CyclicBarrier allMapped) throws Exception {
    cl_mem buffer = clCreateBuffer(cl.context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes, null, null);
    var mapped = clEnqueueMapBuffer(cl.queue, buffer, true, CL_MAP_WRITE, 0, bytes, 0, null, null, null);
    IntBuffer ints = mapped.order(ByteOrder.nativeOrder()).asIntBuffer();
    for (int i = 0; i < ints.limit(); ++i) ints.put(i, i ^ salt);
    allMapped.await();
    cl_event[] unmapped = {new cl_event()};
    clEnqueueUnmapMemObject(cl.queue, buffer, mapped, 0, null, unmapped[0]);
    takeFault();

    cl_kernel kernel = clCreateKernel(program, "negate", null);
    clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(buffer));
    cl_event[] negated = {new cl_event()};
    clEnqueueNDRangeKernel(cl.queue, kernel, 1, null, new long[] {ints.limit()}, null, 1, unmapped, negated[0]);
    clReleaseKernel(kernel);

    mapped = clEnqueueMapBuffer(cl.queue, buffer, true, CL_MAP_READ, 0, bytes, 1, negated, null, null);
    // This thread may just have run the kernel itself.
    takeFault();
    ints = mapped.order(ByteOrder.nativeOrder()).asIntBuffer();
    for (int i = 0; i < ints.limit(); ++i) Jocl.require(ints.get(i) == -(i ^ salt), "a buffer holds a wrong value");
    Jocl.require(
        time(unmapped[0], CL_PROFILING_COMMAND_END) <= time(negated[0], CL_PROFILING_COMMAND_START),
        "the kernel started before the event that it waited for had ended");
    clEnqueueUnmapMemObject(cl.queue, buffer, mapped, 0, null, null);
    clReleaseEvent(unmapped[0]);
    clReleaseEvent(negated[0]);
    clReleaseMemObject(buffer);
    verified.incrementAndGet();
  }

  public static void main(String[] arguments) throws Exception {
    int threads = Integer.parseInt(arguments[0]);
    long bytes = Long.parseLong(arguments[1]) << 20;
    int rounds = Integer.parseInt(arguments[2]);
    // The others would wait for it for ever.
    Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {
      error.printStackTrace();
      System.exit(1);
    });

    var disturber = new Thread(JoclStress::disturb);
    disturber.start();
    var allMapped = new CyclicBarrier(threads);
    var users = new ArrayList<Thread>();
    for (int i = 0; i < threads; ++i) {
      int first = i * rounds;
      users.add(new Thread(() -> {
        try {
          for (int salt = first; salt < first + rounds; ++salt) useBuffer(bytes, salt, allMapped);
        } catch (Exception error) {
          throw new AssertionError(error);
        }
      }));
    }
    users.forEach(Thread::start);
    for (Thread user : users) user.join();
    clFinish(cl.queue);
    disturber.interrupt();
    disturber.join();
    System.out.printf("%s buffers, %s faults, %s collections%n", verified, faults, collections);
  }
}
