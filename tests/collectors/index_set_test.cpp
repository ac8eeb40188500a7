// The bit sets of regions and blocks, against std::set.
#include <random>
#include <set>

#include <gtest/gtest.h>

#include <gclab/collectors/toolkit/tables/index_set.hpp>

namespace gclab::test {
namespace {

TEST(IndexSet, AgreesWithAnOrderedSet) {
  std::mt19937 random{1};
  for (const std::size_t regions : {1, 2, 63, 64, 65, 200}) {
    IndexSet set{regions};
    std::set<std::size_t> model;
    for (int step = 0; step < 2000; ++step) {
      if (model.empty() || random() % 2 == 0) {
        set.insert(*model.insert(random() % regions).first);
      } else {
        set.erase(
            model.extract(std::next(model.begin(), static_cast<long>(random() % model.size()))).value());
      }
      std::vector<std::size_t> members;
      set.for_each([&](std::size_t index) { members.push_back(index); });
      ASSERT_EQ(members, std::vector(model.begin(), model.end()));
      ASSERT_EQ(set.lowest(), model.empty() ? std::nullopt : std::optional{*model.begin()});
      ASSERT_EQ(set.highest(), model.empty() ? std::nullopt : std::optional{*model.rbegin()});
    }
  }
}

}  // namespace
}  // namespace gclab::test
