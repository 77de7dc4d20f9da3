import com.aparapi.Kernel;
import com.aparapi.Range;
import com.aparapi.device.OpenCLDevice;
import java.util.Arrays;

/** Aparapi turns run() into OpenCL C, or quietly runs it on Java threads if anything about the driver displeases it. */
final class AparapiWidening extends Kernel {
  final int[] counts = new int[1024];
  final long[] products = new long[counts.length];

  @Override
  public void run() {
    int tc = counts[getGlobalId()];
    products[getGlobalId()] = (long) tc * 100;
  }

  public static void main(String[] arguments) {
    var kernel = new AparapiWidening();
    // From Integer.MAX_VALUE, wrapping round to the most negative.
    Arrays.setAll(kernel.counts, i -> Integer.MAX_VALUE + i);
    kernel.execute(Range.create(kernel.counts.length));
    for (int i = 0; i < kernel.counts.length; ++i) {
      if (kernel.products[i] != (long) kernel.counts[i] * 100) throw new AssertionError("wrong at " + i);
    }
    String where =
        kernel.getTargetDevice() instanceof OpenCLDevice device ? device.getOpenCLPlatform().getName() : "Java";
    System.out.println(kernel.products[0] + " on " + where);
    kernel.dispose();
  }
}
