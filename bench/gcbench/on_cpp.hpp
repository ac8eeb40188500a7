// The objects of examples/c-api/gcbench.c through the C++ interface, to set the C one's speed against.
#pragma once

#include <optional>

#include <gclab/gclab.hpp>

using node = gclab::Ref;  // NOLINT(readability-identifier-naming): gcbench.c names it.

inline std::optional<gclab::Heap> heap;
inline gclab::Mutator* mutator = nullptr;
inline std::optional<gclab::Record<counts>> node_type;

inline void open_heap(char** flags) {
  gclab::HeapOptions options;
  while (*flags != nullptr) options.flags.emplace_back(*flags++);
  options.flags.emplace_back("-XX:+GCConservativeRoots");
  mutator = new gclab::Mutator{heap.emplace(gclab::builtin_collectors(), options)};
  node_type = heap->define_record<counts>(/*tag=*/1, /*references=*/2);
}

inline void close_heap() {
  delete mutator;
  heap.reset();
}

inline node new_node() { return mutator->allocate(*node_type); }
inline double* new_numbers(std::size_t length) {
  return gclab::Mutator::elements<double>(mutator->allocate_array<double>(length, /*tag=*/2)).data();
}

inline node child(node parent, std::size_t side) { return mutator->load(parent, side); }
inline void set_child(node parent, std::size_t side, node to) { mutator->store(parent, side, to); }
inline counts* counts_of(node of) { return &gclab::Mutator::data(of, *node_type); }
