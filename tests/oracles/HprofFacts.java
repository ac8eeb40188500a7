// The oracle for heap dumps: a reader that shares nothing with gclab's. Prints a dump's facts as JSON.
//
//   java HprofFacts.java DUMP [--details]       (Java 17+; DUMP is plain or gzip)
//
// The facts are those of "--unreachable drop": no guess is made at what else was live.
// --details adds sizes and counts of format oddities. Exit status: 0 facts printed, 1 bad file, 2 usage.
// Written to be obviously right, not fast: two passes, ids resolved by binary search.

import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.zip.GZIPInputStream;

public final class HprofFacts {
    static final int REFERENCE = 2;  // basic type code of an object reference

    record ClassDump(long superId, byte[] fieldTypes, long[] fieldNames) {}
    /** `name` has the declaring class's before it. */
    record Field(byte type, String name) {}

    static final String REF = "java.lang.ref.";
    static final Set<String> HELD_BY_CLASS = Set.of("java.lang.ClassValue$ClassValueMap",
        "java.lang.Class$AnnotationData", "sun.reflect.annotation.AnnotationType",
        "sun.reflect.generics.repository.ClassRepository");

    /** Big-endian reader over a plain or gzip file. */
    static final class Input implements Closeable {
        final InputStream source;
        final byte[] buffer = new byte[1 << 16];
        int next, limit;
        long offset;  // in the uncompressed stream

        Input(String path) throws IOException {
            InputStream file = new BufferedInputStream(new FileInputStream(path), 1 << 16);
            file.mark(2);
            boolean gzip = file.read() == 0x1f && file.read() == 0x8b;
            file.reset();
            source = gzip ? new GZIPInputStream(file, 1 << 16) : file;
        }

        boolean atEnd() throws IOException {
            if (next == limit) { next = 0; limit = Math.max(source.read(buffer), 0); }
            return limit == 0;
        }

        void need() throws IOException { if (atEnd()) throw new EOFException("file is cut short"); }

        long number(int bytes) throws IOException {
            long value = 0;
            for (int i = 0; i < bytes; i++, offset++) { need(); value = value << 8 | buffer[next++] & 0xff; }
            return value;
        }

        void skip(long bytes) throws IOException {
            while (bytes > 0) {
                need();
                int step = (int) Math.min(bytes, limit - next);
                next += step; offset += step; bytes -= step;
            }
        }

        @Override public void close() throws IOException { source.close(); }
    }

    static final class Longs {
        long[] values = new long[1024];
        int size;
        void add(long value) {
            if (size == values.length) values = Arrays.copyOf(values, size * 2);
            values[size++] = value;
        }
    }

    Input in;
    String version;
    int idSize;
    boolean linking;  // false in pass 1 (ids, classes, roots), true in pass 2 (edges)

    final Map<Long, ClassDump> classes = new HashMap<>();
    final Map<Long, List<Field>> layouts = new HashMap<>();
    final Map<Long, String> strings = new HashMap<>();
    final Map<Long, Long> classNames = new HashMap<>();
    final List<int[]> weakEdges = new ArrayList<>(), softEdges = new ArrayList<>();  // holder and referent
    final BitSet heldByClass = new BitSet(), reflectionData = new BitSet();
    final Longs seenIds = new Longs(), rootIds = new Longs(), edges = new Longs();
    long[] ids;                  // sorted and distinct; an object's number is its position here
    int[] firstEdge, edgeCount;  // by object number
    long[] modelBytes;
    BitSet linked;
    int current = -1;            // the object whose references are being read, or -1 to drop them
    long instances, objectArrays, primitiveArrays, dangling;
    long heapRecords, largestRecord, duplicates, instancesBeforeClass, classesBeforeSuper, longestObjectArray;
    boolean laterDumps;

    long id() throws IOException { return in.number(idSize); }

    int width(int type, int referenceWidth) throws IOException {
        return switch (type) {
            case REFERENCE -> referenceWidth;
            case 4, 8 -> 1;
            case 5, 9 -> 2;
            case 6, 10 -> 4;
            case 7, 11 -> 8;
            default -> throw new IOException("unknown basic type " + type);
        };
    }

    /** One pass over the first dump in the file. */
    void pass(String path) throws IOException {
        try (Input input = in = new Input(path)) {
            byte[] magic = new byte[19];
            for (int i = 0; i < magic.length; i++) magic[i] = (byte) input.number(1);
            version = new String(magic, StandardCharsets.ISO_8859_1);
            if (!version.matches("JAVA PROFILE 1\\.0\\.[123]\0")) throw new IOException("not an HPROF file");
            idSize = (int) in.number(4);
            if (idSize != 4 && idSize != 8) throw new IOException("id size is " + idSize);
            in.skip(8);
            boolean complete = false;
            while (!in.atEnd()) {
                int tag = (int) in.number(1);
                in.skip(4);
                long length = in.number(4), end = in.offset + length;
                if (tag != 0x0c && tag != 0x1c) {
                    if (tag == 0x01 && !linking) {
                        long id = id();
                        StringBuilder text = new StringBuilder();
                        while (in.offset < end) text.append((char) in.number(1));
                        strings.put(id, text.toString().replace('/', '.'));
                    } else if (tag == 0x02 && !linking) {
                        in.skip(4);
                        long id = id();
                        in.skip(4);
                        classNames.put(id, id());
                    }
                    in.skip(end - in.offset);
                    complete |= tag == 0x2c;
                } else if (complete) {
                    laterDumps = true;
                    return;
                } else {
                    if (!linking) { heapRecords++; largestRecord = Math.max(largestRecord, length); }
                    while (in.offset < end) subRecord();
                    if (in.offset != end) throw new IOException("sub-record runs past the end of its record");
                    complete = tag == 0x0c;
                }
            }
            if (heapRecords == 0) throw new IOException("no heap dump in the file");
            if (!complete) throw new IOException("file is cut short: no HEAP DUMP END");
        }
    }

    void subRecord() throws IOException {
        int tag = (int) in.number(1);
        switch (tag) {
            case 0xff, 0x05, 0x07, 0x89, 0x8a, 0x8b, 0x8c, 0x8d -> root(0);
            case 0x01 -> root(idSize);
            case 0x04, 0x06 -> root(4);
            case 0x02, 0x03, 0x08, 0x8e -> root(8);
            case 0x90 -> in.skip(idSize);
            case 0xfe -> in.skip(4 + idSize);
            case 0x20 -> classDump();
            case 0x21 -> instance();
            case 0x22 -> objectArray();
            case 0x23, 0xc3 -> primitiveArray(tag == 0x23);
            default -> throw new IOException(String.format("unknown sub-record 0x%02x", tag));
        }
    }

    void root(int trailingBytes) throws IOException {
        long id = id();
        if (!linking) rootIds.add(id);
        in.skip(trailingBytes);
    }

    /** Reads the id and stack trace serial that open every object. The first record of an id wins. */
    long begin() throws IOException {
        long id = id();
        in.skip(4);
        current = -1;
        if (id == 0) throw new IOException("object with id 0");
        if (!linking) { seenIds.add(id); return id; }
        int number = Arrays.binarySearch(ids, id);
        if (linked.get(number)) { duplicates++; return id; }
        linked.set(number);
        current = number;
        firstEdge[number] = edges.size;
        return id;
    }

    void reference(long id) {
        if (current < 0 || id == 0) return;
        int target = Arrays.binarySearch(ids, id);
        if (target < 0) dangling++;
        else { edges.add(target); edgeCount[current]++; }
    }

    /** Reads one value; returns its size with 4-byte references. */
    int value(int type) throws IOException {
        if (type == REFERENCE) reference(id());
        else in.skip(width(type, idSize));
        return width(type, 4);
    }

    void finish(long payloadBytes) { if (current >= 0) modelBytes[current] = (8 + payloadBytes + 7) & ~7L; }

    void classDump() throws IOException {
        long id = begin(), superId = id(), bytes = 16;
        reference(superId);
        for (int i = 0; i < 3; i++) reference(id());  // loader, signers, protection domain
        in.skip(2L * idSize + 4);                     // two reserved ids, instance size
        // The constant pool, then the statics.
        for (long n = in.number(2); n > 0; n--) { in.skip(2); bytes += value((int) in.number(1)); }
        for (long n = in.number(2); n > 0; n--) { in.skip(idSize); bytes += value((int) in.number(1)); }
        byte[] fieldTypes = new byte[(int) in.number(2)];
        long[] fieldNames = new long[fieldTypes.length];
        for (int i = 0; i < fieldTypes.length; i++) {
            fieldNames[i] = id();
            fieldTypes[i] = (byte) in.number(1);
        }
        finish(bytes);
        if (linking) return;
        if (superId != 0 && !classes.containsKey(superId)) classesBeforeSuper++;
        classes.putIfAbsent(id, new ClassDump(superId, fieldTypes, fieldNames));
    }

    String nameOf(long classId) { return strings.getOrDefault(classNames.get(classId), ""); }

    boolean extendsClass(long classId, String name) {
        if (classId == 0) return false;
        return nameOf(classId).equals(name) || extendsClass(classes.get(classId).superId, name);
    }

    /** Fields in the order of an instance's values: the class's own, then those it inherits. */
    List<Field> layout(long classId) throws IOException {
        List<Field> known = layouts.get(classId);
        if (known != null) return known;
        List<Field> fields = new ArrayList<>();
        long id = classId;
        int steps = 0;
        do {
            ClassDump c = classes.get(id);
            if (c == null) throw new IOException(String.format("class 0x%x has no CLASS DUMP", id));
            if (++steps > classes.size()) throw new IOException("superclass cycle");
            for (int i = 0; i < c.fieldTypes.length; i++)
                fields.add(new Field(c.fieldTypes[i], nameOf(id) + "." + strings.get(c.fieldNames[i])));
            id = c.superId;
        } while (id != 0);
        layouts.put(classId, fields);
        return fields;
    }

    void instance() throws IOException {
        begin();
        long classId = id(), length = in.number(4), end = in.offset + length, bytes = 0;
        if (!linking) {
            if (!classes.containsKey(classId)) instancesBeforeClass++;
            in.skip(length);
            return;
        }
        long referent = 0, next = 0, discovered = 0;
        for (Field field : layout(classId)) {
            switch (field.name) {
                case REF + "Reference.referent" -> referent = id();
                case REF + "Reference.discovered" -> discovered = id();
                case REF + "Reference.next" -> reference(next = id());
                default -> value(field.type);
            }
            bytes += width(field.type, 4);
        }
        if (referent == 0 || next != 0) reference(discovered);
        int target = Arrays.binarySearch(ids, referent);
        boolean active = current >= 0 && target >= 0 && next == 0;
        boolean weak = extendsClass(classId, REF + "WeakReference")
            || extendsClass(classId, REF + "PhantomReference");
        if (active && weak) weakEdges.add(new int[] {current, target});
        else reference(referent);
        if (active && nameOf(classId).equals(REF + "SoftReference"))
            softEdges.add(new int[] {current, target});
        if (current >= 0) {
            heldByClass.set(current, HELD_BY_CLASS.contains(nameOf(classId)));
            reflectionData.set(current, nameOf(classId).equals("java.lang.Class$ReflectionData"));
        }
        if (in.offset > end) throw new IOException("instance is shorter than its class's fields");
        in.skip(end - in.offset);
        if (current >= 0) instances++;
        finish(bytes);
    }

    void objectArray() throws IOException {
        begin();
        long length = in.number(4);
        in.skip(idSize);
        if (current < 0) { in.skip(length * idSize); return; }
        for (long i = 0; i < length; i++) reference(id());
        objectArrays++;
        longestObjectArray = Math.max(longestObjectArray, length);
        finish(4 + 4 * length);
    }

    void primitiveArray(boolean hasData) throws IOException {
        begin();
        long length = in.number(4);
        int type = (int) in.number(1);
        if (type == REFERENCE) throw new IOException("primitive array of references");
        long bytes = length * width(type, 0);
        if (hasData) in.skip(bytes);
        if (current >= 0) primitiveArrays++;
        finish(4 + bytes);
    }

    void load(String path) throws IOException {
        pass(path);
        ids = Arrays.copyOf(seenIds.values, seenIds.size);
        seenIds.values = null;
        Arrays.sort(ids);
        int n = 0;
        for (long id : ids) if (n == 0 || id != ids[n - 1]) ids[n++] = id;
        ids = Arrays.copyOf(ids, n);
        firstEdge = new int[n];
        edgeCount = new int[n];
        modelBytes = new long[n];
        linked = new BitSet(n);
        linking = true;
        pass(path);
    }

    /** Adds all that `start` reaches. False if that was in already. */
    boolean flood(int start, BitSet known) {
        if (known.get(start)) return false;
        for (Deque<Integer> work = new ArrayDeque<>(List.of(start)); !work.isEmpty(); ) {
            int object = work.pop();
            if (known.get(object)) continue;
            known.set(object);
            for (int e = 0; e < edgeCount[object]; e++) work.push((int) edges.values[firstEdge[object] + e]);
        }
        return true;
    }

    String facts(boolean details) {
        BitSet reached = new BitSet(ids.length);
        long danglingRoots = 0;
        for (int i = 0; i < rootIds.size; i++) {
            int number = Arrays.binarySearch(ids, rootIds.values[i]);
            if (number >= 0) reached.set(number);
            else if (rootIds.values[i] != 0) danglingRoots++;
        }
        for (long id : classes.keySet()) reached.set(Arrays.binarySearch(ids, id));

        int roots = reached.cardinality();
        BitSet known = new BitSet();
        reached.stream().forEach(root -> flood(root, known));
        heldByClass.stream().forEach(object -> { if (flood(object, known)) reached.set(object); });
        softEdges.sort(Comparator.comparingInt(edge -> edge[0]));
        for (int[] edge : softEdges)
            if (reflectionData.get(edge[1]) && flood(edge[0], known)) reached.set(edge[0]);

        int head = 0, tail = reached.cardinality();
        int[] queue = Arrays.copyOf(reached.stream().toArray(), ids.length);
        long references = 0, reachableBytes = 0;
        Longs levels = new Longs();
        while (head < tail) {
            levels.add(tail - head);
            for (int levelEnd = tail; head < levelEnd; head++) {
                int object = queue[head];
                references += edgeCount[object];
                reachableBytes += modelBytes[object];
                for (int e = 0; e < edgeCount[object]; e++) {
                    int target = (int) edges.values[firstEdge[object] + e];
                    if (!reached.get(target)) { reached.set(target); queue[tail++] = target; }
                }
            }
        }

        for (int[] edge : weakEdges) if (reached.get(edge[0]) && reached.get(edge[1])) references++;

        StringJoiner utilization = new StringJoiner(",", "{", "}");
        for (long workers = 1; workers <= 1024; workers *= 2) {
            long steps = 0;
            for (int l = 0; l < levels.size; l++) steps += (levels.values[l] + workers - 1) / workers;
            double busy = steps == 0 ? 1 : (double) tail / (workers * steps);
            utilization.add(String.format(Locale.ROOT, "\"%d\":%.6f", workers, busy));
        }

        Map<String, Object> out = new LinkedHashMap<>();
        out.put("objects", ids.length);
        out.put("instances", instances);
        out.put("object_arrays", objectArrays);
        out.put("primitive_arrays", primitiveArrays);
        out.put("classes", classes.size());
        out.put("roots", roots);
        out.put("reachable_objects", tail);
        out.put("reachable_references", references);
        out.put("dangling_references", dangling);
        out.put("depth", levels.size);
        out.put("utilization", utilization);
        if (details) {
            out.put("version", '"' + version.substring(13, 18) + '"');
            out.put("id_size", idSize);
            out.put("reachable_model_bytes", reachableBytes);
            out.put("longest_object_array", longestObjectArray);
            out.put("heap_records", heapRecords);
            out.put("largest_heap_record", largestRecord);
            out.put("duplicate_records", duplicates);
            out.put("dangling_roots", danglingRoots);
            out.put("instances_before_their_class", instancesBeforeClass);
            out.put("classes_before_their_superclass", classesBeforeSuper);
            out.put("later_dumps_ignored", laterDumps);
        }
        StringJoiner json = new StringJoiner(",", "{", "}");
        out.forEach((key, value) -> json.add('"' + key + "\":" + value));
        return json.toString();
    }

    public static void main(String[] args) {
        boolean details = args.length == 2 && args[1].equals("--details");
        if (args.length != 1 && !details) {
            System.err.println("usage: java HprofFacts.java DUMP [--details]");
            System.exit(2);
        }
        HprofFacts dump = new HprofFacts();
        try {
            dump.load(args[0]);
        } catch (IOException e) {
            String place = dump.in == null ? "" : " (offset " + dump.in.offset + ")";
            System.err.println(args[0] + ": " + e.getMessage() + place);
            System.exit(1);
        }
        System.out.println(dump.facts(details));
    }
}
