// The gclab command on 12 CPUs and 4 nodes, and inside control groups. memory_test.cpp describes the guest.
#include <filesystem>
#include <fstream>
#include <set>

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace gclab::test {
namespace {

using Json = nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

const std::string kSmall = " --scale 0.02 --mutators 4 -Xms32m -Xmx32m -Xmn8m ";

/// In a new control group with these settings.
Json gclab(const std::string& arguments, const std::map<std::string, std::string>& settings = {}) {
  const std::filesystem::path group = "/sys/fs/cgroup/test";
  std::ofstream{"/sys/fs/cgroup/cgroup.subtree_control"} << "+cpu +cpuset +hugetlb +memory";
  create_directory(group);
  for (const auto& [name, value] : settings)
    EXPECT_TRUE(std::ofstream{group / name} << value << std::flush) << name;
  const std::string command =
      fmt::format("echo $$ >{}/cgroup.procs && exec '{}' {} --json /tmp/result.json >/dev/null",
                  group.string(), GCLAB_COMMAND, arguments);
  EXPECT_EQ(std::system(command.c_str()), 0) << arguments;
  remove(group);
  return Json::parse(std::ifstream{"/tmp/result.json"});
}

void expect_the_twins_checksum(const Json& result) {
  const Json workloads = Json::parse(std::ifstream{GCLAB_WORKLOADS});
  const Json& known = workloads.at(result.at("workload").get<std::string>()).at("checksums");
  const auto twin = std::ranges::find_if(known, [](const Json& entry) {
    return entry["scale"] == 0.02 && entry["mutators"] == 4 && entry["seed"] == 1;
  });
  EXPECT_EQ(result.at("checksum"), twin->at("checksum"));
}

/// The CPUs on which workers other than the first were found. That one may be the thread that asks.
std::set<unsigned> expect_workers_where_pinned(const Json& result) {
  constexpr std::array kNodeByCpu{0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 3, 3};
  std::set<unsigned> seen;
  for (const Json& collection : result.at("collections")) {
    for (std::size_t worker = 1; worker < collection.at("workers").size(); ++worker) {
      const Json& figures = collection["workers"][worker];
      if (figures.at("cpu").is_null()) continue;
      EXPECT_EQ(figures["cpu"], result["config"]["pinned_cpus"].at(worker));
      EXPECT_EQ(figures["node"], kNodeByCpu.at(figures["cpu"]));
      seen.insert(figures["cpu"].get<unsigned>());
    }
  }
  return seen;
}

TEST(Workloads, GiveTheirChecksumsOnPinnedWorkersAndBoundChunks) {
  // The adaptive policy may leave eden fewer large pages than there are nodes.
  constexpr std::array kCollectors{"parallel", "parnew", "parallel-serial-old",
                                   "parallel -XX:+UseLargePages -XX:-UseAdaptiveSizePolicy"};
  constexpr std::array kExecutors{"gang", "tasks", "tbb"};
  std::size_t turn = 0;
  for (const char* workload : {"trees", "lru", "splay", "graph", "list", "arrays", "fragment", "requests"}) {
    const std::string arguments = fmt::format(
        "run {} {} --collector {} -XX:GCExecutor={} -XX:ParallelGCThreads=12 -XX:+UseNUMA "
        "-XX:GCPinPolicy=spread -XX:GCStealPolicy=node-local -Xmn12m",
        workload, kSmall, kCollectors.at(turn % kCollectors.size()), kExecutors.at(turn % kExecutors.size()));
    ++turn;
    SCOPED_TRACE(arguments);

    const Json result = gclab(arguments);

    expect_the_twins_checksum(result);
    EXPECT_EQ(result["config"]["pinned_cpus"].size(), 12U);
    EXPECT_FALSE(expect_workers_where_pinned(result).empty());
    EXPECT_THAT(result["config"]["eden_nodes"], ElementsAre(0, 1, 3));
    EXPECT_THAT(result["config"]["warnings"], ElementsAre());
  }
}

TEST(DefaultWorkers, FollowTheMachineACpusetAndAQuota) {
  EXPECT_EQ(gclab("sizes")["parallel_gc_threads"], 10);
  EXPECT_EQ(gclab("sizes", {{"cpuset.cpus", "3-7"}})["parallel_gc_threads"], 5);
  EXPECT_EQ(gclab("sizes", {{"cpu.max", "250000 100000"}})["parallel_gc_threads"], 3);
}

TEST(DefaultHeap, FollowsAMemoryLimit) {
  EXPECT_EQ(gclab("sizes", {{"memory.max", "1G"}})["heap_max"], 256 << 20);
}

TEST(Defaults, FollowTheHostWithoutContainerSupport) {
  const Json sizes =
      gclab("sizes -XX:-UseContainerSupport", {{"memory.max", "256M"}, {"cpu.max", "250000 100000"}});
  EXPECT_EQ(sizes["parallel_gc_threads"], 10);
  EXPECT_EQ(sizes["heap_max"], gclab("sizes")["heap_max"]);
}

TEST(Cpuset, WhoseCpusAndMemoryAreOnDifferentNodesStillGivesEdenAHome) {
  const Json result = gclab("run lru -XX:+UseNUMA -XX:GCPinPolicy=compact" + kSmall,
                            {{"cpuset.cpus", "4,8-9"}, {"cpuset.mems", "3"}});

  expect_the_twins_checksum(result);
  EXPECT_THAT(result["config"]["pinned_cpus"], ElementsAre(4, 8, 9));
  EXPECT_THAT(result["config"]["eden_nodes"], ElementsAre(3));
}

TEST(LargePages, ThatAControlGroupDeniesGiveOneWarningAndNoSignal) {
  const Json result = gclab("run lru -XX:+UseLargePages -XX:+UseNUMA" + kSmall, {{"hugetlb.2MB.max", "6M"}});

  expect_the_twins_checksum(result);
  EXPECT_THAT(result["config"]["warnings"].get<std::vector<std::string>>(),
              ElementsAre(HasSubstr("large pages")));
  EXPECT_LE(result["config"]["large_page_bytes"], 6 << 20);
  for (const Json& chunk : result["eden_chunks"]) EXPECT_EQ(chunk["bound"], chunk["size"] != 0);
}

}  // namespace
}  // namespace gclab::test
