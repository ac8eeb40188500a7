// <gclab/plugin.hpp>: all that a plug-in needs. docs/guide/collector.md is the tutorial, and each header
// below is the reference for its part.
//
//   class Mine final : public WholeHeapCollector { ... };
//   GCLAB_PLUGIN(registry) { registry.add<Mine>("mine", "What it does"); }
//
// Core owns TLABs, roots, safepoints, logs and results. A collector hands out memory, and reclaims it with
// the toolkit or by itself. The names that the manual shows stay; all else may change in any release.
#pragma once

// AdaptiveFlags, ConcurrentFlags and SizingFlags: HotSpot's, for a collector that honours them too.
#include <gclab/collectors/hotspot/sizing/adaptive_flags.hpp>
#include <gclab/collectors/hotspot/sizing/sizing_flags.hpp>
#include <gclab/collectors/toolkit/concurrent/concurrent_flags.hpp>
// HotSpot's kinds and causes, for a collector that wants to be logged as one of its own.
#include <gclab/collectors/hotspot/logs/vocabulary.hpp>
// sizing::Plan: for CollectorTraits::size.
#include <gclab/collectors/hotspot/sizing/plan.hpp>
// SerialPolicy and SerialMarkCompact: when Generations are collected, and a full collection of them.
#include <gclab/collectors/hotspot/generational/serial_mark_compact.hpp>
#include <gclab/collectors/hotspot/serial/serial_policy.hpp>
// CycleRequests: between a background thread and those who wake it.
#include <gclab/collectors/toolkit/concurrent/requests.hpp>
// prefetch(): to read or to write.
#include <gclab/core/base/cache_lines.hpp>
// DecayingAverage: HotSpot's predictor.
#include <gclab/core/base/decaying_average.hpp>
// Young and Old: one generation, to pair with a built-in one.
#include <gclab/collectors/hotspot/generational/parts.hpp>
// CardWalk: the objects on a card, while the mutators run.
#include <gclab/collectors/toolkit/tables/card_walk.hpp>
// Marking, ConcurrentTracer and Pacer: the marking kernel, while the mutators run.
#include <gclab/collectors/toolkit/concurrent/concurrent_tracer.hpp>
// SnapshotMarking, CycleStep and publish_copy(): marking, reference processing and copying that need no
// pause.
#include <gclab/collectors/toolkit/concurrent/copy_race.hpp>
#include <gclab/collectors/toolkit/concurrent/snapshot_marking.hpp>
// WorkPackets: work on many regions, which can stop for a pause.
#include <gclab/collectors/toolkit/concurrent/work_packets.hpp>
// evacuate(): the copying kernel, for a range or for regions.
#include <gclab/collectors/toolkit/evacuate/evacuate.hpp>
#include <gclab/collectors/toolkit/evacuate/evacuate_regions.hpp>
// trace() and TracePolicy: the tuned trace, with a policy of your own for each object.
#include <gclab/collectors/toolkit/trace/trace.hpp>
// LineCollector, LineHeap and Nursery: blocks, lines and large objects, as in Immix.
#include <gclab/collectors/hotspot/sizing/line_heap.hpp>
#include <gclab/collectors/toolkit/lines/line_collector.hpp>
#include <gclab/collectors/toolkit/lines/nursery.hpp>
// IndexSet and Packets: sets of regions, and work that one thread leaves for another.
#include <gclab/collectors/toolkit/tables/index_set.hpp>
#include <gclab/collectors/toolkit/tables/packets.hpp>
// RegionCursor: the room of one region after another, for many threads.
#include <gclab/collectors/toolkit/spaces/region_cursor.hpp>
// SideBits: a few bits for each grain of the heap.
#include <gclab/collectors/toolkit/tables/side_bits.hpp>
// mark() and LiveMap: the marking kernel.
#include <gclab/collectors/toolkit/mark/mark.hpp>
// MarkCompact: the sliding kernel.
#include <gclab/collectors/toolkit/compact/mark_compact.hpp>
// ReferenceProcessor and Tracer: weak references and finalization, for a trace of your own.
#include <gclab/collectors/toolkit/references/reference_processor.hpp>
// Collector, and the HeapContext, Pause and Background that it is given.
#include <gclab/core/plugin/collector.hpp>
// Mutex and note_shared_write(): sharing that simulated workers are charged for.
#include <gclab/core/os/mutex.hpp>
// Space: a range that threads fill by bumping a pointer.
#include <gclab/core/memory/space.hpp>
// WholeHeapCollector: a Collector with one kind of collection.
#include <gclab/core/plugin/whole_heap_collector.hpp>
// Workload: a program for `gclab run`.
#include <gclab/core/runtime/workload.hpp>
// Heaps, mutators and roots; GCLAB_PLUGIN and Registry.
#include <gclab/gclab.hpp>
// Eden, HomeNodes and Placement: memory by NUMA node.
#include <gclab/numa/eden.hpp>
#include <gclab/numa/home_nodes.hpp>
#include <gclab/numa/placement.hpp>
// Workers, with Executor, StealPolicy, TerminationPolicy and PinPolicy.
#include <gclab/workers/workers.hpp>
