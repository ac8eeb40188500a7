// gcbench's objects under Boehm's collector. It takes two of gclab's flags: -Xmx<N>m fixes the heap's size,
// and -XX:ParallelGCThreads=<N> gives the number of markers.
#define GC_THREADS
#include <gc.h>

typedef struct node {
  struct node* children[2];
  struct counts counts;
} * node;

static void open_heap(char** flags) {
  size_t mebibytes = 0;
  unsigned markers = 0;
  for (; *flags; ++flags) {
    int length = 0;
    sscanf(*flags, "-Xmx%zum%n", &mebibytes, &length);
    sscanf(*flags, "-XX:ParallelGCThreads=%u%n", &markers, &length);
    if (length == 0 || (*flags)[length] != '\0')
      quit(BAD_INPUT, "the flags are -Xmx<N>m and -XX:ParallelGCThreads=<N>");
  }
  GC_set_markers_count(markers);
  GC_INIT();
  GC_start_mark_threads();
  if (mebibytes == 0) return;
  GC_set_max_heap_size(mebibytes << 20);
  GC_set_max_retries(2);  // Or it would give up at that size without collecting.
  if (!GC_expand_hp((mebibytes << 20) - GC_get_heap_size())) quit(OUT_OF_MEMORY, "no heap of that size");
}

static void close_heap(void) {}

static inline void* checked(void* made) {
  if (!made) quit(OUT_OF_MEMORY, "out of memory");
  return made;
}

static inline node new_node(void) { return checked(GC_MALLOC(sizeof(struct node))); }
static double* new_numbers(size_t length) { return checked(GC_MALLOC_ATOMIC(length * sizeof(double))); }

static inline node child(node parent, size_t side) { return parent->children[side]; }
static inline void set_child(node parent, size_t side, node to) { parent->children[side] = to; }
static inline struct counts* counts_of(node of) { return &of->counts; }
