#include <nlohmann/json.hpp>

#include <gclab/bench/run/sizes_json.hpp>

namespace gclab::bench {

Json json_of(const HeapSizes& sizes) {
  Json fields{{"collector", sizes.collector}, {"young", sizes.young_name}, {"old", sizes.old_name}};
  const auto add_range = [&](const std::string& name, const SizeRange& range) {
    fields[name + "_min"] = range.minimum.count;
    fields[name + "_initial"] = range.initial.count;
    fields[name + "_max"] = range.maximum.count;
  };

  add_range("heap", sizes.heap);
  if (sizes.reserved != sizes.heap.maximum) fields["heap_reserved"] = sizes.reserved.count;
  if (sizes.region_size == 0_B) {
    add_range("young", sizes.young);
    fields["eden_initial"] = sizes.eden_initial.count;
    fields["eden_max"] = sizes.eden_max.count;
    fields["survivor_initial"] = sizes.survivor_initial.count;
    fields["survivor_max"] = sizes.survivor_max.count;
    add_range("old", sizes.old);
  } else {
    fields["region_size"] = sizes.region_size.count;
  }
  if (sizes.apart.maximum != 0_B) add_range("perm", sizes.apart);
  fields["alignment"] = sizes.alignment.count;
  fields["parallel_gc_threads"] = sizes.parallel_gc_threads;
  fields["conc_gc_threads"] = sizes.conc_gc_threads;
  fields["max_tenuring_threshold"] = sizes.max_tenuring_threshold;
  fields["compressed_refs"] = sizes.compressed_refs;
  fields["object_alignment"] = sizes.object_alignment.count;
  fields["warnings"] = sizes.warnings;
  return fields;
}

}  // namespace gclab::bench
