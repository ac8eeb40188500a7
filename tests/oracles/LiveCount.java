// Builds a heap that a dump does not tell all about, and has the JVM count what is live in it.
//
//   java LiveCount FOLDER       (Java 8+)
//
// Writes FOLDER/all.hprof and then FOLDER/live.hprof, and prints the total of GC.class_histogram.

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.*;
import java.util.*;
import java.util.concurrent.CountDownLatch;
import javax.management.ObjectName;

public class LiveCount {
  static final int MANY = 20_000;
  static final int THREADS = 100;
  static final List<Object> kept = new ArrayList<>();
  static final CountDownLatch parked = new CountDownLatch(THREADS), never = new CountDownLatch(1);
  static volatile Object sink;

  static class Item {}

  static Object[] items(int count) {
    Object[] items = new Object[count];
    for (int i = 0; i < count; i++) items[i] = new Item();
    return items;
  }

  static final ClassValue<Object> perClass = new ClassValue<Object>() {
    @Override
    protected Object computeValue(Class<?> type) {
      return items(MANY);
    }
  };

  static void holdOnStack() {
    Object items = items(MANY / THREADS);
    parked.countDown();
    try {
      never.await();
    } catch (InterruptedException e) {
      sink = items;
    }
  }

  static void parkVirtualThreads() throws Exception {
    try {
      for (int i = 0; i < THREADS; i++)
        kept.add(Thread.class.getMethod("startVirtualThread", Runnable.class)
                     .invoke(null, (Runnable) LiveCount::holdOnStack));
    } catch (NoSuchMethodException beforeJava21) {
      return;
    }
    parked.await();
    for (Object thread : kept) {
      while (((Thread) thread).getState() != Thread.State.WAITING) Thread.yield();
    }
  }

  static String histogram() throws Exception {
    return (String) ManagementFactory.getPlatformMBeanServer().invoke(
        new ObjectName("com.sun.management:type=DiagnosticCommand"), "gcClassHistogram",
        new Object[] {new String[0]}, new String[] {String[].class.getName()});
  }

  public static void main(String[] args) throws Exception {
    HotSpotDiagnosticMXBean vm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
    String all = args[0] + "/all.hprof", live = args[0] + "/live.hprof";
    parkVirtualThreads();
    perClass.get(String.class);
    histogram();  // It loads classes the first time.

    kept.add(new SoftReference<>(items(MANY)));
    kept.add(new WeakReference<Object>(items(MANY)) {});
    for (int i = 0; i < MANY; i++) sink = new Item();
    vm.dumpHeap(all, false);
    vm.dumpHeap(live, true);
    String table = histogram();
    System.out.println(table.substring(table.lastIndexOf("Total")).split(" +")[1]);
  }
}
