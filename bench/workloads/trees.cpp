// A long-lived binary tree beside short-lived ones of four sizes, built top-down and bottom-up.
#include <gclab/bench/workloads/builtin_workloads.hpp>
#include <gclab/bench/workloads/twin_workload.hpp>

namespace gclab::bench {
namespace {

class Trees final : public TwinWorkload {
 public:
  using TwinWorkload::TwinWorkload;

  void run(auto m) {
    long_lived_nodes_ = share(6'000'000);
    const int largest = share(500'000);
    latest_.set(java::new_references(m, kSizes));
    long_lived_.set(top_down(m, long_lived_nodes_));
    const std::int64_t rounds = churn(kRounds);
    for (int round = 0; round < rounds; ++round) {
      for (int size = 0; size < kSizes; ++size) {
        const int nodes = std::max(7, largest >> (4 * size));
        for (int i = 0; i < largest / nodes; ++i) {
          counter_ = next_int();
          const Ref tree = (round + i) % 2 == 0 ? top_down(m, nodes) : bottom_up(m, nodes);
          m.store(latest_, size, tree);
          fold_path(m, tree);
        }
      }
    }
  }

  void drop(auto m, int /*round*/) { long_lived_.set(prune(m, long_lived_.get(), long_lived_nodes_)); }

  void fold_live(auto m) {
    fold_tree(m, long_lived_.get());
    for_each(m, latest_.get(), [&](Ref tree) { fold_tree(m, tree); });
  }

 private:
  enum NodeSlot { kLeft, kRight, kNodeSlots };
  static constexpr int kRounds = 64;
  static constexpr int kSizes = 4;

  int& value(Ref node) const { return Mutator::data(node, node_); }

  Ref new_node(auto m) {
    const Ref node = m.allocate(node_);
    value(node) = static_cast<int>(counter_++);
    return node;
  }

  // Leaves are split off so that they cost neither a call nor a Local.
  Ref leaf_or_null(auto m, int nodes) { return nodes == 0 ? Ref{} : new_node(m); }
  [[gnu::always_inline]] Ref top_down(auto m, int nodes) {
    return nodes < 2 ? leaf_or_null(m, nodes) : parent_first(m, nodes);
  }
  [[gnu::always_inline]] Ref bottom_up(auto m, int nodes) {
    return nodes < 2 ? leaf_or_null(m, nodes) : parent_last(m, nodes);
  }

  Ref parent_first(auto m, int nodes) {
    const Local node{m, new_node(m)};
    m.store(node, kLeft, top_down(m, nodes / 2));
    m.store(node, kRight, top_down(m, (nodes - 1) / 2));
    return node.get();
  }

  Ref parent_last(auto m, int nodes) {
    const Local left{m, bottom_up(m, nodes / 2)};
    const Local right{m, bottom_up(m, (nodes - 1) / 2)};
    const Ref node = new_node(m);
    m.store(node, kLeft, left);
    m.store(node, kRight, right);
    return node;
  }

  void fold_path(auto m, Ref node) {
    for (std::uint64_t turns = next(); node; turns >>= 1) {
      fold(value(node));
      node = m.load(node, (turns & 1) == 0 ? kLeft : kRight);
    }
  }

  /// Cuts a fifth of the subtrees that were built with at most 32 nodes.
  Ref prune(auto m, Ref node, int nodes) {
    if (!node) return {};
    if (nodes <= 32) return below(5) == 0 ? Ref{} : node;
    const Local parent{m, node};
    m.poll();
    m.store(parent, kLeft, prune(m, m.load(parent, kLeft), nodes / 2));
    m.store(parent, kRight, prune(m, m.load(parent, kRight), (nodes - 1) / 2));
    return parent.get();
  }

  void fold_tree(auto m, Ref node) {
    if (!node) return;
    fold_tree(m, m.load(node, kLeft));
    fold(value(node));
    fold_tree(m, m.load(node, kRight));
  }

  const Record<int> node_ = heap().define_record<int>(named(1, "node"), kNodeSlots);
  Global long_lived_{heap()};
  Global latest_{heap()};  ///< The newest short-lived tree of each size.
  int long_lived_nodes_ = 0;
  std::uint32_t counter_ = 0;
};

}  // namespace

void add_trees(Registry& registry) {
  registry.add<Twin<Trees>>("trees", "A large tree stays while small ones come and go",
                            {.heap_size = 1024_MiB, .young_size = 128_MiB, .heeds_work = true});
}

}  // namespace gclab::bench
