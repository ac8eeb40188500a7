// A heap's life cycle, and that of its mutators.
#include <gclab/core/detail/log/logs.hpp>
#include <gclab/core/detail/runtime.hpp>

namespace gclab::detail {
namespace {

HeapContext make_context(const Registry& registry, const HeapOptions& options) {
  FlagSet flags = registry.flags(options.dialect);
  flags.parse(options.flags);
  HeapSizes sizes = registry.size(flags);
  registry.find(sizes.collector);  // Refuse an unknown one before reserving memory.
  if (sizes.object_alignment != kWord) throw ConfigError{"a heap can only have -XX:ObjectAlignmentInBytes=8"};
  HeapMemory memory{sizes, flags};
  return {std::move(flags), std::move(sizes), std::move(memory), options.pin_workers};
}

}  // namespace

Runtime::Runtime(const Registry& registry, const HeapOptions& options)
    : context_{make_context(registry, options)},
      flags_{context_.flags.get<RuntimeFlags>()},
      collector_{registry.find(context_.sizes.collector).make(context_)},
      barrier_{collector_->barrier()},
      logs_{open_logs(context_, options, registry.find(context_.sizes.collector).log_style, born_)},
      tlab_policy_{context_.flags.get<TlabFlags>(), usage().spaces.at(0).range.size()},
      soft_references_{*flags_.soft_ref_ms_per_mb, context_.sizes.heap.maximum} {
  for (const auto& log : logs_) events_.subscribe(*log);
}

Runtime::~Runtime() {
  submitter_.reset();
  GCLAB_CHECK(world_.mutators().empty(), "a Heap is destroyed before its Mutators");
  events_.emit(&EventSink::on_shutdown, usage());
}

void Runtime::attach(MutatorState& mutator) {
  World::Lock lock{world_, nullptr};
  lock.attach(mutator);
  mutator.collection_deferred = collection_deferred_;
  tlab_policy_.start(mutator, world_.mutators().size());
}

void Runtime::detach(MutatorState& mutator) {
  GCLAB_CHECK(mutator.locals.slots().empty(), "a Mutator is destroyed before its Locals");
  World::Lock lock{world_, &mutator};
  mutator.tlab.retire();
  lock.detach(mutator);
}

RootSet Runtime::embedder_roots() const {
  RootSet roots;
  for (const MutatorState* mutator : world_.mutators()) roots.add(mutator->locals.slots());
  root_registry_.list(roots);
  return roots;
}

RootSet Runtime::roots() {
  RootSet roots = embedder_roots();
  weak_tables_.list(roots);
  return roots;
}

}  // namespace gclab::detail
