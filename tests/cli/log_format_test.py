"""Holds gclab's logs to those of real JVMs, line by line, with the figures masked."""

import re

from support import FIXTURES, CliTest, gclab, sampled

# What gclab has no figures for, and zeros would be false: the phases of HotSpot's compaction, its tree of
# free blocks, and the JVM's own start.
UNMEASURED_PARTS = re.compile(r"CMS: Large block .*\n")
UNMEASURED_LINES = re.compile(
    r"^Tree +Height: .*\n"
    r"|^.*(CDS archive|Compressed class space|Narrow klass|gc,phases.*\) [A-Z]).*\n"
    r"|^(.*\] )?(Version|CPUs|Memory|Large Page Support|NUMA Support|Alignments"
    r"|Concurrent Refinement Workers|Periodic GC): .*\n", re.M)
RECORDER_LINES = re.compile(r"^(outcome:|probe) .*\n", re.M)
# Which ages have survivors depends on the JVM's own objects.
AGE_ROWS = re.compile(r"^.*- age .*\n", re.M)
# gclab's G1 scrubs where the JVM's rebuilds, and rebuilds after the cleanup.
REBUILD_LINES = re.compile(r"^.*Concurrent (Scrub|Rebuild) .*\n", re.M)
# The JVM's next collection may come before the reset or after it.
RESET_LINES = re.compile(r"^.*CMS-concurrent-reset.*\n", re.M)

# Each keeps a figure's shape. The numbers of collections are not masked.
MASKS = (
    (r"0x[0-9a-f]{16}", "ADDRESS"),
    (r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}[+-]\d{4}", "DATE"),
    (r"K, [ \d]{3}% used \[ADDRESS, ", "K, PADDED% used [ADDRESS, "),
    (r"\d+\.(\d+)", lambda number: "N." + "n" * len(number[1])),
    (r"(?<!invocations=)(?<!\(full )(?<!GC\()(?<!\d)\d+", "N"),
    (r"(?<=Oops: Enabled) \(.*\)", ""),  # Sanitizers take the low addresses.
    (r"(?<=\w) +\]", "]"),  # A decoration is padded to the widest so far, on whatever line.
)


def masked(log):
    for unlike in (AGE_ROWS, REBUILD_LINES, RESET_LINES):
        log = unlike.sub("", log)
    for pattern, mask in MASKS:
        log = re.sub(pattern, mask, log)
    return log.splitlines()


class LogFormatTest(CliTest):
    maxDiff = None

    def assert_logs_as(self, recorded, scenario, *arguments):
        for foreign in (UNMEASURED_PARTS, UNMEASURED_LINES, RECORDER_LINES):
            recorded = foreign.sub("", recorded)
        done = gclab("replay", scenario, *arguments, "--json", "-")
        self.assertIn(done.returncode, (0, 3), done.stderr)
        log = re.sub(r"(?m)^gclab: .*\n", "", done.stderr)
        self.assertTrue(log)
        self.assertEqual(masked(log), masked(recorded))

    def test_every_scenario_is_logged_as_jdk_8_logged_it(self):
        logs = list((FIXTURES / "scenarios").glob("*.log"))
        self.assertTrue(logs)
        for log in sampled(sorted(logs)):
            with self.subTest(log.stem):
                self.assert_logs_as(log.read_text(), log.with_suffix(".gcs"),
                                    "-XX:+PrintGCDetails", "-XX:+PrintTenuringDistribution")

    def test_every_format_is_that_of_its_jdk(self):
        samples = list((FIXTURES / "logs").glob("*.log"))
        self.assertTrue(samples)
        for sample in sorted(samples):
            heading, recorded = sample.read_text().split("\n", 1)
            _, jdk, scenario, *flags = heading.split()
            with self.subTest(sample.stem):
                self.assert_logs_as(recorded, FIXTURES / "scenarios" / f"{scenario}.gcs", *flags,
                                    "--dialect", "jdk7" if jdk == "jdk7" else "jdk8")

    def test_what_gclab_lacks_is_zero(self):
        log = self.succeed("replay", FIXTURES / "logs" / "regions-g1.gcs", "-XX:+PrintGCDetails",
                           "-Xlog:gc*").stdout
        figures = re.findall(r"(?:Metaspace|class space)(.*)", log)
        self.assertTrue(figures)
        self.assertEqual(set(re.findall(r"\d+", " ".join(figures))), {"0"})
