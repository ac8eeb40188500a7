#include <cstdio>
#include <cstdlib>

#include <fmt/format.h>

#include <gclab/core/base/spans.hpp>
#include <gclab/core/debug/heap_checks.hpp>

namespace gclab::detail {

void HeapChecks::name_tag(Tag tag, std::string name) {
  const std::scoped_lock lock{naming_};
  tag_names_[tag] = std::move(name);
}

void HeapChecks::after_pause() {
  if (zaps()) poisoner_.impose(subject_.usage(), object_runs());
  ++pauses_;
}

void HeapChecks::before(CollectionEvent& collection) {
  if (zaps()) runs_before_ = object_runs();
  if (*flags_.verify_before_gc) hash_before_ = verify("before", collection).hash;
  if (subject_.heap.wiring.histogram_before) collection.histogram_before = histogram("before", collection);
}

void HeapChecks::after(CollectionEvent& collection) {
  if (zaps()) {
    const std::vector<Span> freed = without(runs_before_, object_runs());
    for (const Span part : freed) subject_.heap.forced.zap(part);
    poisoner_.add(freed);
  }
  if (*flags_.verify_after_gc) {
    if (const std::uint64_t hash = verify("after", collection).hash; hash != hash_before_.value_or(hash))
      fail("after", collection, "the reachable objects, their contents or their links have changed");
    if (const std::string fault = subject_.collector.find_fault(); !fault.empty())
      fail("after", collection, fault);
  }
  if (subject_.heap.wiring.histogram_after) collection.histogram_after = histogram("after", collection);
}

void HeapChecks::verify_marks(const CollectionEvent& collection, FunctionRef<bool(Ref)> is_marked) const {
  if (*flags_.verify_during_gc) verify("during", collection, is_marked);
}

std::vector<Span> HeapChecks::object_runs() const {
  const HeapUsage all = subject_.usage();
  std::vector<Span> runs = subject_.collector.regions_in_use();
  for (const SpaceUsage& space : all.spaces) {
    if (!all.regions || space.range.start < subject_.heap.memory.reserved().start)
      runs.push_back({space.range.start, space.top});
  }
  return runs;
}

std::optional<Histogram> HeapChecks::histogram(std::string_view when, const CollectionEvent& collection) {
  if (collection.kind != CollectionKind::kFull) return std::nullopt;
  const std::scoped_lock lock{naming_};
  return take_histogram(is_walkable_ ? object_runs() : verify(when, collection).objects, tag_names_);
}

Verified HeapChecks::verify(std::string_view when, const CollectionEvent& collection,
                            std::optional<FunctionRef<bool(Ref)>> is_marked) const {
  StoppedHeap heap{subject_.collector, subject_.heap.memory, subject_.usage()};
  if (is_walkable_) heap.runs = object_runs();
  subject_.list_roots(heap.roots, heap.queued);
  heap.is_marked = is_marked;
  heap.is_mid_cycle =
      subject_.heap.traits().moves == Moves::kConcurrently && collection.kind != CollectionKind::kFull;
  try {
    return verify_heap(heap);
  } catch (const HeapFault& fault) {
    fail(when, collection, fault.what());
  }
}

void HeapChecks::fail(std::string_view when, const CollectionEvent& collection, std::string_view why) const {
  const std::string message = fmt::format("heap verification failed {} a {} collection (pause {}): {}", when,
                                          name_of(collection.kind), pauses_, why);
  fmt::print(stderr, "gclab: {}\n", message);
  std::fflush(nullptr);
  subject_.events.emit(&EventSink::on_verification_failure, message);
  std::abort();
}

}  // namespace gclab::detail
