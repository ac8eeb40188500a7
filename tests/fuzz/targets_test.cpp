// Keeps the fuzzer's targets and seeds working in the builds that have no fuzzer.
#include "fuzz/targets.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>
#include <set>
#include <sstream>

#include <gtest/gtest.h>

namespace gclab::fuzz {
namespace {

std::vector<std::string> seeds_of(const Target& target) {
  const std::filesystem::directory_iterator folder{std::filesystem::path{GCLAB_SEEDS} / target.name};
  std::vector<std::string> seeds;
  for (const std::filesystem::path& path : std::set<std::filesystem::path>{folder, {}})
    seeds.push_back((std::ostringstream{} << std::ifstream{path, std::ios::binary}.rdbuf()).str());
  return seeds;
}

std::string mutated(std::string input, std::mt19937& random) {
  const std::size_t at = random() % input.size();
  if (random() % 4 == 0) return input.erase(at, 1 + random() % 8);
  input[at] = static_cast<char>(random() % 2 == 0 ? random() : input[at] ^ 1U << random() % 8);
  return input;
}

class Fuzzing : public testing::TestWithParam<std::size_t> {
 protected:
  const Target& target_ = kTargets.at(GetParam());
  const std::vector<std::string> seeds_ = seeds_of(target_);
};
INSTANTIATE_TEST_SUITE_P(Each, Fuzzing, testing::Range(std::size_t{0}, kTargets.size()),
                         [](const auto& each) { return std::string{kTargets.at(each.param).name}; });

TEST_P(Fuzzing, MostSeedsAreAcceptedAndTheirMutationsAreAcceptedOrRefused) {
  const std::size_t stride = std::getenv("GCLAB_TEST_SAMPLE") == nullptr ? 1 : 1 + seeds_.size() / 20;
  std::size_t accepted = 0;
  for (std::size_t seed = 0; seed < seeds_.size(); seed += stride)
    accepted += target_.accepts(seeds_[seed]) ? stride : 0;
  EXPECT_GT(accepted, seeds_.size() / 2);

  std::mt19937 random{1};
  std::set<bool> verdicts;
  for (int round = 0; round < 100; ++round)
    verdicts.insert(target_.accepts(mutated(seeds_.at(random() % seeds_.size()), random)));
  EXPECT_EQ(verdicts, (std::set{false, true}));
}

}  // namespace
}  // namespace gclab::fuzz
