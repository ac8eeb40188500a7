#include <algorithm>

#include <gclab/collectors/toolkit/kernel_flags.hpp>
#include <gclab/collectors/toolkit/references/reference_processor.hpp>
#include <gclab/core/mutator/weak_tables.hpp>
#include <gclab/core/object/reference_object.hpp>
#include <gclab/core/plugin/collector.hpp>

namespace gclab {
namespace {

using detail::kNoQueue;
using detail::kReferentSlot;
using detail::kValueSlot;
using detail::reference_data;

constexpr std::size_t kItemsPerTask = 256;

}  // namespace

ReferenceProcessor::ReferenceProcessor(Pause& pause, Workers& workers, Staff staff,
                                       std::vector<Span> condemned)
    : pause_{pause},
      workers_{workers},
      staff_{*pause.heap().flags.get<KernelFlags>().parallel_ref_proc ? staff : Staff::kOne},
      parts_{std::move(condemned)},
      condemned_{parts_.empty() ? Span{} : Span{parts_.front().start, parts_.back().end}},
      format_{pause.heap().memory.format()},
      lists_(workers.size()) {}

bool ReferenceProcessor::discover(Worker& worker, Ref reference) {
  if (!condemned_.contains(format_.read(reference, kReferentSlot).address())) return false;
  const Kind kind = header_of(reference).kind();
  if (kind == Kind::kSoft &&
      pause_.keeps_soft_reference(reference_data(reference, format_.slot_size()).last_use_ms)) {
    return false;
  }
  Lists& lists = lists_[worker.index()];
  if (kind == Kind::kEphemeron) {
    lists.ephemerons.push_back(reference);
  } else {
    (kind == Kind::kPhantom ? lists.phantoms : lists.soft_and_weak).push_back(reference);
  }
  return true;
}

void ReferenceProcessor::process(Tracer& tracer) {
  trace_ephemerons(tracer);
  clear_dead(tracer, gather(&Lists::soft_and_weak));

  revive_finalizable(tracer);
  trace_ephemerons(tracer);
  clear_dead(tracer, gather(&Lists::soft_and_weak));

  stop_watching(tracer);
  clear_dead(tracer, ephemerons_);
  clear_dead(tracer, gather(&Lists::phantoms));
  for (const Ref reference : gather(&Lists::cleared)) {
    pause_.weak_tables().enqueue(reference_data(reference, format_.slot_size()).queue, reference);
  }
}

std::vector<Ref> ReferenceProcessor::gather(std::vector<Ref> Lists::*list) {
  std::vector<Ref> all;
  for (Lists& lists : lists_) {
    all.insert(all.end(), (lists.*list).begin(), (lists.*list).end());
    (lists.*list).clear();
  }
  return all;
}

// Ephemerons nested in each other's values come a few to a round, and waking the workers would cost more.
Staff ReferenceProcessor::staff_for(std::size_t items) const {
  return items > kItemsPerTask ? staff_ : Staff::kOne;
}

void ReferenceProcessor::trace_from(Tracer& tracer, std::size_t items,
                                    FunctionRef<void(Worker&, std::size_t)> start) {
  const auto drain = [&](Worker& worker) {
    std::vector<Ref>& keys = lists_[worker.index()].reached_keys;
    for (tracer.drain(worker); !keys.empty(); tracer.drain(worker)) {
      const auto [first, last] = ephemerons_by_dead_key_.equal_range(keys.back().address().bits);
      keys.pop_back();
      std::for_each(first, last, [&](const auto& entry) { keep_value(tracer, worker, entry.second); });
    }
  };
  const Batches batches{items, kItemsPerTask, start};
  const auto start_task = [&](Worker& worker, std::size_t task) {
    batches(worker, task);
    drain(worker);
  };
  workers_.trace({"revive", staff_for(items)}, batches.count(), start_task, drain);
}

void ReferenceProcessor::keep_value(Tracer& tracer, Worker& worker, Ref ephemeron) {
  const Ref value = format_.read(ephemeron, kValueSlot);
  if (!condemned_.contains(value.address())) return;
  const Ref kept = tracer.keep_alive(worker, value);
  tracer.note_slot(worker, format_.write(ephemeron, kValueSlot, kept), kept);
}

void ReferenceProcessor::trace_ephemerons(Tracer& tracer) {
  for (auto found = gather(&Lists::ephemerons); !found.empty(); found = gather(&Lists::ephemerons)) {
    std::vector<Ref> with_live_keys;
    for (const Ref ephemeron : found) {
      const Ref key = format_.read(ephemeron, kReferentSlot);
      if (tracer.survivor(key)) {
        with_live_keys.push_back(ephemeron);
      } else {
        set_header(key, header_of(key).with_watched(true));
        ephemerons_by_dead_key_.emplace(key.address().bits, ephemeron);
      }
    }
    ephemerons_.insert(ephemerons_.end(), found.begin(), found.end());
    trace_from(tracer, with_live_keys.size(),
               [&](Worker& worker, std::size_t item) { keep_value(tracer, worker, with_live_keys[item]); });
  }
}

void ReferenceProcessor::revive_finalizable(Tracer& tracer) {
  detail::WeakTables& tables = pause_.weak_tables();
  auto dead = tables.take_dead_finalizable(parts_, [&](Ref object) { return tracer.survivor(object); });
  trace_from(tracer, dead.size(), [&](Worker& worker, std::size_t item) {
    dead[item].object = tracer.keep_alive(worker, dead[item].object);
  });
  for (const auto& [object, queue] : dead) tables.enqueue(queue, object);
}

void ReferenceProcessor::stop_watching(const Tracer& tracer) {
  for (const auto& entry : ephemerons_by_dead_key_) {
    const Ref key = Ref::at({entry.first});
    const Ref survived = tracer.survivor(key);
    const Ref object = survived ? survived : key;
    set_header(object, header_of(object).with_watched(false));
  }
}

void ReferenceProcessor::clear_dead(Tracer& tracer, const std::vector<Ref>& references) {
  const auto update = [&](Worker& worker, std::size_t item) {
    const Ref reference = references[item];
    const Ref referent = tracer.survivor(format_.read(reference, kReferentSlot));
    const Address slot = format_.write(reference, kReferentSlot, referent);
    if (referent) return tracer.note_slot(worker, slot, referent);
    format_.write(reference, kValueSlot, {});
    if (reference_data(reference, format_.slot_size()).queue != kNoQueue)
      lists_[worker.index()].cleared.push_back(reference);
  };
  const Batches batches{references.size(), kItemsPerTask, update};
  workers_.for_each({"clear references", staff_for(references.size())}, batches.count(), batches);
}

}  // namespace gclab
