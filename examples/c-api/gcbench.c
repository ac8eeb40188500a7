// After the GCBench of Ellis, Kovac and Boehm: binary trees of many sizes are made and dropped, parents first
// and children first, while a large tree and an array stay alive. Nothing is freed, and nothing is rooted.
//
//   gcbench [--depth N] [flags such as -XX:GCCollector=immix -Xmx64m]
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BAD_INPUT = 2, OUT_OF_MEMORY = 3 };

struct counts {
  int depth;
  int number;
};

static void quit(int status, const char* message) {
  fprintf(stderr, "gcbench: %s\n", message);
  exit(status);
}

// It defines node, open_heap(), close_heap(), new_node(), new_numbers(), child(), set_child() and
// counts_of().
#ifndef HEAP
#define HEAP "on_gclab.h"
#endif
#include HEAP

static long nodes_in(int depth) { return (2L << depth) - 1; }

static node new_counted_node(int depth, int number) {
  node made = new_node();
  counts_of(made)->depth = depth;
  counts_of(made)->number = number;
  return made;
}

// Stores new nodes into older ones.
static void grow_down(node parent, int depth) {
  if (depth == 0) return;
  set_child(parent, 0, new_counted_node(depth - 1, 0));
  set_child(parent, 1, new_counted_node(depth - 1, 1));
  grow_down(child(parent, 0), depth - 1);
  grow_down(child(parent, 1), depth - 1);
}

static node top_down(int depth) {
  node root = new_counted_node(depth, 0);
  grow_down(root, depth);
  return root;
}

static node bottom_up(int depth, int number) {
  if (depth == 0) return new_counted_node(0, number);
  node left = bottom_up(depth - 1, 0);
  node right = bottom_up(depth - 1, 1);
  node parent = new_counted_node(depth, number);
  set_child(parent, 0, left);
  set_child(parent, 1, right);
  return parent;
}

// The nodes that are where they belong.
static long count_sound(node tree, int depth, int number) {
  if (counts_of(tree)->depth != depth || counts_of(tree)->number != number) return 0;
  if (depth == 0) return 1;
  return 1 + count_sound(child(tree, 0), depth - 1, 0) + count_sound(child(tree, 1), depth - 1, 1);
}

static void check(node tree, int depth) {
  if (count_sound(tree, depth, 0) != nodes_in(depth)) quit(EXIT_FAILURE, "a tree is damaged");
}

// Each is a call of its own, so that the trees leave no pointer in the caller's frame.
__attribute__((noinline)) static void stretch(int depth) { check(bottom_up(depth, 0), depth); }

__attribute__((noinline)) static void make_and_drop(int depth, int parents_first, int is_checked) {
  node tree = parents_first ? top_down(depth) : bottom_up(depth, 0);
  if (is_checked) check(tree, depth);
}

static long run(int deepest) {
  stretch(deepest + 2);
  node kept = top_down(deepest);
  const size_t length = (size_t)8 << deepest;
  double* numbers = new_numbers(length);
  for (size_t index = 0; index < length / 2; ++index) numbers[index] = 1.0 / (double)(index + 1);

  long made = nodes_in(deepest + 2) + nodes_in(deepest);
  for (int depth = 4; depth <= deepest; depth += 2) {
    const long trees = 2 * nodes_in(deepest + 2) / nodes_in(depth);
    for (int parents_first = 1; parents_first >= 0; --parents_first) {
      for (long tree = 0; tree < trees; ++tree) make_and_drop(depth, parents_first, tree == 0);
    }
    made += 2 * trees * nodes_in(depth);
  }

  check(kept, deepest);
  for (size_t index = 0; index < length / 2; ++index) {
    if (numbers[index] != 1.0 / (double)(index + 1)) quit(EXIT_FAILURE, "the array is damaged");
  }
  return made;
}

int main(int argc, char** argv) {
  long deepest = 16;
  char** flags = argv + 1;
  if (argc > 1 && strcmp(argv[1], "--depth") == 0) {
    char* end = NULL;
    deepest = argc > 2 ? strtol(argv[2], &end, 10) : 0;
    if (deepest < 4 || deepest > 26 || *end != '\0') quit(BAD_INPUT, "--depth takes a number from 4 to 26");
    flags += 2;
  }
  open_heap(flags);
  printf("%ld nodes made; the trees and the array are sound\n", run((int)deepest));
  close_heap();
  return 0;
}
