// Turns documents into HTML with one compiled stylesheet on several threads, as a publishing server does.
//
//   java Publish STYLESHEET FOLDER THREADS

import java.io.File;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import javax.xml.transform.Templates;
import javax.xml.transform.TransformerException;
import javax.xml.transform.stream.StreamResult;
import javax.xml.transform.stream.StreamSource;
import org.apache.xalan.processor.TransformerFactoryImpl;

public final class Publish {
  public static void main(String[] args) throws Exception {
    Templates stylesheet = new TransformerFactoryImpl().newTemplates(new StreamSource(new File(args[0])));
    File[] documents = new File(args[1]).listFiles();
    Arrays.sort(documents);
    ExecutorService pool = Executors.newFixedThreadPool(Integer.parseInt(args[2]));
    List<Future<Integer>> lengths = new ArrayList<>();
    for (File document : documents) lengths.add(pool.submit(() -> publish(stylesheet, document).length()));
    long characters = 0;
    try {
      for (Future<Integer> length : lengths) characters += length.get();
    } finally {
      pool.shutdownNow();
    }
    System.out.println(documents.length + " pages, " + characters + " characters");
  }

  private static String publish(Templates stylesheet, File document) throws TransformerException {
    StringWriter page = new StringWriter();
    stylesheet.newTransformer().transform(new StreamSource(document), new StreamResult(page));
    return page.toString();
  }
}
