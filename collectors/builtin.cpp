// The one list of built-in collectors.
#include <gclab/collectors/builtin.hpp>
#include <gclab/collectors/cms/cms_collector.hpp>
#include <gclab/collectors/generational/serial_mark_compact.hpp>
#include <gclab/collectors/kernels/kernel_flags.hpp>
#include <gclab/collectors/parallel/parallel_compact.hpp>
#include <gclab/collectors/parallel/parallel_policy.hpp>
#include <gclab/collectors/parallel/ps_scavenge.hpp>
#include <gclab/collectors/parnew/par_new.hpp>
#include <gclab/collectors/serial/def_new.hpp>
#include <gclab/collectors/serial/serial_policy.hpp>
#include <gclab/collectors/sizing/sizing.hpp>
#include <gclab/numa/placement.hpp>

namespace gclab {
namespace {

template <class YoungPart, class OldPart, class Policy>
std::unique_ptr<Collector> make(HeapContext& heap) {
  return std::make_unique<GenerationalCollector<YoungPart, OldPart, Policy>>(heap);
}

LogStyle serial_log() { return {.title = "Serial", .sizes_after_failure = false}; }

LogStyle parnew_log() {
  return {.title = "ParNew",
          .young = {"ParNew", "par new generation"},
          .promotion_failed = " (promotion failed)"};
}

template <class YoungPart>
std::unique_ptr<Collector> make_cms(HeapContext& heap) {
  return cms::make_collector<YoungPart>(heap);
}

LogStyle over_cms(LogStyle style) {
  style.title = "Concurrent Mark Sweep";
  style.old = {"CMS", "concurrent mark-sweep generation"};
  return style;
}

LogStyle parallel_log(const std::string& old_name) {
  return {.title = "Parallel",
          .layout = LogLayout::kFlat,
          .young = {"PSYoungGen", "PSYoungGen"},
          .old = {old_name, old_name},
          .promotion_failed = "--"};
}

}  // namespace

Registry builtin_collectors() {
  Registry registry{[](FlagSet& flags) { return size_heap(flags, this_machine()); }};
  registry.add_flags(add_sizing_flags);
  registry.add_flags<GenerationFlags>();
  registry.add_flags<KernelFlags>();
  registry.add_flags<cms::CmsFlags>();
  registry.add_flags<cms::InertCmsFlags>();
  add_placement(registry);
  add_workers(registry);

  registry.add({"serial", "DefNew", "Tenured", "One thread copies the young generation and compacts the heap",
                make<DefNew, SerialMarkCompact, SerialPolicy>, serial_log()});
  registry.add({"parnew", "ParNew", "Tenured", "Serial's decisions, with all workers copying",
                make<ParNew, SerialMarkCompact, SerialPolicy>, parnew_log()});
  registry.add({"parallel", "PSScavenge", "ParallelCompact", "All workers copy and compact",
                make<PSScavenge, ParallelCompact, ParallelPolicy>, parallel_log("ParOldGen")});
  registry.add({"parallel-serial-old", "PSScavenge", "PSMarkSweep", "All workers copy; one thread compacts",
                make<PSScavenge, SerialMarkCompact, ParallelPolicy>, parallel_log("PSOldGen")});
  registry.add({"cms", "ParNew", "CMS", "All workers copy; the old generation is swept beside the mutators",
                make_cms<ParNew>, over_cms(parnew_log())});
  registry.add({"DefNew+CMS", "DefNew", "CMS", "CMS, with one thread copying", make_cms<DefNew>,
                over_cms(serial_log())});
  return registry;
}

}  // namespace gclab
