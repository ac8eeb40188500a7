// Runs a scenario on a real JVM, so that its log can be recorded.
import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.InputStreamReader;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.StringTokenizer;

/**
 * Runs a .gcs scenario (see docs/reference/workloads.md) on JDK 7 or 8: java FLAGS Replay FILE.gcs
 *
 * The script is parsed first. From then on the only allocations are the script's own.
 * The flags line is the caller's business; record_behaviour.py passes it to the JVM.
 *
 * Properties that perturb a run, to show that a scenario is far from every threshold:
 *   replay.live=SIZE     extra live data, allocated before the script starts
 *   replay.garbage=SIZE  extra garbage, allocated before the script starts
 *   replay.permille=N    scales every byte array to N/1000 of its size
 *   replay.reverse=true  reverses the order of the roots
 *   replay.pause=MS      sleeps after each statement, so that background threads get to run
 */
public final class Replay {
    private static final int ALLOC = 0, DROP = 1, GARBAGE = 2, REFS = 3, FILL = 4, SET = 5, GET = 6,
            THIN = 7, SOFT = 8, WEAK = 9, PHANTOM = 10, PROBE = 11, GC = 12, REPEAT = 13;
    private static final int MAX_NAMES = 256, BALLAST_PIECE = 64 * 1024;

    private static final class Op {
        int code, root, other, count, size;
        Op[] body;
        byte[] ifLive, ifCleared;
    }

    private static final FileOutputStream OUT = new FileOutputStream(FileDescriptor.out);
    private static final List<String> NAMES = new ArrayList<String>();
    private static final Object[] ROOTS = new Object[MAX_NAMES];
    private static final int PERMILLE = Integer.getInteger("replay.permille", 1000);
    private static final int PAUSE = Integer.getInteger("replay.pause", 0);
    private static final boolean REVERSE = Boolean.getBoolean("replay.reverse");

    private static Field referent, next;
    private static Object[] ballast;
    private static Object sink;
    private static int lineNumber;

    public static void main(String[] args) throws Exception {
        if (args.length != 1) {
            System.err.println("usage: java FLAGS Replay FILE.gcs");
            System.exit(2);
        }
        Op[] script = null;
        try (BufferedReader in =
                new BufferedReader(new InputStreamReader(new FileInputStream(args[0]), "UTF-8"))) {
            script = parseBlock(in, false);
        } catch (IllegalArgumentException e) {
            System.err.println(args[0] + ":" + lineNumber + ": " + e.getMessage());
            System.exit(2);
        }
        byte[] ok = "outcome: ok\n".getBytes();
        byte[] outOfMemory = "outcome: out_of_memory\n".getBytes();
        warmUp();
        addBallast();

        byte[] outcome = ok;
        try {
            run(script);
        } catch (OutOfMemoryError e) {
            outcome = outOfMemory;
        }
        OUT.write(outcome);
        Runtime.getRuntime().halt(0);
    }

    // ---- parsing

    private static Op[] parseBlock(BufferedReader in, boolean nested) throws Exception {
        List<Op> ops = new ArrayList<Op>();
        for (String line; (line = in.readLine()) != null;) {
            lineNumber++;
            if (line.startsWith("\uFEFF")) line = line.substring(1);
            int comment = line.indexOf('#');
            StringTokenizer t = new StringTokenizer(comment < 0 ? line : line.substring(0, comment));
            if (!t.hasMoreTokens()) continue;
            String word = t.nextToken().toLowerCase(Locale.ROOT);
            Op op = new Op();
            switch (word) {
                case "version":
                    require(token(t).equals("1"), "only version 1 is known");
                    continue;
                case "flags":
                    continue;
                case "end":
                    require(nested && !t.hasMoreTokens(), "unexpected end");
                    return ops.toArray(new Op[0]);
                case "alloc":
                    op.code = ALLOC;
                    op.root = root(token(t));
                    op.size = scaled(number(token(t)));
                    break;
                case "drop":
                    op.code = DROP;
                    op.root = root(token(t));
                    break;
                case "garbage":
                    long total = number(token(t));
                    int each = positive(token(t));
                    op.code = GARBAGE;
                    op.count = toInt(total / each);
                    op.size = scaled(each);
                    break;
                case "refs":
                case "list":
                    op.code = REFS;
                    op.root = root(token(t));
                    op.count = toInt(number(token(t)));
                    if (word.equals("list")) {
                        Op table = op;
                        ops.add(table);
                        op = new Op();
                        op.code = FILL;
                        op.root = table.root;
                        op.size = scaled(number(token(t)));
                    }
                    break;
                case "fill":
                    op.code = FILL;
                    op.root = root(token(t));
                    op.size = scaled(number(token(t)));
                    break;
                case "set":
                    op.code = SET;
                    op.root = root(token(t));
                    op.count = toInt(number(token(t)));
                    op.other = root(token(t));
                    break;
                case "get":
                    op.code = GET;
                    op.other = root(token(t));
                    op.root = root(token(t));
                    op.count = toInt(number(token(t)));
                    break;
                case "thin":
                    op.code = THIN;
                    op.root = root(token(t));
                    op.count = positive(token(t));
                    break;
                case "soft":
                case "weak":
                case "phantom":
                    op.code = word.equals("soft") ? SOFT : word.equals("weak") ? WEAK : PHANTOM;
                    op.root = root(token(t));
                    op.other = root(token(t));
                    break;
                case "probe":
                    String name = token(t);
                    String label = t.hasMoreTokens() ? t.nextToken() : name;
                    op.code = PROBE;
                    op.root = root(name);
                    op.ifLive = ("probe " + label + ": live\n").getBytes();
                    op.ifCleared = ("probe " + label + ": cleared\n").getBytes();
                    break;
                case "gc":
                    op.code = GC;
                    break;
                case "repeat":
                    op.code = REPEAT;
                    op.count = toInt(number(token(t)));
                    break;
                default:
                    require(false, "unknown statement " + word);
            }
            require(!t.hasMoreTokens(), "too many arguments");
            if (op.code == REPEAT) op.body = parseBlock(in, true);
            ops.add(op);
        }
        require(!nested, "repeat without end");
        return ops.toArray(new Op[0]);
    }

    private static String token(StringTokenizer t) {
        require(t.hasMoreTokens(), "missing argument");
        return t.nextToken();
    }

    private static int root(String name) {
        if (!NAMES.contains(name)) NAMES.add(name);
        int index = NAMES.indexOf(name);
        require(index < MAX_NAMES, "too many names");
        return REVERSE ? MAX_NAMES - 1 - index : index;
    }

    private static long number(String text) {
        int digits = 0;
        while (digits < text.length() && Character.isDigit(text.charAt(digits))) digits++;
        require(digits > 0, "not a number: " + text);
        String unit = text.substring(digits);
        String[] units = {"", "b", "k", "kb", "m", "mb", "g", "gb"};
        for (int i = 0; i < units.length; i++) {
            if (unit.equalsIgnoreCase(units[i])) {
                return (long) toInt(Long.parseLong(text.substring(0, digits))) << (10 * (i / 2));
            }
        }
        throw new IllegalArgumentException("unknown unit: " + text);
    }

    private static int positive(String text) {
        int value = toInt(number(text));
        require(value > 0, "must be at least 1: " + text);
        return value;
    }

    private static int scaled(long size) {
        return toInt((long) toInt(size) * PERMILLE / 1000);
    }

    private static int toInt(long value) {
        require(value <= Integer.MAX_VALUE, "too large: " + value);
        return (int) value;
    }

    private static void require(boolean condition, String message) {
        if (!condition) throw new IllegalArgumentException(message);
    }

    // ---- preparation

    /** Loads and links, ahead of time, everything that the replay and the exit path touch. */
    private static void warmUp() throws Exception {
        referent = Reference.class.getDeclaredField("referent");
        next = Reference.class.getDeclaredField("next");
        referent.setAccessible(true);
        next.setAccessible(true);
        isCleared(new SoftReference<Object>(ROOTS));
        isCleared(new WeakReference<Object>(ROOTS));
        isCleared(new PhantomReference<Object>(ROOTS, null));
        for (String name : new String[] {"Shutdown", "Runtime", "Thread", "OutOfMemoryError"}) {
            Class.forName("java.lang." + name);
        }
        OUT.write(new byte[0]);
    }

    private static void addBallast() {
        ballast = new Object[toInt(number(System.getProperty("replay.live", "0")) / BALLAST_PIECE)];
        fill(ballast, BALLAST_PIECE);
        garbage(toInt(number(System.getProperty("replay.garbage", "0")) / BALLAST_PIECE), BALLAST_PIECE);
    }

    // ---- replay: no local variable holds a script object beyond its statement

    private static void run(Op[] ops) throws Exception {
        for (Op op : ops) {
            switch (op.code) {
                case ALLOC: ROOTS[op.root] = new byte[op.size]; break;
                case DROP: ROOTS[op.root] = null; break;
                case GARBAGE: garbage(op.count, op.size); break;
                case REFS: ROOTS[op.root] = new Object[op.count]; break;
                case FILL: fill((Object[]) ROOTS[op.root], op.size); break;
                case SET: ((Object[]) ROOTS[op.root])[op.count] = ROOTS[op.other]; break;
                case GET: ROOTS[op.other] = ((Object[]) ROOTS[op.root])[op.count]; break;
                case THIN: thin((Object[]) ROOTS[op.root], op.count); break;
                case SOFT: ROOTS[op.root] = new SoftReference<Object>(ROOTS[op.other]); break;
                case WEAK: ROOTS[op.root] = new WeakReference<Object>(ROOTS[op.other]); break;
                case PHANTOM: ROOTS[op.root] = new PhantomReference<Object>(ROOTS[op.other], null); break;
                case PROBE: OUT.write(isCleared(ROOTS[op.root]) ? op.ifCleared : op.ifLive); break;
                case GC: System.gc(); break;
                case REPEAT: for (int i = 0; i < op.count; i++) run(op.body); break;
                default: throw new AssertionError();
            }
            if (PAUSE > 0) Thread.sleep(PAUSE);
        }
    }

    private static void garbage(int count, int size) {
        for (int i = 0; i < count; i++) {
            sink = new byte[size];
            sink = null;
        }
    }

    private static void fill(Object[] table, int size) {
        for (int i = 0; i < table.length; i++) {
            if (table[i] == null) table[i] = new byte[size];
        }
    }

    private static void thin(Object[] table, int keepEvery) {
        for (int i = 0; i < table.length; i++) {
            if (i % keepEvery != 0) table[i] = null;
        }
    }

    /**
     * Reads the fields directly, because SoftReference.get() counts as a use. JDK 8 leaves a
     * phantom's referent in place and only deactivates the reference, which sets its next field.
     */
    private static boolean isCleared(Object reference) throws Exception {
        return reference instanceof PhantomReference ? next.get(reference) != null
                                                     : referent.get(reference) == null;
    }
}
