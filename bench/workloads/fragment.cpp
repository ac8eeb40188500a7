// Blocks of mixed sizes with three lifetimes. The old generation fills during the run, and the size mix
// shifts from phase to phase, so the holes that one phase leaves fit the next one badly.
#include <array>

#include <gclab/bench/workloads/builtin_workloads.hpp>
#include <gclab/bench/workloads/twin_workload.hpp>

namespace gclab::bench {
namespace {

class Fragment final : public TwinWorkload {
 public:
  using TwinWorkload::TwinWorkload;

  void run(auto m) {
    const int phase_length = share(1'000'000);
    for (Pool* pool : {&brief_, &medium_, &lasting_}) pool->blocks.set(java::new_references(m, pool->length));
    for (int i = 0; i < lasting_.length; ++i) m.store(lasting_.blocks, i, new_block(m, 8));
    std::int64_t left = churn(phase_length * std::ssize(kGrains));
    for (std::size_t phase = 0; left > 0; ++phase, left -= phase_length) {
      const int grain = kGrains[phase % kGrains.size()];
      const auto steps = static_cast<int>(std::min<std::int64_t>(left, phase_length));
      for (int step = 0; step < steps; ++step) {
        const int kind = below(8);
        const Pool& pool = kind < 5 ? brief_ : kind < 7 ? medium_ : lasting_;
        const int slot = below(pool.length);
        if (&pool == &brief_) {
          if (const Ref replaced = m.load(pool.blocks, slot)) fold(stamp_of(replaced));
        }
        m.store(pool.blocks, slot, new_block(m, grain));
      }
    }
  }

  void drop(auto m, int /*round*/) { drop_fifth(m, lasting_.blocks.get()); }

  void fold_live(auto m) {
    for (const Pool* pool : {&brief_, &medium_, &lasting_}) {
      for_each(m, pool->blocks.get(), [&](Ref block) {
        if (!block) return;
        fold(stamp_of(block));
        fold_numbers(m.load(block, kData));
      });
    }
  }

 private:
  enum BlockSlot { kData, kBlockSlots };
  struct Pool {
    int length;
    Global blocks;
  };
  static constexpr std::array kGrains{5, 9, 6, 11, 4, 10, 7, 8};  // One per phase of a unit of work.

  std::uint64_t& stamp_of(Operand block) const { return Mutator::data(block, block_); }

  /// Each doubling of the size limit is half as likely as the one before, up to 1024 times.
  Ref new_block(auto m, int grain) {
    const std::uint64_t stamp = next();
    const int doublings = std::countr_zero(stamp | 1024);
    const int length = 2 + 2 * below(grain << doublings);
    const Local block{m, m.allocate(block_)};
    stamp_of(block) = stamp;
    const Ref data = java::new_array<int>(m, length);
    ints(data)[0] = static_cast<int>(stamp);
    ints(data)[length - 1] = static_cast<int>(stamp >> 32);
    m.store(block, kData, data);
    return block.get();
  }

  const Record<std::uint64_t> block_ = heap().define_record<std::uint64_t>(named(1, "block"), kBlockSlots);
  Pool brief_{share(2'000), Global{heap()}};
  Pool medium_{share(60'000), Global{heap()}};
  Pool lasting_{share(700'000), Global{heap()}};
};

}  // namespace

void add_fragment(Registry& registry) {
  registry.add<Twin<Fragment>>("fragment",
                               "Blocks of shifting sizes and three lifetimes fill the old generation",
                               {.heap_size = 448_MiB, .young_size = 64_MiB, .heeds_work = true});
}

}  // namespace gclab::bench
