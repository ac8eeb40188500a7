// A heap's life cycle, and that of its mutators.
#include <gclab/core/detail/counters/counters.hpp>
#include <gclab/core/detail/log/logs.hpp>
#include <gclab/core/detail/runtime.hpp>
#include <gclab/core/detail/sharing/shared_archive.hpp>

namespace gclab::detail {
namespace {

LogStyle log_style_of(const HeapContext& heap) {
  LogStyle style = heap.registry.find<Collector>(heap.sizes.built_as).traits.log_style;
  if (heap.sizes.collector != heap.sizes.built_as) style.title.clear();
  return style;
}

}  // namespace

Runtime::Runtime(const Registry& registry, const HeapOptions& options)
    : context_{registry, options},
      flags_{context_.flags.get<RuntimeFlags>()},
      collector_{registry.find<Collector>(context_.sizes.built_as).make(context_)},
      barrier_{collector_->barrier()},
      policy_clock_{options.policy_clock},
      tlab_policy_{context_.flags.get<TlabFlags>(), usage().spaces.at(0).range.size(),
                   context_.sizes.object_alignment},
      soft_references_{*flags_.soft_ref_ms_per_mb, context_.sizes.heap.maximum} {
  PendingLogs logs{context_, options, born_};
  const auto sample = [this](FunctionRef<void(const std::optional<HeapUsage>&)> use) {
    const World::Lock lock{world_, nullptr};
    use(collector_->sample_usage());
  };
  counters_ = open_counters({context_, born_, usage(), sample, options.on_log_failure});
  logs_ = std::move(logs).begin(log_style_of(context_));
  for (const auto& log : logs_) events_.subscribe(*log);
  if (counters_) events_.subscribe(*counters_);
  if (ConcurrentWork* const work = collector_->concurrent_work()) start_background(*work);
}

void Runtime::start_background(ConcurrentWork& work) {
  try {
    background_ = std::jthread{[this, &work](std::stop_token ending) {
      pthread_setname_np(pthread_self(), "gclab-conc");
      Background background{*this, std::move(ending)};
      work.run(background);
    }};
  } catch (const std::system_error& error) {
    throw ConfigError{std::string{"Cannot create the concurrent GC thread: "} + error.what()};
  }
}

Runtime::~Runtime() {
  submitter_.reset();
  GCLAB_CHECK(world_.mutators().empty(), "a Heap is destroyed before its Mutators");
  background_ = {};
  events_.emit(&EventSink::on_shutdown, usage());
}

void Runtime::attach(MutatorState& mutator) {
  World::Lock lock{world_, nullptr};
  lock.attach(mutator);
  mutator.access->adopt(barrier_, context_.forced);
  mutator.gate_closed = gc_locker_.is_gate_closed();
  tlab_policy_.start(mutator, world_.mutators().size());
}

void Runtime::detach(MutatorState& mutator) {
  GCLAB_CHECK(mutator.locals.slots().empty(), "a Mutator is destroyed before its Locals");
  World::Lock lock{world_, &mutator.safepoint};
  retire_buffers(mutator);
  lock.detach(mutator);
}

void Runtime::retire_buffers(MutatorState& mutator) {
  mutator.tlab.retire();
  mutator.access->hand_in_log();
}

void Runtime::name_tag(Tag tag, std::string name) {
  const std::scoped_lock tables{tables_};
  tag_names_[tag] = std::move(name);
}

HeapUsage Runtime::usage() const {
  HeapUsage usage = collector_->usage();
  context_.wiring.archive->describe(usage);
  return usage;
}

std::vector<Span> Runtime::object_runs() const {
  const HeapUsage all = usage();
  std::vector<Span> runs = collector_->regions_in_use();
  for (const SpaceUsage& space : all.spaces) {
    if (!all.regions || space.role > SpaceRole::kOld) runs.push_back({space.range.start, space.top});
  }
  return runs;
}

std::optional<Histogram> Runtime::histogram(const CollectionEvent& collection,
                                            Flag<bool> LogFlags::*wanted) const {
  if (collection.kind != CollectionKind::kFull || !*(context_.flags.get<LogFlags>().*wanted))
    return std::nullopt;
  return take_histogram(object_runs(), tag_names_);
}

void Runtime::note_reclaimed(const HeapUsage& usage) {
  soft_references_.set_free(context_.sizes.heap.maximum - usage.young_used() - usage.old_used());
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

std::vector<Ref> Runtime::copy_roots() {
  const std::scoped_lock tables{tables_};
  std::vector<Ref> objects;
  roots().visit_all([&](Ref object) { objects.push_back(object); });
  return objects;
}

std::vector<Ref> copy_roots(Heap& heap) { return Internals::runtime(heap).copy_roots(); }

}  // namespace gclab::detail
