"""Every log of every collector is in order, however its threads are scheduled."""

import os
import re

from support import CliTest, sampled

RUN = ("run", "fragment", "--scale", "0.04", "-Xms12m", "-Xmx12m", "-Xmn1m", "-XX:ParallelGCThreads=2")
CLASSIC = ("-XX:+PrintGCDetails", "-XX:+PrintGCDateStamps", "-XX:+PrintGCApplicationStoppedTime",
           "-XX:+PrintGCApplicationConcurrentTime")
DATE = r"\d{4}-\d\d-\d\dT[\d:.]{12}"
EVENT = re.compile(r"GC\((\d+)\) ((?:Pause|Concurrent) .*?)( [\d.]+ms)?\n")
ONE_CPU = {"preexec_fn": lambda: os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])}
# Each with a word that shows that its log has what could be out of order.
COLLECTORS = {"serial": "Full", "parnew": "Full", "parallel": "Full", "parallel-serial-old": "Full",
              "cms": "Concurrent", "g1": "Concurrent"}
DISTURBANCES = ((), ("-XX:GCDelayWindows=all",), ("-XX:+ExplicitGCInvokesConcurrent", "--mutators", "3"))


class LogOrderTest(CliTest):
    def assert_ascending(self, values):
        self.assertTrue(values)
        self.assertEqual([pair for pair in zip(values, values[1:]) if pair[0] > pair[1]], [])

    def assert_cycles_keep_their_numbers(self, log):
        """Numbers count up, a cycle's lines have its own, and all that starts in it ends in it."""
        newest, cycle, phase = -1, None, None
        for number, title, duration in EVENT.findall(log):
            number = int(number)
            opens_cycle = title in ("Concurrent Mark Cycle", "Pause Initial Mark") and not duration
            stands_alone = title.startswith(("Pause Young", "Pause Full"))
            if opens_cycle or (stands_alone and not duration):
                newest += 1
            if opens_cycle:
                self.assertIsNone(phase)
                cycle = newest
            self.assertEqual(number, newest if stands_alone else cycle, title)
            if title == "Concurrent Mark Cycle" and duration:
                self.assertIsNone(phase)
                cycle = None
            elif re.match("Concurrent (?!Mark( Cycle| Abort)?$)", title):
                self.assertEqual(phase, title if duration else None)
                phase = None if duration else title

    def test_times_never_go_back_and_cycles_never_overlap(self):
        cases = [(name, flags) for name, word in COLLECTORS.items()
                 for flags in DISTURBANCES[:None if word == "Concurrent" else 1]]
        for name, flags in sampled(reversed(cases)):
            with self.subTest(name, flags=flags):
                folder = self.scratch()
                self.succeed(*RUN, "--collector", name, *flags, *CLASSIC, "-Xloggc:classic",
                             "-Xlog:gc*:unified:utctime,uptimenanos", cwd=folder,
                             env=os.environ | {"TZ": "UTC"}, **ONE_CPU)
                classic, unified = ((folder / log).read_text() for log in ("classic", "unified"))
                self.assertIn(COLLECTORS[name], unified)
                for log, stamp in ((classic, r"(\d+\.\d{3}): "), (unified, r"\[(\d+)ns")):
                    self.assert_ascending([float(time) for time in re.findall(stamp, log)])
                    self.assert_ascending(re.findall(DATE, log))
                    self.assertEqual(re.findall(r".*[ =/]-\d.*", log), [])
                self.assert_cycles_keep_their_numbers(unified)
