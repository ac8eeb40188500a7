#include <algorithm>
#include <initializer_list>

#include <fmt/format.h>

#include <gclab/bench/hprof/heap_defaults.hpp>
#include <gclab/bench/hprof/rebuilt_graph.hpp>

namespace gclab::bench::hprof {
namespace {

constexpr Bytes kGrain = 2_MiB;

/// What the user's flags decide, and what they come to by HotSpot's rules alone.
struct Request {
  Request(const Registry& registry, const HeapOptions& options) {
    FlagSet flags = registry.flags(options.dialect, options.flags);
    const auto any_given = [&](std::initializer_list<std::string_view> names) {
      return std::ranges::any_of(names, [&](std::string_view name) { return flags.find(name)->given(); });
    };
    const auto number = [&](std::string_view name) {
      return any_given({name}) ? parse_flag_number(flags.find(name)->value_text()).value_or(0) : 0;
    };
    sets_maximum = any_given({"MaxHeapSize", "MaxRAM", "MaxRAMFraction", "MaxRAMPercentage", "MinRAMFraction",
                              "MinRAMPercentage"});
    sets_initial = any_given({"InitialHeapSize", "InitialRAMFraction", "InitialRAMPercentage"});
    sets_survivors = any_given({"SurvivorRatio", "InitialSurvivorRatio", "MinSurvivorRatio"});
    sets_permanent = any_given({"PermSize", "MaxPermSize"});
    young = {std::max(number("NewSize"), number("MaxNewSize"))};
    old = {number("OldSize")};
    exact_maximum = {number("MaxHeapSize")};
    new_ratio = number("NewRatio");
    sizes = registry.size(flags);
  }

  bool sets_maximum;
  bool sets_initial;
  bool sets_survivors;
  bool sets_permanent;
  Bytes young;  ///< This and the next three are 0 unless given.
  Bytes old;
  Bytes exact_maximum;  ///< Before it is aligned. HotSpot holds -Xms against this.
  std::uint64_t new_ratio;
  HeapSizes sizes;
};

/// The sizes that suit one graph.
class Fit {
 public:
  /// Copy buffers waste some of a space, and each worker leaves one partly empty.
  Fit(Bytes graph, unsigned workers)
      : space_{align_up(graph + graph / 4 + 1_MiB + 64_KiB * workers, kGrain)} {}

  /// Eden and two survivors.
  Bytes young() const { return space_ * 3; }
  /// Once promoted, the graph must leave room for the promotion that Parallel then predicts, at most 1.25
  /// times as much, or an Ergonomics collection follows.
  Bytes old() const { return space_ * 2; }
  Bytes heap() const { return young() + old(); }
  /// A smaller heap gives up on large survivors, so that eden and old still hold the graph if they can.
  Bytes young_within(Bytes heap_size) const { return heap_size >= heap() ? young() : heap_size / 2; }

 private:
  Bytes space_;
};

Fit fit_for(const Request& request, const ObjectIndex& index) {
  const unsigned workers = request.sizes.parallel_gc_threads;
  const Bytes alignment = request.sizes.object_alignment;
  const Fit narrow{size_in_heap(index, 4_B, alignment), workers};
  const bool compressed = request.sizes.compressed_refs && narrow.heap() <= 4_GiB * alignment.count - 1_GiB;
  return compressed ? narrow : Fit{size_in_heap(index, 8_B, alignment), workers};
}

/// At either reference width.
Bytes size_of_classes(const Request& request, const ObjectIndex& index) {
  Bytes size;
  for (const Shape& shape : index.shapes()) {
    if (shape.form.kind == ObjectKind::kClass)
      size += shape.size(kWord, request.sizes.object_alignment) * shape.objects;
  }
  return align_up(size, kGrain);
}

Bytes wanted_heap(const Request& request, const Fit& fit) {
  const Bytes young = request.young > 0_B ? request.young : fit.young();
  const Bytes old = request.old > 0_B ? request.old : fit.old();
  const bool by_ratio = request.new_ratio > 0 && request.young == 0_B;
  const Bytes affordable =
      std::max(request.sizes.machine_memory / 4 * 3, request.young + request.old + fit.old() / 2);
  return align_up(std::min(by_ratio ? young * (request.new_ratio + 1) : young + old, affordable), kGrain);
}

}  // namespace

std::vector<std::string> default_flags(const Registry& registry, const HeapOptions& given,
                                       const ObjectIndex& index) {
  const Request request{registry, given};
  const Fit fit = fit_for(request, index);
  const SizeRange& asked = request.sizes.heap;
  const Bytes wanted = wanted_heap(request, fit);
  const Bytes maximum =
      request.sets_maximum ? asked.maximum : std::max(wanted, request.sets_initial ? asked.initial : 0_B);
  const Bytes initial = request.sets_initial ? asked.initial : std::min(wanted, maximum);

  // With allocation buffers, a large array would land ahead of the small objects that follow it.
  std::vector<std::string> flags{"-XX:-ScavengeBeforeFullGC", "-XX:-UseTLAB"};
  const auto set = [&](std::string_view flag, Bytes size) {
    flags.push_back(fmt::format("{}{}k", flag, size / 1_KiB));
  };
  if (!request.sets_maximum) set("-Xmx", maximum);
  if (!request.sets_initial)
    set("-Xms", request.exact_maximum > 0_B ? std::min(initial, request.exact_maximum) : initial);

  if (const Bytes classes = size_of_classes(request, index); request.sizes.apart.initial != 0_B &&
                                                             !request.sets_permanent &&
                                                             classes > request.sizes.apart.initial) {
    set("-XX:PermSize=", classes);
  }

  Bytes young = request.young;
  if (young == 0_B && request.new_ratio > 0) {
    young = initial / (request.new_ratio + 1);
  } else if (young == 0_B && request.old > 0_B) {
    young = initial - std::min(initial, request.old);
    if (young >= kGrain) set("-Xmn", young);
  } else if (young == 0_B) {
    young = fit.young_within(initial);
    set("-XX:NewSize=", young);
    set("-XX:MaxNewSize=", fit.young_within(maximum));
  }
  if (!request.sets_survivors && young >= fit.young()) flags.emplace_back("-XX:SurvivorRatio=1");

  // The user is not to hear of flags that are ours.
  FlagSet all = registry.flags(given.dialect, flags);
  all.parse(given.flags);
  for (const std::string& idle : registry.size(all).unheeded) std::erase(flags, idle);
  return flags;
}

}  // namespace gclab::bench::hprof
