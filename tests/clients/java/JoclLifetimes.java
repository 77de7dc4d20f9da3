import static org.jocl.CL.*;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jocl.*;

/** What a garbage-collected host relies on: dead handles are refused, and memory that it lent is given back. */
final class JoclLifetimes {
  static final int SIDE = 512;
  static final int[] VALUES = IntStream.range(0, SIDE * SIDE).toArray();
  static final long BYTES = (long) Sizeof.cl_int * VALUES.length;
  static final long[] ORIGIN = {0, 0, 0};
  static final long[] PIXELS = {SIDE, SIDE, 1};
  static final long[] RECTANGLE = {SIDE * Sizeof.cl_int, SIDE, 1};
  static final Jocl cl = new Jocl(0);

  /** Host memory that holds VALUES, and faults when touched after close(): a mapped file, then cut to nothing. */
  static final class Loan implements AutoCloseable {
    final FileChannel file = FileChannel.open(
        Files.createTempFile("loan", null),
        StandardOpenOption.READ, StandardOpenOption.WRITE, StandardOpenOption.DELETE_ON_CLOSE);
    final IntBuffer ints = file.map(FileChannel.MapMode.READ_WRITE, 0, BYTES).order(ByteOrder.nativeOrder())
        .asIntBuffer().put(0, VALUES);
    final Pointer pointer = Pointer.to(ints);

    Loan() throws IOException {}

    @Override
    public void close() throws IOException {
      file.truncate(0).close();
    }
  }

  /** Holds up the next command for a while, so that a driver would have reason to put its work off. */
  static void delayQueue() {
    cl_event[] gate = {clCreateUserEvent(cl.context, null)};
    clEnqueueBarrierWithWaitList(cl.queue, 1, gate, null);
    CompletableFuture.delayedExecutor(30, TimeUnit.MILLISECONDS)
        .execute(() -> clSetUserEventStatus(gate[0], CL_COMPLETE));
  }

  static cl_mem buffer(long flags, Pointer host) {
    return clCreateBuffer(cl.context, flags, BYTES, host, null);
  }

  static cl_mem image(long flags, Pointer host) {
    var format = new cl_image_format();
    format.image_channel_order = CL_R;
    format.image_channel_data_type = CL_SIGNED_INT32;
    var shape = new cl_image_desc();
    shape.image_type = CL_MEM_OBJECT_IMAGE2D;
    shape.image_width = shape.image_height = SIDE;
    return clCreateImage(cl.context, flags, format, shape, host, null);
  }

  static cl_mem copyOfImage(cl_mem image) {
    cl_mem copy = buffer(0, null);
    clEnqueueCopyImageToBuffer(cl.queue, image, copy, ORIGIN, PIXELS, 0, 0, null, null);
    return copy;
  }

  /** Not through an array: under -Xcheck:jni, JOCL reads into a copy of it that it then drops. */
  static void expectValues(cl_mem buffer, String call) {
    IntBuffer contents = ByteBuffer.allocateDirect((int) BYTES).order(ByteOrder.nativeOrder()).asIntBuffer();
    clEnqueueReadBuffer(cl.queue, buffer, true, 0, BYTES, Pointer.to(contents), 0, null, null);
    Jocl.require(contents.equals(IntBuffer.wrap(VALUES)), call + " left wrong values");
    System.out.println(call + ": done with the pointer");
  }

  interface Write {
    void run(cl_mem to, Pointer from);
  }

  static cl_mem written(cl_mem memory, Write write) throws IOException {
    try (var loan = new Loan()) {
      delayQueue();
      write.run(memory, loan.pointer);
    }
    return memory;
  }

  static void checkWrites() throws IOException {
    cl_mem buffer;
    cl_mem image;
    try (var loan = new Loan()) {
      buffer = buffer(CL_MEM_COPY_HOST_PTR, loan.pointer);
      image = image(CL_MEM_COPY_HOST_PTR, loan.pointer);
    }
    expectValues(buffer, "clCreateBuffer");
    expectValues(copyOfImage(image), "clCreateImage");

    Write whole = (to, from) -> clEnqueueWriteBuffer(cl.queue, to, true, 0, BYTES, from, 0, null, null);
    Write rectangle = (to, from) ->
        clEnqueueWriteBufferRect(cl.queue, to, true, ORIGIN, ORIGIN, RECTANGLE, 0, 0, 0, 0, from, 0, null, null);
    Write pixels = (to, from) -> clEnqueueWriteImage(cl.queue, to, true, ORIGIN, PIXELS, 0, 0, from, 0, null, null);
    expectValues(written(buffer(0, null), whole), "clEnqueueWriteBuffer");
    expectValues(written(buffer(0, null), rectangle), "clEnqueueWriteBufferRect");
    expectValues(copyOfImage(written(image(0, null), pixels)), "clEnqueueWriteImage");
  }

  static void checkRead() throws IOException {
    cl_mem buffer = buffer(CL_MEM_COPY_HOST_PTR, Pointer.to(VALUES));
    try (var loan = new Loan()) {
      loan.ints.put(0, new int[VALUES.length]);
      delayQueue();
      clEnqueueReadBuffer(cl.queue, buffer, true, 0, BYTES, loan.pointer, 0, null, null);
      Jocl.require(loan.ints.equals(IntBuffer.wrap(VALUES)), "the read was not complete");
    }
    expectValues(buffer, "clEnqueueReadBuffer");
  }

  static void checkReleasedEvent() {
    cl_event[] event = {new cl_event()};
    clEnqueueMarkerWithWaitList(cl.queue, 0, null, event[0]);
    clWaitForEvents(1, event);
    clReleaseEvent(event[0]);
    setExceptionsEnabled(false);
    System.out.println("clWaitForEvents: " + stringFor_errorCode(clWaitForEvents(1, event)));
  }

  public static void main(String[] arguments) throws IOException {
    checkWrites();
    checkRead();
    checkReleasedEvent();
  }
}
