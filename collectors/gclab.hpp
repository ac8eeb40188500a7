// <gclab/gclab.hpp>: all that a runtime needs to embed a heap. docs/guide/embed.md is the tutorial, and each
// header below is the reference for its part.
//
//   Heap heap{builtin_collectors(), "-XX:+UseParallelGC -Xmx1g"};
//   Mutator mutator{heap};  // On each thread that touches objects.
//   const Local pair{mutator, mutator.allocate(heap.define_record(/*tag=*/1, /*references=*/2))};
//
// By default roots are precise: any allocation or poll may move objects, and only a Local, a Global or a
// RootSource follows them. The names that the manual shows stay; all else may change in any release.
#pragma once

// builtin_collectors(): the Registry that a Heap chooses from.
#include <gclab/collectors/builtin.hpp>
// Heap: flags, record types, and an EventSink for statistics.
#include <gclab/core/runtime/heap.hpp>
// Mutator: allocation, loads, stores and polls. BlockingRegion and CriticalSection.
#include <gclab/core/mutator/mutator.hpp>
// specialize(): the same, compiled for the heap's slots and barriers.
#include <gclab/core/mutator/mutator_view.hpp>
// load_plugin(): more collectors, from a shared library.
#include <gclab/core/plugin/plugin_library.hpp>
// Soft, weak and phantom references, ephemerons, finalization and ReferenceQueue.
#include <gclab/core/mutator/references.hpp>
// Local, Global, RootSource, Pin and ConservativeRange.
#include <gclab/core/mutator/roots.hpp>
// find_shared() and write_archive(): objects that runs share.
#include <gclab/core/archive/shared_spaces.hpp>
// VmOperation: the runtime's own work with the world stopped.
#include <gclab/core/mutator/vm_operation.hpp>
