// A splay tree whose nodes carry small payload trees: every access rewrites a path of old nodes.
#include <gclab/bench/workloads/builtin_workloads.hpp>
#include <gclab/bench/workloads/twin_workload.hpp>

namespace gclab::bench {
namespace {

class Splay final : public TwinWorkload {
 public:
  explicit Splay(Setup& setup) : TwinWorkload{setup}, log_{setup.requests} { log_.reserve(operations_); }

  void run(auto m) {
    const int nodes = share(300'000);
    for (int i = 0; i < nodes; ++i) insert(m);
    log_.begin();
    for (std::int64_t i = 0; i < operations_; ++i) {
      insert(m);
      remove_near(m);
      scratch_.set(new_payload(m, 2, static_cast<std::uint32_t>(i)));
      const Ref leaf = m.load(m.load(scratch_, kRight), kLeft);
      fold(ints(m.load(leaf, kContent))[5]);
      log_.end();
    }
  }

  void drop(auto m, int /*round*/) {
    for (int i = size_ / 5; i > 0; --i) {
      remove_near(m);
      m.poll();
    }
  }

  /// Visits the keys in order by rotating the tree away, which needs no stack.
  void fold_live(auto m) {
    fold_payload(m, scratch_.get());
    while (root_) {
      if (const Ref child = m.load(root_, kLeft)) {
        root_.set(rotate(m, root_.get(), child, kLeft));
      } else {
        fold(key_of(root_));
        fold_payload(m, m.load(root_, kContent));
        root_.set(m.load(root_, kRight));
      }
    }
  }

 private:
  /// A node's content is its payload, and a payload's is its numbers.
  enum Slot { kLeft, kRight, kContent, kSlots };
  static constexpr std::uint64_t kLargestKey = INT64_MAX;

  /// The nodes that a splay has passed on one side of its key.
  struct SideTree {
    Ref top;
    Ref last;
  };

  static Slot opposite(Slot side) { return side == kLeft ? kRight : kLeft; }
  std::uint64_t& key_of(Operand node) const { return Mutator::data(node, node_); }
  /// Equal keys lie to the left of the search.
  Slot side_of(Ref node, std::uint64_t key) const { return key < key_of(node) ? kLeft : kRight; }

  Ref new_payload(auto m, int depth, std::uint32_t tag) {
    const Local payload{m, m.allocate(payload_)};
    if (depth == 0) {
      m.store(payload, kContent, numbers(m, 6, tag));
    } else {
      m.store(payload, kLeft, new_payload(m, depth - 1, 2 * tag));
      m.store(payload, kRight, new_payload(m, depth - 1, 2 * tag + 1));
    }
    return payload.get();
  }

  /// Inserts a random key; a duplicate goes beside its twin.
  void insert(auto m) {
    const std::uint64_t key = next() >> 1;
    const Local node{m, m.allocate(node_)};
    key_of(node) = key;
    m.store(node, kContent, new_payload(m, 2, static_cast<std::uint32_t>(key)));
    if (root_) {
      const Ref near = splay(m, root_.get(), key);
      const Slot side = side_of(near, key);
      m.store(node, side, m.load(near, side));
      m.store(node, opposite(side), near);
      m.store(near, side, Ref{});
    }
    root_.set(node);
    ++size_;
  }

  /// Removes the node at which the search for a random key ends.
  void remove_near(auto m) {
    const Ref gone = splay(m, root_.get(), next() >> 1);
    fold(key_of(gone));
    if (const Ref left = m.load(gone, kLeft)) {
      root_.set(splay(m, left, kLargestKey));
      m.store(root_, kRight, m.load(gone, kRight));
    } else {
      root_.set(m.load(gone, kRight));
    }
    --size_;
  }

  /// Lifts the child, which hangs on that side of the parent, and returns it.
  static Ref rotate(auto m, Ref parent, Ref child, Slot side) {
    m.store(parent, side, m.load(child, opposite(side)));
    m.store(child, opposite(side), parent);
    return child;
  }

  /// Moves `top` one or two levels down that side, and adds what it passes. False where the search ends.
  template <Slot kSide>
  bool descend(auto m, Ref& top, std::uint64_t key, SideTree& passed) const {
    Ref child = m.load(top, kSide);
    if (child && side_of(child, key) == kSide) {
      top = rotate(m, top, child, kSide);
      child = m.load(top, kSide);
    }
    if (!child) return false;
    if (passed.top) {
      m.store(passed.last, kSide, top);
    } else {
      passed.top = top;
    }
    passed.last = top;
    top = child;
    return true;
  }

  static void attach(auto m, Ref top, Slot side, SideTree tree) {
    if (!tree.top) return;
    m.store(tree.last, opposite(side), m.load(top, side));
    m.store(top, side, tree.top);
  }

  /// Top-down splay. Returns the new top.
  Ref splay(auto m, Ref top, std::uint64_t key) const {
    SideTree low;
    SideTree high;
    for (bool deeper = true; deeper;) {
      deeper =
          side_of(top, key) == kLeft ? descend<kLeft>(m, top, key, high) : descend<kRight>(m, top, key, low);
    }
    attach(m, top, kLeft, low);
    attach(m, top, kRight, high);
    return top;
  }

  void fold_payload(auto m, Ref payload) {
    if (const Ref data = m.load(payload, kContent)) {
      fold_numbers(data);
    } else {
      fold_payload(m, m.load(payload, kLeft));
      fold_payload(m, m.load(payload, kRight));
    }
  }

  const Record<std::uint64_t> node_ = heap().define_record<std::uint64_t>(named(1, "node"), kSlots);
  const RecordType payload_ = heap().define_record(named(2, "payload"), kSlots);
  const std::int64_t operations_ = churn(share(200'000));  ///< Each is a request.
  Global root_{heap()};
  Global scratch_{heap()};
  int size_ = 0;
  RequestLog& log_;
};

}  // namespace

void add_splay(Registry& registry) {
  registry.add<Twin<Splay>>("splay", "A splay tree whose every access rewrites a path of old nodes",
                            {.heap_size = 1024_MiB, .young_size = 32_MiB, .heeds_work = true});
}

}  // namespace gclab::bench
