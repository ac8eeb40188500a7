// One mutator and its model. Each operation here is done to both, and a difference fails the case.
//
// Invariant: after a safepoint that had a pause, the two are compared before either changes (unless the case
// hurries). So the model is then as the collector found the heap.
#pragma once

#include <gclab/bench/conformance/comparison.hpp>
#include <gclab/bench/conformance/random.hpp>
#include <gclab/bench/conformance/trial.hpp>

namespace gclab::bench::conformance {

/// What the mutators of a case have in common.
struct Stage {
  const Subject& subject;
  const Case& test;
  std::uint64_t seed;
  bool collects_fully;  ///< No flag turns an explicit full collection into something less.
  bool scans_stacks;
  Witness& witness;
};

struct Shape {
  Kind kind = Kind::kRecord;
  std::size_t slots = 0;
  Bytes data;
};

/// A slot that can be stored to.
struct Place {
  Object holder;
  std::size_t slot = 0;
};

class Mirror {
 public:
  /// Two roots that the mirror itself writes: the latest object made, and the latest that finalization
  /// revived.
  static constexpr std::size_t kFresh = 0;
  static constexpr std::size_t kRevived = 1;
  static constexpr std::size_t kFirstFreeRoot = 2;

  Mirror(const Stage& stage, Mutator& mutator, const SharedSlots& shared);

  const Case& test() const { return stage_.test; }
  bool reclaims() const { return stage_.subject.traits.reclaims; }
  Mutator& mutator() { return mutator_; }
  Random& random() { return random_; }
  const Node& node(Object object) const { return model_[object.id]; }
  /// This mutator's part of `count` at the chosen scale; at least 1.
  std::size_t scaled(std::size_t count) const;

  /// The heap that the case is planned for, or the real one if that is smaller.
  Bytes planned_heap() const;
  /// This mutator's part of the live data that every collector must find room for.
  Bytes fair_share() const;
  /// At least its live data. prune() makes it exact.
  Bytes held() const { return model_.bytes(); }
  void prune() { model_.prune(); }

  // None of these is a safepoint.

  Object root(std::size_t index);
  void set_root(std::size_t index, Object object);
  /// Gives what kFresh holds, and clears that.
  Object take_fresh();
  void drop_roots();
  /// Keeps the root's object where it is, in the case's way, until the root is set.
  void fix(std::size_t index);
  /// Replaces the conservative roots that the model knows nothing of. Many lie around the object.
  void scatter_words(Object near);
  Object any_immediate();
  /// A slot, or a reference object's target or value. A phantom reference gives null.
  Object load(Object holder, std::size_t slot);
  /// Now and then by compare-and-swap.
  void store(Object holder, std::size_t slot, Object value);
  void swap(Place one, Place other);
  void copy(Place from, Place to, std::size_t count);
  void fill(Place first, std::size_t count, Object value);
  /// Loads its way into any mutator's objects, and so races their owner, who will notice any harm.
  void trespass();
  /// Gives a record or an array new data.
  void rewrite(Object object);
  void take_hash(Object object);
  void finalize(Object object);

  // Each of these is one. Those that allocate put the object in kFresh; they are false if there was no room,
  // and the collector had the right to say so.

  bool create(const Shape& shape);
  /// The target and an ephemeron's value are given as roots.
  bool create_reference(Kind kind, std::size_t target, std::size_t value, bool queued);
  /// Allocates so much garbage, and fills it so that a reference left pointing there is noticed.
  bool churn(Bytes amount);
  /// Fails the case if the heap grants the array.
  void expect_refusal(Kind kind, std::size_t length);
  void collect(Collection collection);
  /// Just after a full collection. Those of the words that point into nothing live are conservative roots
  /// for this one, and must find nothing.
  void collect_among(std::vector<Address> words, Collection collection);
  /// Opens a critical section, calls `body`, which leaves the free roots alone, and checks that nothing
  /// moved.
  void in_critical_section(FunctionRef<void()> body);
  /// Calls `wait` in a BlockingRegion.
  void block(FunctionRef<void()> wait);

  void compare(Deaths due = Deaths::kNone);
  /// From now on, no other mutator excuses a lack of room or a collection that is put off.
  void note_others_have_left() { alone_ = true; }
  /// Until it is turned off, what only soft references hold excuses no lack of room.
  void discount_soft_data(bool on) { discounts_soft_data_ = on; }

 private:
  [[noreturn]] void fail(const Fault& fault) const;
  [[noreturn]] void fail(Object object, Mismatch mismatch) const;
  bool saw_pause() const { return inspector_.pauses() != pauses_compared_; }
  void compare_and_swap(Object holder, std::size_t slot, Object value);
  Object exchange(Place place, Object value);
  Object add_fresh(Ref ref, std::size_t slots);
  Object checked(Object object);
  Ref allocate(const Shape& shape, Tag tag);
  Ref allocate_checked(const Shape& shape);
  void await_on_queue(Object object);
  Ref request(Bytes size, FunctionRef<Ref()> allocation);
  void accept_lack_of_room(Bytes size);
  void after_safepoint();

  const Stage& stage_;
  Mutator& mutator_;
  Random random_;
  Inspector inspector_;
  RootTable roots_;
  ReferenceQueue queue_;
  std::vector<Address> scattered_;
  std::optional<ConservativeRange> scattered_range_;
  Model model_{RootTable::kCount};
  std::uint64_t pauses_compared_ = inspector_.pauses();
  std::string cause_;  ///< Of the fault that is about to be found.
  Bytes spent_;
  unsigned critical_depth_ = 0;
  bool alone_;
  bool discounts_soft_data_ = false;
};

}  // namespace gclab::bench::conformance
