// Attendance's invariant: a job is entered by at least one invited thread, by no other and by none twice, and
// only between the caller's publishing it and the caller's return.
#include <array>

#include <gclab/workers/detail/executors/attendance.hpp>

#include "model.hpp"

namespace gclab::simulation {
namespace {

/// A caller and two threads go through a WorkGang's life: some jobs, then dismissal.
struct SmallGang : Model<SmallGang, 3> {
  static constexpr int kJobs = 3;

  void thread(unsigned worker) { worker == 0 ? call() : serve(worker); }

  void call() {
    const bool caller_works = rl::rand(2) == 0;
    for (int number = 1; number <= kJobs; ++number) {
      job.write(number);
      const unsigned invited = 2 + rl::rand(2);
      attendance.open(invited);
      if (caller_works) attend(0);
      attendance.await_all_left(rl::rand(2));
      int attended = 0;
      for (const Plain& last : last_job) attended += last.read() == number ? 1 : 0;
      RL_ASSERT(attended > 0);
      RL_ASSERT(invited == 3 || last_job[2].read() != number);
    }
    job.write(0);
    attendance.dismiss();
  }

  void serve(unsigned worker) {
    for (std::uint32_t heard = 0; attendance.await_call(worker, heard, rl::rand(2));) attend(worker);
  }

  void attend(unsigned worker) {
    if (!attendance.try_enter(worker)) return;
    RL_ASSERT(job.read() > last_job[worker].read());
    last_job[worker].write(job.read());
    attendance.leave();
  }

  detail::Attendance attendance;
  Plain job;
  std::array<Plain, 3> last_job;
};

TEST(AttendanceModel, AdmitsSomeThreadToEachJobAndNoneTwiceOrLate) { EXPECT_EQ(check<SmallGang>(), kHolds); }

TEST(AttendanceModel, RacesOnTheJobWithoutRelease) {
  EXPECT_EQ(check<SmallGang>({Flaw::kNoRelease, "attendance.hpp"}), kDataRace);
}

TEST(AttendanceModel, RacesOnTheJobWithoutAcquire) {
  EXPECT_EQ(check<SmallGang>({Flaw::kNoAcquire, "attendance.hpp"}), kDataRace);
}

TEST(AttendanceModel, LosesAWakeUpIfParkingDoesNotCompare) {
  EXPECT_EQ(check<SmallGang>({Flaw::kParkWithoutComparing}), kDeadlock);
}

}  // namespace
}  // namespace gclab::simulation
