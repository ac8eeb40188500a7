// Two very long singly linked lists per mutator: tracing is deep and cannot be shared.
#include <gclab/bench/workloads/builtin_workloads.hpp>
#include <gclab/bench/workloads/twin_workload.hpp>

namespace gclab::bench {
namespace {

class Lists final : public TwinWorkload {
 public:
  using TwinWorkload::TwinWorkload;

  void run(auto m) {
    const int working = share(800'000);
    build_archive(m, share(5'000'000));
    for (int i = 0; i < working; ++i) push(m, next());

    Local cursor{m, archive_.get()};
    const std::int64_t rounds = churn(kRounds);
    for (int round = 0; round < rounds; ++round) {
      const std::uint64_t salt = next();
      source_.set(target_);
      target_.set(Ref{});
      while (source_) {
        push(m, value(source_) * 3 + salt);
        source_.set(m.load(source_, kNext));
      }
      fold(value(target_));

      // Splice a few young cells into the archive. After one unit of work, each displaces another.
      for (int i = working / 1024; i >= 0; --i) {
        cursor.set(walk_archive(m, cursor.get(), below(128) + 1));
        const Ref cell = new_cell(m, value(cursor) ^ salt);
        m.store(cell, kNext, m.load(cursor, kNext));
        m.store(cursor, kNext, cell);
        if (round >= kRounds) unlink_next(m, m.load(cell, kNext) ? cell : archive_.get());
      }
    }
  }

  void drop(auto m, int /*round*/) {
    Local kept{m, archive_.get()};
    while (const Ref following = m.load(kept, kNext)) {
      if (below(5) == 0) {
        m.store(kept, kNext, m.load(following, kNext));
      } else {
        kept.set(following);
      }
      m.poll();
    }
  }

  void fold_live(auto m) {
    for (Ref cell = archive_.get(); cell; cell = m.load(cell, kNext)) fold(value(cell));
    for (Ref cell = target_.get(); cell; cell = m.load(cell, kNext)) fold(value(cell));
  }

 private:
  enum CellSlot { kNext, kCellSlots };
  static constexpr int kRounds = 80;

  std::uint64_t& value(Operand cell) const { return Mutator::data(cell, cell_); }

  Ref new_cell(auto m, std::uint64_t content) {
    const Ref cell = m.allocate(cell_);
    value(cell) = content;
    return cell;
  }

  void push(auto m, std::uint64_t content) {
    const Ref cell = new_cell(m, content);
    m.store(cell, kNext, target_);
    target_.set(cell);
  }

  static void unlink_next(auto m, Ref cell) { m.store(cell, kNext, m.load(m.load(cell, kNext), kNext)); }

  void build_archive(auto m, int length) {
    archive_.set(new_cell(m, next()));
    Local last{m, archive_.get()};
    for (int i = 1; i < length; ++i) {
      const Ref cell = new_cell(m, next());
      m.store(last, kNext, cell);
      last.set(cell);
    }
  }

  /// Starts again at the head when it reaches the end.
  Ref walk_archive(auto m, Ref cell, int steps) const {
    for (; steps > 0; --steps) {
      const Ref following = m.load(cell, kNext);
      cell = following ? following : archive_.get();
    }
    return cell;
  }

  const Record<std::uint64_t> cell_ = heap().define_record<std::uint64_t>(named(1, "cell"), kCellSlots);
  Global archive_{heap()};  ///< Long-lived; links run towards newer cells.
  Global source_{heap()};   ///< The working list, consumed from its head...
  Global target_{heap()};   ///< ...and rebuilt here in reverse; links run towards older cells.
};

}  // namespace

void add_list(Registry& registry) {
  registry.add<Twin<Lists>>("list", "Very long lists: tracing is deep and cannot be shared",
                            {.heap_size = 1024_MiB, .young_size = 128_MiB, .heeds_work = true});
}

}  // namespace gclab::bench
