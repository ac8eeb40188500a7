#include <bit>

#include <fmt/format.h>

#include <gclab/core/archive/shared_archive.hpp>
#include <gclab/core/os/libc.hpp>
#include <gclab/core/os/page_sizes.hpp>
#include <gclab/core/runtime/heap.hpp>
#include <gclab/core/runtime/runtime.hpp>

namespace gclab {

detail::Runtime& detail::Internals::runtime(Heap& heap) { return *heap.runtime_; }

Heap::Heap(const Registry& registry, const HeapOptions& options)
    : runtime_{std::make_unique<detail::Runtime>(registry, options)} {}

Heap::~Heap() = default;

RecordType Heap::define_record(Tag tag, std::size_t references, Bytes data, Bytes data_alignment) const {
  if (tag > Header::kMaxTag)
    throw ConfigError{fmt::format("tag {} is above the limit of {}", tag, Header::kMaxTag)};
  if (!std::has_single_bit(data_alignment.count) || data_alignment > kWord) {
    throw ConfigError{
        fmt::format("a record's data can be aligned to 1, 2, 4 or 8 bytes, not {}", data_alignment.count)};
  }
  const Bytes data_offset = align_up(kWord + reference_size() * references, data_alignment);
  const Bytes payload = data_offset + data - kWord;
  const Bytes size = Header::size_for(payload, sizes().object_alignment);
  if (references > Header::kMaxRecordReferences || data > Header::kMaxRecordSize ||
      size > Header::kMaxRecordSize) {
    throw ConfigError{
        fmt::format("a record of {} references and {} bytes of data is past the limit of {} references "
                    "and {} bytes in all; use an array",
                    references, data.count, Header::kMaxRecordReferences, Header::kMaxRecordSize.count)};
  }
  return {Header::record(Kind::kRecord, tag, payload, references, size), data_offset};
}

void Heap::name_tag(Tag tag, std::string name) { runtime_->checks.name_tag(tag, std::move(name)); }

const FlagSet& Heap::flags() const { return runtime_->context.flags; }

const HeapSizes& Heap::sizes() const { return runtime_->context.sizes; }

MemoryReport Heap::obtained() const {
  const HeapContext& context = runtime_->context;
  const detail::Backing backing = detail::backing_of(context.memory.collected());
  MemoryReport obtained{backing.page_size, backing.in_large_pages, context.memory.format().mode()};
  obtained.native = {backing.anonymous_elsewhere, Bytes{detail::malloc_in_use()},
                     context.memory.side_table_bytes()};
  obtained.archive = context.wiring.archive->obtained();
  for (const auto& report : context.wiring.reporters) report(obtained);
  return obtained;
}

std::vector<std::string> Heap::warnings() const { return runtime_->context.warnings.all(); }

std::set<std::string> Heap::warning_codes() const { return runtime_->context.warnings.codes(); }

std::map<std::string, std::uint64_t> Heap::forced_paths() const { return runtime_->context.forced.counts(); }

std::vector<Metric> Heap::metrics() const { return runtime_->context.metrics.read(); }

Bytes Heap::reference_size() const { return runtime_->context.memory.format().slot_size(); }

double Heap::uptime_seconds() const { return runtime_->uptime_seconds(); }

bool Heap::is_simulated() const { return runtime_->context.clock.is_simulated(); }

void Heap::subscribe(EventSink& sink) { runtime_->events.subscribe(sink); }

void Heap::unsubscribe(EventSink& sink) { runtime_->events.unsubscribe(sink); }

}  // namespace gclab
