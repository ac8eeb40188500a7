import com.sun.management.OperatingSystemMXBean;
import java.io.DataOutput;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.Locale;

/**
 * When each request of one mutator started and ended: the twin of core/runtime/request_log.hpp.
 *
 * <p>Only {@link #reserve} allocates or touches new memory, and the times are not in the Java heap. They are in
 * direct buffers, whose limit gclab lifts with MaxDirectMemorySize.
 */
final class RequestLog {
    /** The requests are too many to time. Its message is for the user, whose mistake it is. */
    static final class TooLarge extends RuntimeException {
        private static final long serialVersionUID = 1;

        TooLarge(String cause) {
            super(cause + "; give --no-latency, or less --work");
        }
    }

    private static final int CHUNK_LONGS = 1 << 23; // A buffer cannot pass 2 GB, so there are several.
    private static final int BYTES_PER_REQUEST = 24; // Two times, and one number while gclab works out latency.
    private static final double GIBIBYTE = 1 << 30;

    // Keeps two mutators' hot fields off one cache line wherever the collector puts them.
    long pad0, pad1, pad2, pad3, pad4, pad5, pad6, pad7;

    private final boolean enabled;
    private LongBuffer[] chunks;
    private long longs; // Written so far.
    private long start;

    /** One that is not enabled takes no memory and reads no clock. */
    RequestLog(boolean enabled) {
        this.enabled = enabled;
    }

    /** Makes room, once, for that many requests. Each of the mutators needs as much for its own log. */
    void reserve(long count, int mutators) {
        if (!enabled || count == 0) return;
        refuseOversized(count, mutators);
        chunks = new LongBuffer[(int) ((2 * count + CHUNK_LONGS - 1) / CHUNK_LONGS)];
        for (int i = 0; i < chunks.length; i++) {
            int length = (int) Math.min(CHUNK_LONGS, 2 * count - (long) i * CHUNK_LONGS);
            chunks[i] = ByteBuffer.allocateDirect(length * Long.BYTES).order(ByteOrder.nativeOrder()).asLongBuffer();
        }
    }

    @SuppressWarnings("deprecation") // JDK 8 lacks getTotalMemorySize.
    private static void refuseOversized(long count, int mutators) {
        long memory = ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean())
                .getTotalPhysicalMemorySize();
        long needed = count * mutators * BYTES_PER_REQUEST;
        if (needed > memory) {
            throw new TooLarge(String.format(Locale.ROOT,
                    "timing %d requests needs %.1f GiB, and the machine has %.1f GiB",
                    count * mutators, needed / GIBIBYTE, memory / GIBIBYTE));
        }
        if (count > Integer.MAX_VALUE) {
            throw new TooLarge("a JVM's mutator can time " + Integer.MAX_VALUE + " requests, not " + count);
        }
    }

    /** A request starts now. Needed for the first, and for any that does not follow straight on the last. */
    void begin() {
        if (enabled) start = System.nanoTime();
    }

    /** The request ends now, and the next one starts. */
    void end() {
        if (!enabled) return;
        long time = System.nanoTime();
        LongBuffer chunk = chunkOf(longs);
        chunk.put(offsetOf(longs), start);
        chunk.put(offsetOf(longs) + 1, time);
        longs += 2;
        start = time;
    }

    /** Of the requests that ended. */
    int count() {
        return (int) (longs / 2);
    }

    /** The start and the end of each request, in order, as {@link System#nanoTime} gave them. */
    void writeTo(DataOutput out) throws IOException {
        for (long i = 0; i < longs; i++) out.writeLong(chunkOf(i).get(offsetOf(i)));
    }

    private LongBuffer chunkOf(long index) {
        return chunks[(int) (index / CHUNK_LONGS)];
    }

    private static int offsetOf(long index) {
        return (int) (index % CHUNK_LONGS);
    }
}
