// The built-in policies for whom an idle worker steals from.
#include <random>

#include <gclab/workers/detail/builtin_parts.hpp>
#include <gclab/workers/policies.hpp>

namespace gclab::detail {
namespace {

unsigned fuller(const Victims& victims, unsigned first, unsigned second) {
  return victims.offered(first) >= victims.offered(second) ? first : second;
}

class Dice {
 public:
  explicit Dice(unsigned thief) : thief_{thief}, random_{thief + 1} {}

  unsigned thief() const { return thief_; }
  unsigned below(std::size_t bound) { return static_cast<unsigned>(random_() % bound); }
  unsigned victim(const Victims& victims) {
    return (thief_ + 1 + below(victims.count() - 1)) % victims.count();
  }

 private:
  unsigned thief_;
  std::minstd_rand random_;
};

class RandomVictim final : public StealPolicy {
 public:
  explicit RandomVictim(Setup& setup) : dice_{setup.thief} {}
  unsigned choose(const Victims& victims, unsigned /*attempt*/) override { return dice_.victim(victims); }

 private:
  Dice dice_;
};

class BestOfTwo final : public StealPolicy {
 public:
  explicit BestOfTwo(Setup& setup) : dice_{setup.thief} {}
  unsigned choose(const Victims& victims, unsigned /*attempt*/) override {
    return fuller(victims, dice_.victim(victims), dice_.victim(victims));
  }

 private:
  Dice dice_;
};

class LastSuccessful final : public StealPolicy {
 public:
  explicit LastSuccessful(Setup& setup) : dice_{setup.thief} {}
  unsigned choose(const Victims& victims, unsigned /*attempt*/) override {
    // The last phase may have had more workers.
    return last_ && *last_ < victims.count() ? *last_
                                             : fuller(victims, dice_.victim(victims), dice_.victim(victims));
  }
  void note_outcome(unsigned victim, bool stolen) override {
    last_ = stolen ? std::optional{victim} : std::nullopt;
  }

 private:
  Dice dice_;
  std::optional<unsigned> last_;
};

/// Spends the attempts that belong to the thief's neighbours on them, and then the rest on the others.
class NodeLocalFirst final : public StealPolicy {
 public:
  explicit NodeLocalFirst(Setup& setup) : dice_{setup.thief} {}
  unsigned choose(const Victims& victims, unsigned attempt) override {
    if (attempt == 0) sort_by_node(victims);
    const std::vector<unsigned>& among = attempt < 2 * local_.size() ? local_ : remote_;
    return fuller(victims, among[dice_.below(among.size())], among[dice_.below(among.size())]);
  }

 private:
  void sort_by_node(const Victims& victims) {
    local_.clear();
    remote_.clear();
    const std::optional<unsigned> here = victims.node(dice_.thief());
    for (unsigned worker = 0; worker < victims.count(); ++worker) {
      if (worker != dice_.thief()) (victims.node(worker) == here ? local_ : remote_).push_back(worker);
    }
  }

  Dice dice_;
  std::vector<unsigned> local_;
  std::vector<unsigned> remote_;
};

}  // namespace

void add_steal_policies(Registry& registry) {
  registry.add<BestOfTwo>("best-of-two", "The fuller of two random deques, as in JDK 8");
  registry.add<RandomVictim>("random", "Any deque, with equal chances");
  registry.add<LastSuccessful>("last-successful", "The last victim until it runs dry, then the best of two");
  registry.add<NodeLocalFirst>("node-local", "The best of two on the thief's node first, then on the others");
}

}  // namespace gclab::detail
