import com.sun.management.ThreadMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;

/** The measured part of a run, and what only the JVM can tell of it: its times and what was allocated. */
final class Window {
    private final ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private final Supervisor supervisor;
    private boolean isOpen;
    private long opened;
    private long closed;
    private long allocated;
    private boolean knowsAllocated = true;

    Window(Supervisor supervisor) {
        this.supervisor = supervisor;
    }

    void open() throws IOException {
        allocated = 0;
        count(-1);
        supervisor.meet(Supervisor.OPEN);
        isOpen = true;
        opened = System.nanoTime();
    }

    /** Does nothing unless it is open. It works in a heap that is full. */
    void close() throws IOException {
        if (!isOpen) return;
        closed = System.nanoTime();
        isOpen = false;
        supervisor.meet(Supervisor.CLOSE);
        count(1);
    }

    /** The JVM forgets what a thread has allocated when the thread ends. */
    void countEndingThread() {
        count(1);
    }

    double seconds() {
        return (closed - opened) / 1e9;
    }

    void report() throws IOException {
        supervisor.tell("opened", Long.toString(opened));
        supervisor.tell("closed", Long.toString(closed));
        if (knowsAllocated && closed != opened) supervisor.tell("allocated", Long.toString(allocated));
    }

    /** Adds or takes away all that the calling thread has allocated. */
    @SuppressWarnings("deprecation") // JDK 8 lacks threadId.
    private synchronized void count(int sign) {
        try {
            long bytes = threads.getThreadAllocatedBytes(Thread.currentThread().getId());
            knowsAllocated &= bytes >= 0;
            allocated += sign * bytes;
        } catch (OutOfMemoryError error) {
            knowsAllocated = false;
        }
    }
}
