#include <system_error>

#include <gclab/core/archive/shared_archive.hpp>
#include <gclab/core/runtime/runtime.hpp>

namespace gclab::detail {

Runtime::Runtime(const Registry& registry, const HeapOptions& options)
    : context{registry, options},
      collector{registry.find<Collector>(context.sizes.built_as).make(context)},
      policy_clock{options.policy_clock},
      checks{{context, *collector, events, [this] { return usage(); },
              [this](RootSet& embedders, RootSet& queued) { list_roots(embedders, queued); }}} {
  context.clock.start();
  if (!policy_clock && context.clock.counts_work()) {
    policy_clock = [this, readings = 0.0]() mutable {
      constexpr double kAllocatedPerSecond = 2e9;
      return context.clock.advanced() + real(mutators.allocated()) / kAllocatedPerSecond + ++readings * 1e-6;
    };
  }
  const auto sample = [this](FunctionRef<void(const std::optional<HeapUsage>&)> use) {
    const World::Lock lock{world, nullptr};
    use(collector->sample_usage());
  };
  observers = registry.rules_.observe({context, options, usage(), sample});
  for (const auto& observer : observers) events.subscribe(*observer);

  ConcurrentWork* const work = collector->concurrent_work();
  if (work == nullptr) return;
  try {
    background = std::jthread{[this, work](std::stop_token ending) {
      pthread_setname_np(pthread_self(), "gclab-conc");
      Background thread{*this, std::move(ending)};
      work->run(thread);
    }};
  } catch (const std::system_error& error) {
    throw ConfigError{std::string{"Cannot create the concurrent GC thread: "} + error.what()};
  }
}

Runtime::~Runtime() {
  submitter.reset();
  GCLAB_CHECK(world.mutators().empty(), "a Heap is destroyed before its Mutators");
  background = {};
  if (root_barrier.is_up()) root_barrier.lower();
  events.emit(&EventSink::on_shutdown, usage());
}

HeapUsage Runtime::usage() const {
  HeapUsage usage = collector->usage();
  context.wiring.archive->describe(usage);
  return usage;
}

RootSet Runtime::no_roots() const { return RootSet{context.memory.format()}; }

void Runtime::list_roots(RootSet& embedders, RootSet& queued) {
  while (pass_shared_roots()) continue;
  embedders = no_roots();
  for (const MutatorState* mutator : world.mutators())
    mutator->list_roots([&](std::span<Ref> array) { embedders.add(array); });
  root_registry.list(embedders);
  embedders.add(conservative_roots.objects());
  weak_tables.list(queued);
}

void Runtime::defer_shared_roots() {
  while (pass_shared_roots()) continue;
  std::unique_ptr<MutatorPart> part = collector->attach();
  // Before the barrier is up, or a source that read a Global would wait for the lock.
  RootSet at_once = no_roots();
  root_registry.list_sources([&](std::span<Ref> array) { at_once.add(array); });
  at_once.add(conservative_roots.objects());
  take_roots(*part, at_once);
  root_barrier.raise(std::move(part));
  root_registry.defer_globals();
  weak_tables.defer_queued();
}

bool Runtime::pass_shared_roots() {
  constexpr std::size_t kAtOnce = 128;
  if (!root_barrier.is_up()) return false;
  if (root_registry.pass_globals(kAtOnce) || weak_tables.pass_queued(kAtOnce)) return true;
  root_barrier.lower();
  return false;
}

void Runtime::note_reclaimed(const HeapUsage& usage) {
  soft_references.set_free(context.sizes.heap.maximum - usage.young_used() - usage.old_used());
}

std::vector<Ref> copy_roots(Heap& heap) {
  Runtime& runtime = Internals::runtime(heap);
  const std::scoped_lock lock{runtime.tables};
  RootSet roots;
  runtime.list_roots(roots, roots);
  std::vector<Ref> objects;
  roots.visit_all([&](Ref object) { objects.push_back(object); });
  return objects;
}

}  // namespace gclab::detail
