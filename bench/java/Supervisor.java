import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;

/**
 * The gclab that started this JVM, at the far end of two pipes; bench/jvm/twin.hpp has the protocol. Without one,
 * nothing is sent.
 */
final class Supervisor {
    static final byte[] OPEN = "open\n".getBytes(StandardCharsets.UTF_8);
    static final byte[] CLOSE = "close\n".getBytes(StandardCharsets.UTF_8);

    private DataOutputStream out;
    private InputStream replies;

    Supervisor() throws IOException {
        if (System.getProperty("gclab.reports") == null) return;
        out = new DataOutputStream(new BufferedOutputStream(new FileOutputStream(System.getProperty("gclab.reports"))));
        replies = new FileInputStream(System.getProperty("gclab.replies"));
        tell("references", System.getProperty("java.vm.compressedOopsMode", ""));
        if (System.getProperty("java.specification.version").equals("1.8")) describeJdk8();
    }

    boolean isPresent() {
        return out != null;
    }

    /** Waits while gclab reads its clocks and counters. It allocates nothing. */
    void meet(byte[] occasion) throws IOException {
        if (!isPresent()) return;
        out.write(occasion);
        out.flush();
        if (replies.read() < 0) throw new IOException("gclab has gone");
    }

    void tell(String key, String value) throws IOException {
        if (!isPresent()) return;
        out.writeBytes(key);
        out.write(' ');
        out.writeBytes(value);
        out.write('\n');
        out.flush();
    }

    void send(RequestLog log) throws IOException {
        if (!isPresent()) return;
        tell("requests", Integer.toString(log.count()));
        log.writeTo(out);
        out.flush();
    }

    /**
     * JDK 8 neither names its threads to the kernel nor stamps its log with System.nanoTime. Its diagnostic commands
     * tell both. They are called directly, since a server of MBeans would take megabytes of the heap.
     */
    private void describeJdk8() throws IOException {
        try {
            Object commands = Class.forName("sun.management.ManagementFactoryHelper")
                    .getMethod("getDiagnosticCommandMBean").invoke(null);
            Method execute = commands.getClass().getDeclaredMethod("executeDiagnosticCommand", String.class);
            execute.setAccessible(true);
            for (String line : ((String) execute.invoke(commands, "Thread.print")).split("\n")) {
                if (line.contains(" nid=")) tell("thread", line);
            }
            // Each reading makes the origin seem later by the time that it takes.
            long origin = Long.MAX_VALUE;
            for (int reading = 0; reading < 5; reading++) {
                String uptime = (String) execute.invoke(commands, "VM.uptime");
                long now = System.nanoTime();
                double seconds = Double.parseDouble(uptime.substring(0, uptime.indexOf(' ')).replace(',', '.'));
                origin = Math.min(origin, now - (long) (seconds * 1e9));
            }
            tell("origin", Long.toString(origin));
        } catch (ReflectiveOperationException error) {
            throw new IOException("this JDK 8 lacks HotSpot's diagnostic commands", error);
        }
    }
}
