// A steal policy with a flag of its own: a thief looks at a few neighbours, and robs the one that offers
// most.
#include <gclab/plugin.hpp>

namespace {

using namespace gclab;

struct FullestFlags : FlagGroup {
  FullestFlags() : FlagGroup{"The steal policy fullest"} {}

  Flag<unsigned> reach{this, "GCStealReach", 4, at_least(1), "Workers that a thief compares in one attempt"};
};

class Fullest final : public StealPolicy {
 public:
  explicit Fullest(const StealSetup& setup)
      : thief_{setup.thief}, reach_{*setup.flags.get<FullestFlags>().reach} {}

  // Each attempt goes on where the last one stopped, so a search sees every worker.
  unsigned choose(const Victims& victims, unsigned attempt) override {
    const unsigned others = victims.count() - 1;
    const unsigned reach = std::min(reach_, others);
    const auto neighbour = [&](unsigned step) {
      return (thief_ + 1 + (attempt * reach + step) % others) % victims.count();
    };
    unsigned fullest = neighbour(0);
    for (unsigned step = 1; step < reach; ++step) {
      if (victims.offered(neighbour(step)) > victims.offered(fullest)) fullest = neighbour(step);
    }
    return fullest;
  }

 private:
  unsigned thief_;
  unsigned reach_;
};

}  // namespace

GCLAB_PLUGIN(registry) {
  registry.add_flags<FullestFlags>();
  registry.add<Fullest>("fullest", "The fullest of the next GCStealReach deques");
}
