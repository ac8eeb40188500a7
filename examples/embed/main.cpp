// A runtime in miniature: a stack machine whose values are cons cells. docs/embedding.md walks through it.
#include <cstdint>
#include <iostream>
#include <vector>

#include <gclab/gclab.hpp>

using namespace gclab;

namespace {

constexpr Tag kCellTag = 1;
constexpr std::size_t kNext = 0;

class Machine {
 public:
  explicit Machine(Heap& heap)
      : cell_{heap.define_record<std::int64_t>(kCellTag, /*references=*/1)},
        mutator_{heap},
        roots_{heap, [this](RootSource::Visitor visit) { visit(stack_); }} {}

  Mutator& mutator() { return mutator_; }
  Ref top() const { return stack_.back(); }
  void pop() { stack_.pop_back(); }

  /// Pushes the list 1, 2, ... length.
  void push_list(std::int64_t length) {
    Local list{mutator_};
    for (; length > 0; --length) {
      const Ref cell = mutator_.allocate(cell_);  // May move the list, which is why a Local holds it.
      Mutator::data(cell, cell_) = length;
      mutator_.store(cell, kNext, list);
      list.set(cell);
    }
    stack_.push_back(list.get());
  }

  std::int64_t sum() {
    std::int64_t total = 0;
    for (Local cell{mutator_, top()}; cell; cell.set(mutator_.load(cell, kNext))) {
      total += Mutator::data(cell, cell_);
      mutator_.poll();  // A long loop that does not allocate must let other threads' pauses in.
    }
    return total;
  }

 private:
  Record<std::int64_t> cell_;
  Mutator mutator_;
  std::vector<Ref> stack_;
  RootSource roots_;
};

struct PauseCounter final : EventSink {
  void on_pause(const PauseEvent& /*pause*/) override { ++pauses; }
  int pauses = 0;
};

}  // namespace

int main() {
  PauseCounter counter;
  Heap heap{builtin_collectors(), "-XX:+UseParallelGC -Xms16m -Xmx16m"};
  heap.subscribe(counter);
  Machine machine{heap};
  Mutator& mutator = machine.mutator();

  machine.push_list(1000);
  try {
    machine.push_list(100'000'000);
  } catch (const OutOfMemory& error) {
    std::cout << error.what() << ", but stays usable\n";
  }
  std::cout << "sum " << machine.sum() << '\n';

  const Local weak{mutator, make_weak_reference(mutator, machine.top())};
  machine.pop();
  mutator.collect();
  std::cout << "the list is " << (is_cleared(mutator, weak) ? "gone" : "alive") << " after " << counter.pauses
            << " pauses\n";
}
