// Compiles a tree of sources with javac, and then some of its packages again, as a build daemon does after edits.
//
//   java Build SOURCES CLASSES PACKAGE...

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;

public final class Build {
  public static void main(String[] args) throws IOException {
    Path sources = Path.of(args[0]);
    String classes = args[1];
    compile(Files.walk(sources), "-d", classes);
    for (String edited : Arrays.copyOfRange(args, 2, args.length)) {
      compile(Files.list(sources.resolve(edited.replace('.', '/'))), "-d", classes, "-cp", classes);
    }
  }

  private static void compile(Stream<Path> files, String... options) {
    try (files) {
      Stream<String> sources = files.map(Path::toString)
          .filter(name -> name.endsWith(".java") && !name.endsWith("module-info.java")).sorted();
      String[] arguments = Stream.concat(Stream.of(options), sources).toArray(String[]::new);
      StringWriter messages = new StringWriter();
      PrintWriter out = new PrintWriter(messages);
      int status = ToolProvider.findFirst("javac").orElseThrow().run(out, out, arguments);
      if (status == 0) return;
      System.err.print(messages);
      System.exit(status);
    }
  }
}
