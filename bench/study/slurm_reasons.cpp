#include <array>

#include <fnmatch.h>

#include <gclab/bench/study/slurm_reasons.hpp>

namespace gclab::bench::study {
namespace {

constexpr std::string_view kHeld = R"(it is held until "scontrol release")";
constexpr std::string_view kTimeSpent =
    "its account or QOS has too little left of the time that it was granted";
constexpr std::string_view kTooMuchMemory =
    R"(it asks for more memory than its account or QOS allows; set "mem")";
constexpr std::string_view kReservationGone = "its reservation no longer exists";
constexpr std::string_view kBurstBufferFailed = "its burst buffer could not be set up";

/// The first pattern that fits decides. Slurm has a code for each kind of limit on each resource, and for
/// some reasons it prints a sentence instead, in some releases with underscores for spaces.
constexpr auto kStuckReasons = std::to_array<std::pair<const char*, std::string_view>>({
    {"JobHeldUser", kHeld},
    {"job?requeued?in?*?state", kHeld},
    {"JobHeldAdmin", "it is held until an administrator releases it"},
    {"JobHoldMaxRequeue", "it was requeued too often, and is now held"},
    {"*requeued?held", R"(it failed to launch on a node, and is held until "scontrol release")"},
    {"JobLaunchFailure", "it failed to launch on a node"},
    {"SystemFailure", "Slurm, the network or a file system failed"},
    {"BurstBufferOperation", kBurstBufferFailed},
    {"burst_buffer/*", kBurstBufferFailed},
    {"DependencyNeverSatisfied", "a job on which it depends did not end as --dependency demands"},

    {"InvalidAccount", "its account does not exist, or is not this user's"},
    {"InvalidQOS", "its QOS does not exist, or is not this account's"},
    {"AccountNotAllowed", "the partition does not admit its account"},
    {"QOSNotAllowed", "the partition does not admit its QOS"},
    {"*permitted?to?use?this?partition*", "the partition does not admit its user, account or QOS"},

    {"PartitionDown", "the partition is down"},
    {"PartitionInactive", "the partition is inactive"},
    {"PartitionTimeLimit", R"(it asks for more time than the partition allows; lower "time")"},
    {"PartitionNodeLimit", "the partition takes no job of its number of nodes, or its nodes are down"},
    {"PartitionConfig", "it asks for more than the partition has or allows"},
    {"MaxMemPerLimit", R"(it asks for more memory than a CPU or node may have; set "mem")"},
    {"BadConstraints", "no node meets its constraints"},
    {"NodeDown", "a node that it needs is down"},
    {"ReqNodeNotAvail*UnavailableNodes:?*", "nodes that it needs are down or drained"},
    {"FrontEndDown", "no front end node is up"},
    {"ReservationDeleted", kReservationGone},
    {"Reservation?*?was?deleted", kReservationGone},
    {"ReservationInvalid", "it may not use its reservation"},

    {"*MaxWallDurationPerJob*",
     R"(it asks for more time than its account or QOS allows a job; lower "time")"},
    {"*Max*MinutesPerJob*",
     R"(a whole node for that long is more than its account or QOS allows; lower "time")"},
    {"*MaxMem*PerJob", kTooMuchMemory},
    {"*MaxMem*PerNode", kTooMuchMemory},
    {"*Max*PerJob*",
     "it asks for more than its account or QOS allows one job, and a task takes a whole node"},
    {"*Max*PerNode*",
     "it asks for more of a node than its account or QOS allows, and a task takes all of one"},
    {"QOSMin*", "it asks for less than its QOS demands of a job"},
    {"*Grp*RunMinutes*", ""},  // Counts only the jobs that run now.
    {"*Grp*Minutes*", kTimeSpent},
    {"*GrpWallLimit", kTimeSpent},
    {"AssociationTimeLimit", kTimeSpent},
    {"QOSTimeLimit", kTimeSpent},
});

}  // namespace

std::string_view why_job_is_stuck(const std::string& reason) {
  for (const auto& [pattern, meaning] : kStuckReasons) {
    if (fnmatch(pattern, reason.c_str(), 0) == 0) return meaning;
  }
  return {};
}

}  // namespace gclab::bench::study
