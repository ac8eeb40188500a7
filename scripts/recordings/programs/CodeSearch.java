// Indexes Java sources in memory with Lucene, and answers queries while the index grows.
//
//   java CodeSearch FOLDER

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.apache.lucene.document.Document;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.StringField;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.SerialMergeScheduler;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.search.SearcherManager;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.util.QueryBuilder;

public final class CodeSearch {
  private static final int FILES_PER_REFRESH = 50;
  private static final int FILES_PER_QUERY = 8;
  private static final int HITS_SHOWN = 3;

  public static void main(String[] args) throws IOException {
    List<Path> files;
    try (Stream<Path> all = Files.walk(Path.of(args[0]))) {
      files = all.filter(file -> file.toString().endsWith(".java")).sorted().toList();
    }
    IndexWriterConfig config = new IndexWriterConfig(new StandardAnalyzer());
    // Merges in the background would make each run allocate in another order.
    config.setMergeScheduler(new SerialMergeScheduler());
    QueryBuilder queries = new QueryBuilder(config.getAnalyzer());
    long shown = 0;
    try (IndexWriter writer = new IndexWriter(new ByteBuffersDirectory(), config);
        SearcherManager searchers = new SearcherManager(writer, null)) {
      for (int i = 0; i < files.size(); i++) {
        String text = Files.readString(files.get(i));
        writer.addDocument(document(files.get(i), text));
        if (i % FILES_PER_REFRESH == 0) searchers.maybeRefreshBlocking();
        if (i % FILES_PER_QUERY == 0) {
          // The file's last words, as if to find similar code.
          Query query = queries.createBooleanQuery("text", text.substring(Math.max(0, text.length() - 100)));
          if (query != null) shown += search(searchers, query).length();
        }
      }
    }
    System.out.println(files.size() + " files, " + shown + " characters of results");
  }

  private static Document document(Path file, String text) {
    Document document = new Document();
    document.add(new StringField("path", file.toString(), Field.Store.YES));
    document.add(new TextField("text", text, Field.Store.YES));
    return document;
  }

  private static String search(SearcherManager searchers, Query query) throws IOException {
    IndexSearcher searcher = searchers.acquire();
    try {
      StringBuilder paths = new StringBuilder();
      for (ScoreDoc hit : searcher.search(query, HITS_SHOWN).scoreDocs) {
        paths.append(searcher.doc(hit.doc).get("path")).append('\n');
      }
      return paths.toString();
    } finally {
      searchers.release(searcher);
    }
  }
}
