// The built-in policies for which CPU each worker is pinned to.
#include <map>

#include <gclab/workers/detail/builtin_parts.hpp>
#include <gclab/workers/policies.hpp>

namespace gclab::detail {
namespace {

using Cpus = std::vector<const Topology::Cpu*>;

/// Takes from each part of the machine in turn, and so on within each part. `cpus` agree above that depth.
Cpus deal_out(const Cpus& cpus, std::size_t depth) {
  if (cpus.size() <= 1) return cpus;
  std::map<unsigned, Cpus> parts;
  for (const Topology::Cpu* cpu : cpus) parts[cpu->path[depth]].push_back(cpu);
  for (auto& [number, part] : parts) part = deal_out(part, depth + 1);
  Cpus dealt;
  for (std::size_t turn = 0; dealt.size() < cpus.size(); ++turn) {
    for (const auto& [number, part] : parts) {
      if (turn < part.size()) dealt.push_back(part[turn]);
    }
  }
  return dealt;
}

/// Every core once before any second hardware thread, and faster cores first. `arrange` orders each such
/// tier.
template <class Arrange>
std::vector<unsigned> by_tiers(const Topology& topology, Arrange arrange) {
  std::map<std::pair<unsigned, unsigned>, Cpus> tiers;
  for (const Topology::Cpu& cpu : topology.cpus()) tiers[{cpu.thread, ~cpu.efficiency}].push_back(&cpu);
  std::vector<unsigned> order;
  for (const auto& [rank, tier] : tiers) {
    for (const Topology::Cpu* cpu : arrange(tier)) order.push_back(cpu->number);
  }
  return order;
}

class Unpinned final : public PinPolicy {
  std::vector<unsigned> order(const Topology& /*topology*/) const override { return {}; }
};

class Compact final : public PinPolicy {
  std::vector<unsigned> order(const Topology& topology) const override {
    return by_tiers(topology, [](const Cpus& tier) { return tier; });
  }
};

class Spread final : public PinPolicy {
  std::vector<unsigned> order(const Topology& topology) const override {
    return by_tiers(topology, [](const Cpus& tier) { return deal_out(tier, 0); });
  }
};

}  // namespace

void add_pin_policies(Registry& registry) {
  registry.add<Unpinned>("none", "The kernel moves workers as it likes");
  registry.add<Compact>("compact", "The cores of one package or cache before the next");
  registry.add<Spread>("spread", "The packages, nodes and caches in turn");
}

}  // namespace gclab::detail
