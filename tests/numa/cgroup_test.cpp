// Control groups' limits, from files laid out as the kernel's are. tests/guest has real ones.
#include <fstream>
#include <map>

#include <gtest/gtest.h>
#include <unistd.h>

#include <gclab/numa/detail/cgroup.hpp>

namespace gclab::test {
namespace {

namespace fs = std::filesystem;

const std::string kUnified = "30 20 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw,nsdelegate";

/// `files` are below /sys/fs/cgroup.
detail::CgroupLimits limits_of(const std::string& membership, const std::map<std::string, std::string>& files,
                               const std::string& mounts = kUnified) {
  const fs::path root = fs::path{testing::TempDir()} / ("gclab-cgroup-" + std::to_string(getpid()));
  const auto write = [](const fs::path& path, const std::string& text) {
    fs::create_directories(path.parent_path());
    std::ofstream{path} << text << '\n';
  };
  write(root / "proc/self/cgroup", membership);
  write(root / "proc/self/mountinfo", "20 1 8:1 / / rw - ext4 /dev/sda1 rw\n" + mounts);
  for (const auto& [name, text] : files) write(root / "sys/fs/cgroup" / name, text);
  const detail::CgroupLimits limits = detail::cgroup_limits(root);
  fs::remove_all(root);
  return limits;
}

TEST(Cgroup, AQuotaIsRoundedUpToWholeCpus) {
  EXPECT_EQ(limits_of("0::/job", {{"job/cpu.max", "250000 100000"}}).cpus, 3U);
  EXPECT_EQ(limits_of("0::/job", {{"job/cpu.max", "200000 100000"}}).cpus, 2U);
  EXPECT_EQ(limits_of("0::/job", {{"job/cpu.max", "1000 100000"}}).cpus, 1U);
}

TEST(Cgroup, ThrottlingAnywhereAboveCounts) {
  EXPECT_EQ(limits_of("0::/a/b", {{"a/cpu.stat", "nr_periods 90\nnr_throttled 7\nthrottled_usec 5"},
                                  {"a/b/cpu.stat", "nr_periods 9\nnr_throttled 1"}})
                .throttled_periods,
            8U);
}

TEST(Cgroup, TheTightestAncestorCounts) {
  const auto limits = limits_of("0::/a/b:c/d", {{"a/cpu.max", "400000 100000"},
                                                {"a/b:c/cpu.max", "max 100000"},
                                                {"a/b:c/memory.max", "1073741824"},
                                                {"a/b:c/d/cpu.max", "800000 100000"},
                                                {"a/b:c/d/memory.max", "max"}});
  EXPECT_EQ(limits.cpus, 4U);
  EXPECT_EQ(limits.memory, 1_GiB);
}

TEST(Cgroup, AVersion1ContainerFindsItsGroupAtTheTop) {
  const auto limits = limits_of(
      "5:memory:/docker/1f\n4:cpu,cpuacct:/docker/1f",
      {{"cpu,cpuacct/cpu.cfs_quota_us", "150000"},
       {"cpu,cpuacct/cpu.cfs_period_us", "100000"},
       {"memory/memory.limit_in_bytes", "536870912"}},
      "31 30 0:27 /docker/1f /sys/fs/cgroup/cpu,cpuacct ro master:9 - cgroup cgroup rw,cpu,cpuacct\n"
      "32 30 0:28 /docker/1f /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory");
  EXPECT_EQ(limits.cpus, 2U);
  EXPECT_EQ(limits.memory, 512_MiB);
}

TEST(Cgroup, IsFoundWhereverItsHierarchyIsMounted) {
  for (const auto& [folder, escaped] :
       {std::pair<std::string, std::string>{"cpu,cpuacct", "cpu,cpuacct"}, {"my cpus", "my\\040cpus"}}) {
    EXPECT_EQ(limits_of("3:cpuset:/\n2:cpuacct,cpu:/job",
                        {{folder + "/job/cpu.cfs_quota_us", "300000"},
                         {folder + "/job/cpu.cfs_period_us", "100000"}},
                        "31 30 0:27 / /sys/fs/cgroup/cpuset rw - cgroup cgroup rw,cpuset\n"
                        "32 30 0:28 / /sys/fs/cgroup/" +
                            escaped + " rw - cgroup cgroup rw,cpuacct,cpu")
                  .cpus,
              3U);
  }
  EXPECT_EQ(limits_of("0::/job", {{"unified/job/memory.max", "1073741824"}},
                      "33 30 0:29 / /sys/fs/cgroup/unified rw - cgroup2 none rw")
                .memory,
            1_GiB);
}

TEST(Cgroup, TakesNoLimitFromAnotherGroup) {
  const std::string of_a = "30 20 0:26 /a /sys/fs/cgroup rw - cgroup2 cgroup2 rw";
  EXPECT_FALSE(limits_of("0::/b", {{"cpu.max", "100000 100000"}}, of_a).cpus);
  EXPECT_FALSE(limits_of("0::/a", {{"a/cpu.max", "100000 100000"}}, of_a).cpus);
  EXPECT_FALSE(limits_of("0::/", {{"cpu.max", "100000 100000"}},
                         "30 20 0:26 /../a /sys/fs/cgroup rw - cgroup2 none rw")
                   .cpus);
  EXPECT_FALSE(limits_of("0::/../b", {{"cpu.max", "100000 100000"}}).cpus);
}

TEST(Cgroup, MountedTwiceCountsOnce) {
  EXPECT_EQ(limits_of("0::/a", {{"a/cpu.stat", "nr_throttled 7"}, {"again/cpu.stat", "nr_throttled 7"}},
                      kUnified + "\n31 30 0:26 /a /sys/fs/cgroup/again rw - cgroup2 cgroup2 rw")
                .throttled_periods,
            7U);
}

TEST(Cgroup, WithoutALimitGivesNone) {
  EXPECT_FALSE(limits_of("0::/", {}).cpus);
  EXPECT_FALSE(limits_of("0::/", {{"cpu.max", "max 100000"}}).cpus);
  EXPECT_FALSE(limits_of("0::/", {{"memory.max", "max"}}).memory);
  EXPECT_FALSE(limits_of("1:cpu:/", {{"cpu/cpu.cfs_quota_us", "-1"}, {"cpu/cpu.cfs_period_us", "100000"}},
                         "31 30 0:27 / /sys/fs/cgroup/cpu rw - cgroup cgroup rw,cpu")
                   .cpus);
}

}  // namespace
}  // namespace gclab::test
