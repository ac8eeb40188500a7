// gcbench's objects in a gclab heap with conservative roots. docs/guide/c.md walks through it.
#include <gclab/gclab.h>

typedef gclab_ref node;

static gclab_heap* heap;
static gclab_mutator* mutator;
static gclab_type node_type;

static void fail(void) {
  const gclab_error error = gclab_last_error();
  quit(error.status == GCLAB_OUT_OF_MEMORY ? OUT_OF_MEMORY : BAD_INPUT, error.message);
}

static void open_heap(char** flags) {
  heap = gclab_heap_create(&(gclab_options){.flags = flags, .conservative_roots = true});
  if (!heap || !(mutator = gclab_attach(heap))) fail();
  if (!gclab_define_record(heap, &node_type, /*tag=*/1, /*references=*/2, sizeof(struct counts))) fail();
  for (size_t index = 0; gclab_heap_warning(heap, index); ++index)
    fprintf(stderr, "gcbench: warning: %s\n", gclab_heap_warning(heap, index));
}

static void close_heap(void) {
  gclab_detach(mutator);
  gclab_heap_destroy(heap);
}

static inline node new_node(void) {
  node made = gclab_allocate(mutator, &node_type);
  if (!made) fail();
  return made;
}

static double* new_numbers(size_t length) {
  gclab_ref array = gclab_allocate_array(mutator, length, sizeof(double), /*tag=*/2);
  if (!array) fail();
  return gclab_elements(array);
}

static inline node child(node parent, size_t side) { return gclab_load(mutator, parent, side); }
static inline void set_child(node parent, size_t side, node to) { gclab_store(mutator, parent, side, to); }
static inline struct counts* counts_of(node of) { return gclab_data(of, &node_type); }
