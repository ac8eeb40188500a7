// The checks around a collection: when the verifier runs, what a fault does, and what is zapped.
#include <cstdio>
#include <cstdlib>

#include <fmt/format.h>

#include <gclab/core/detail/runtime.hpp>
#include <gclab/core/detail/spans.hpp>
#include <gclab/core/detail/verifier.hpp>

namespace gclab::detail {

std::optional<std::uint64_t> Runtime::verify_before(const CollectionEvent& collection) {
  if (!*flags_.verify_before_gc) return std::nullopt;
  return verify("before", collection);
}

void Runtime::verify_after(const CollectionEvent& collection, std::optional<std::uint64_t> hash_before) {
  if (!*flags_.verify_after_gc) return;
  const std::uint64_t hash = verify("after", collection);
  if (hash_before && hash != *hash_before) {
    fail_verification("after", collection,
                      "the reachable objects, their contents or their links have changed");
  }
}

std::vector<Span> Runtime::runs_to_zap() const {
  return context_.forced.is_on(ForcedPath::kZap) ? object_runs() : std::vector<Span>{};
}

void Runtime::zap_freed(const std::vector<Span>& runs) {
  if (runs.empty()) return;
  const std::vector<Span> freed = without(runs, object_runs());
  for (const Span part : freed) context_.forced.zap(part);
  poisoner_.add(freed);
}

void Runtime::verify_marks(const CollectionEvent& collection, FunctionRef<bool(Ref)> is_marked) {
  if (*flags_.verify_during_gc) verify("during", collection, is_marked);
}

std::uint64_t Runtime::verify(std::string_view when, const CollectionEvent& collection,
                              std::optional<FunctionRef<bool(Ref)>> is_marked) {
  RootSet queued;
  weak_tables_.list(queued);
  const auto is_remembered = [this](Address slot, Ref target) {
    return collector_->accounts_for(slot, target);
  };
  try {
    return verify_heap({usage(), object_runs(), context_.memory.format(), collector_->barrier(),
                        embedder_roots(), queued, is_marked, is_remembered});
  } catch (const HeapFault& fault) {
    fail_verification(when, collection, fault.what());
  }
}

void Runtime::fail_verification(std::string_view when, const CollectionEvent& collection,
                                std::string_view why) {
  const std::string message = fmt::format("heap verification failed {} a {} collection (pause {}): {}", when,
                                          name_of(collection.kind), collections_, why);
  fmt::print(stderr, "gclab: {}\n", message);
  std::fflush(nullptr);
  events_.emit(&EventSink::on_verification_failure, message);
  std::abort();
}

}  // namespace gclab::detail
