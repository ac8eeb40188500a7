// Huge reference arrays, old and young, written both sparsely and in dense runs.
#include <gclab/bench/workloads/builtin_workloads.hpp>
#include <gclab/bench/workloads/twin_workload.hpp>

namespace gclab::bench {
namespace {

class RefArrays final : public TwinWorkload {
 public:
  using TwinWorkload::TwinWorkload;

  void run(auto m) {
    tables_.set(java::new_references(m, kTables));
    for (int t = 0; t < kTables; ++t) m.store(tables_, t, new_boxes(m, length_));
    const std::int64_t rounds = churn(kRounds);
    for (int round = 0; round < rounds; ++round) {
      batch_.set(new_boxes(m, batch_length_));
      write_densely(m);
      write_sparsely(m);
      if (round % 16 == 15) rotate_table(m);
    }
  }

  void drop(auto m, int /*round*/) {
    for (std::size_t i = 0; i < java::length(m, tables_); ++i) drop_fifth(m, m.load(tables_, i));
  }

  void fold_live(auto m) {
    for_each(m, tables_.get(), [&](Ref table) { fold_boxes(m, table); });
    fold_boxes(m, batch_.get());
  }

 private:
  struct Box {
    int index;
    std::uint64_t value;
  };
  static constexpr int kTables = 4;
  static constexpr int kRounds = 160;
  static constexpr int kSlotsPerPoll = 1024;

  Box& fields(Ref box) const { return Mutator::data(box, box_); }

  Ref new_boxes(auto m, int length) {
    const std::uint64_t first = next();
    const Local boxes{m, java::new_references(m, length)};
    for (int i = 0; i < length; ++i) {
      const Ref box = m.allocate(box_);
      fields(box) = {.index = i, .value = first + i};
      m.store(boxes, i, box);
    }
    return boxes.get();
  }

  /// Polls, so both arrays must be in roots.
  static void copy(auto m, Operand source, int from, Operand target, int to, int count) {
    for (int start = 0; start < count; start += kSlotsPerPoll) {
      const Ref source_array = source.get();
      const Ref target_array = target.get();
      const int end = std::min(count, start + kSlotsPerPoll);
      for (int i = start; i < end; ++i) m.store(target_array, to + i, m.load(source_array, from + i));
      m.poll();
    }
  }

  /// One dense run of dirty cards.
  void write_densely(auto m) {
    const int run_length = batch_length_ / 16;
    const Local table{m, m.load(tables_, below(kTables))};
    copy(m, batch_, 0, table, below(length_ - run_length), run_length);
  }

  /// Isolated dirty cards in long clean stretches.
  void write_sparsely(auto m) {
    for (int i = batch_length_ / 2048; i >= 0; --i) {
      const Ref table = m.load(tables_, below(kTables));
      const int slot = below(length_);
      fold(fields(m.load(table, slot)).value);
      m.store(table, slot, m.load(batch_, below(batch_length_)));
    }
  }

  /// A whole table is young again.
  void rotate_table(auto m) {
    const int t = below(kTables);
    const int shift = below(length_);
    const Local rotated{m, java::new_references(m, length_)};
    const Local table{m, m.load(tables_, t)};
    copy(m, table, shift, rotated, 0, length_ - shift);
    copy(m, table, 0, rotated, length_ - shift, shift);
    m.store(tables_, t, rotated);
  }

  void fold_boxes(auto m, Ref boxes) {
    for_each(m, boxes, [&](Ref box) { fold(box ? fields(box).value + fields(box).index : 0); });
  }

  const Record<Box> box_ = heap().define_record<Box>(named(1, "box"), 0);
  const int length_ = share(1'500'000);
  const int batch_length_ = share(400'000);
  Global tables_{heap()};
  Global batch_{heap()};
};

}  // namespace

void add_arrays(Registry& registry) {
  registry.add<Twin<RefArrays>>("arrays", "Huge reference arrays, written sparsely and in dense runs",
                                {.heap_size = 1024_MiB, .young_size = 128_MiB, .heeds_work = true});
}

}  // namespace gclab::bench
