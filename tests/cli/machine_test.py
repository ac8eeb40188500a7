"""`gclab topology`, `--trace`, and what a run says of the machine."""

import ctypes
import errno
import itertools
import os
import platform
import re
import resource
import struct
import unittest

from support import FIXTURES, SMALL, VERIFY, WORKLOADS, CliTest, checksum_of, gclab, parse_json, plugin

JOB = ("run", "lru", *SMALL)
MEMORYLESS = FIXTURES / "topologies" / "memoryless-node.xml"
SERVER = "pack:2 group:4 [numa(memory=32GB)] core:32 pu:2"
EXECUTORS = ("gang", "tasks", "tbb")
STEALING = ("random", "best-of-two", "last-successful", "node-local")
TERMINATION = ("park", "spin", "one-spinner")
PINNING = ("none", "compact", "spread", str(max(os.sched_getaffinity(0))))


def deny_memory_policies():
    """As a container's seccomp profile does: mbind, set_mempolicy, get_mempolicy and move_pages get EPERM."""
    load_number, jump_if_equal, answer = 0x20, 0x15, 0x06
    program = struct.pack("HBBI", load_number, 0, 0, 0)
    for call in (237, 238, 239, 279):
        program += struct.pack("HBBI", jump_if_equal, 0, 1, call)
        program += struct.pack("HBBI", answer, 0, 0, 0x50000 | errno.EPERM)
    program += struct.pack("HBBI", answer, 0, 0, 0x7fff0000)
    code = ctypes.create_string_buffer(program)
    prctl, no_new_privileges, set_seccomp, filtering = ctypes.CDLL(None).prctl, 38, 22, 2
    assert prctl(no_new_privileges, *map(ctypes.c_ulong, (1, 0, 0, 0))) == 0
    assert prctl(set_seccomp, filtering, struct.pack("HP", len(program) // 8, ctypes.addressof(code))) == 0


def slices_by_track(events):
    names = {event["tid"]: event["args"]["name"] for event in events if event["name"] == "thread_name"}
    return {name: [event for event in events if (event["ph"], event["tid"]) == ("X", track)]
            for track, name in names.items()}


class Topology(CliTest):
    def test_the_plan_for_this_machine_is_what_a_run_obtains(self):
        flags = ("-XX:+UseParallelGC", "-XX:+UseNUMA", "-XX:-UseAdaptiveNUMAChunkSizing", *SMALL[2:],
                 "-XX:GCPinPolicy=compact")
        plan = self.json_of("topology", *flags)["plan"]
        result = self.json_of(*JOB, *flags)
        self.assertEqual(plan["worker_cpus"], result["config"]["pinned_cpus"])
        self.assertEqual([(chunk["node"], chunk["size"]) for chunk in plan["eden_chunks"]],
                         [(chunk["node"], chunk["size"]) for chunk in result["eden_chunks"]])

    def test_a_machine_of_512_cpus_is_sized_and_placed_as_itself(self):
        shown = self.json_of("topology", "--synthetic", SERVER, "-XX:GCPinPolicy=spread", "-XX:+UseNUMA",
                             "-Xmx24g", "-Xmn10g", "-XX:SurvivorRatio=8")
        self.assertEqual((shown["this_machine"], shown["cpus"], shown["cores"]), (False, 512, 256))
        self.assertEqual(shown["plan"]["parallel_gc_threads"], 323)
        self.assertEqual(shown["plan"]["worker_cpus"][:4], [0, 256, 64, 320])
        self.assertEqual(shown["plan"]["eden_chunks"], [{"node": node, "size": 1 << 30} for node in range(8)])

    def test_a_collector_without_a_sized_eden_has_no_chunks(self):
        machine = ("topology", "--synthetic", "numa:2 pu:2")
        g1 = (*machine, "--collector", "g1", "-XX:G1HeapRegionSize=2m")
        semispace = (*machine, *plugin("semispace"), "--collector", "semispace")
        for command, eden in (((*g1, "-XX:+UseNUMA"), "regions of 2 MiB, dealt out to the nodes in turn"),
                              (g1, "regions of 2 MiB; -XX:+UseNUMA deals them out to the nodes"),
                              ((*semispace, "-XX:+UseNUMA"), "left to semispace")):
            self.assertIn(f"\neden       {eden}\n", self.succeed(*command).stdout)
            self.assertEqual(self.json_of(*command)["plan"]["eden_chunks"], [])

    def test_fewer_workers_take_a_prefix_of_the_same_order(self):
        for policy in ("compact", "spread"):
            few, many = (self.json_of("topology", "--synthetic", SERVER, f"-XX:GCPinPolicy={policy}",
                                      f"-XX:ParallelGCThreads={count}")["plan"]["worker_cpus"]
                         for count in (6, 300))
            self.assertEqual(few, many[:6])

    def test_cpus_without_memory_are_shown_with_the_node_that_serves_them(self):
        self.assertRegex(self.succeed("topology", "--xml", str(MEMORYLESS)).stdout,
                         r"\n0 .* 0-1, and 2-3 with no memory of their own\n2 .* 4-5\n")

    def test_a_file_from_another_editor_is_the_same_machine(self):
        path = self.scratch() / "machine.xml"
        path.write_bytes(b"\xef\xbb\xbf\r\n" + MEMORYLESS.read_bytes().replace(b"\n", b"\r\n"))
        self.assertEqual(self.json_of("topology", "--xml", str(path)),
                         self.json_of("topology", "--xml", str(MEMORYLESS)))

    def test_what_is_no_machine_is_refused(self):
        cut = self.scratch() / "cut.xml"
        cut.write_bytes(MEMORYLESS.read_bytes()[:900])
        self.assert_refused(("topology", "--xml", str(cut)), "cut.xml")
        self.assert_refused(("topology", "--xml", str(cut), "--json", str(cut)), "the input")
        self.assert_refused(("topology", "--xml", "absent.xml"), "absent.xml", "No such file")
        self.assert_refused(("topology", "--xml", "/dev/zero"), "limit")
        self.assert_refused(("topology", "--synthetic", "pack:2 cores"), "pack:2 cores")
        self.assert_refused(("topology", "--synthetic", "pack:999 core:999 pu:999"), "8192 CPUs")
        self.assert_refused(("topology", "--synthetic", "pu:2", "--xml", str(MEMORYLESS)), "not both")
        for stray in ("pack):100 core:100 pu:100", "pack(:100 core:100 pu:100"):
            self.assert_refused(("topology", "--synthetic", stray), "bracket")
        self.assert_refused(("topology", "--synthetic", "numa:2(indexes=3,3) pu:1"), "two nodes numbered 3")

    def test_what_crashes_hwloc_is_refused(self):
        damaged = self.scratch() / "damaged.xml"
        damaged.write_text(re.sub(r' complete_(cpu|node)set="[^"]*"', "", MEMORYLESS.read_text()))
        self.assert_refused(("topology", "--xml", str(damaged)), "damaged.xml")
        # This one crashes hwloc 2.9, and a later one takes it.
        done = gclab("topology", "--synthetic", "pack:2 memcache:1 pu:1")
        self.assertIn((done.returncode, "memcache" in done.stderr), ((2, True), (0, False)))

    def test_an_impossible_page_size_is_planned_as_base_pages(self):
        plain = ("topology", "--synthetic", SERVER, "-XX:+UseSerialGC", "-XX:+UseNUMA", "--json", "-")
        for size in ("3m", "1024g"):
            done = self.succeed(*plain, "-XX:+UseLargePages", f"-XX:LargePageSizeInBytes={size}")
            self.assertIn("no kernel has such pages", done.stderr)
            self.assertEqual(parse_json(done.stdout)["plan"]["eden_chunks"],
                             parse_json(self.succeed(*plain).stdout)["plan"]["eden_chunks"])


class Placement(CliTest):
    def assert_not_obtained(self, done, warnings):
        result = parse_json(done.stdout)
        self.assertEqual(result["checksum"], checksum_of("lru", 0.02, 4))
        self.assertEqual(result["config"]["eden_nodes"], [])
        self.assertFalse(any(chunk["bound"] for chunk in result["eden_chunks"]))
        self.assertEqual(len(result["config"]["warnings"]), warnings)
        self.assertEqual(done.stderr.count("warning"), warnings)
        return result

    def run_with_numa(self, *flags, **options):
        return self.succeed(*JOB, "--mutators", "4", "-XX:+UseNUMA", *flags, "--json", "-", **options)

    @unittest.skipUnless(platform.machine() == "x86_64", "the filter has x86-64's system call numbers")
    def test_denied_system_calls_give_one_warning_and_a_correct_run(self):
        for collector in (*self.hotspots_collectors(), "lxr"):
            done = self.run_with_numa("--collector", collector, "-XX:+NUMAStats",
                                      preexec_fn=deny_memory_policies)
            self.assertIsNone(self.assert_not_obtained(done, 1)["summary"]["remote_copy_share"])
            self.assertIn("not permitted", done.stderr)

    def test_nodes_without_memory_and_gaps_in_their_numbers(self):
        done = self.run_with_numa("-XX:GCPinPolicy=none", *VERIFY,
                                  env=os.environ | {"HWLOC_XMLFILE": str(MEMORYLESS)})
        chunks = self.assert_not_obtained(done, 1)["eden_chunks"]
        self.assertEqual([chunk["node"] for chunk in chunks], [0, 2])
        self.assertGreater(sum(chunk["allocated"] for chunk in chunks), 8 << 20)

    def test_nothing_is_obtained_on_a_described_machine(self):
        for executor in EXECUTORS:
            done = self.run_with_numa("-XX:+UseParallelGC", f"-XX:GCExecutor={executor}",
                                      "-XX:GCPinPolicy=compact",
                                      env=os.environ | {"HWLOC_SYNTHETIC": SERVER})
            self.assertEqual(self.assert_not_obtained(done, 2)["config"]["pinned_cpus"], [])

    def test_the_log_has_a_row_for_each_chunk(self):
        log = self.succeed(*JOB, "-XX:+UseParallelGC", "-XX:+UseNUMA", "-XX:+PrintGCDetails",
                           env=os.environ | {"HWLOC_XMLFILE": str(MEMORYLESS)}).stdout
        self.assertRegex(log, r"\n  eden space .*\n    lgrp 0 space \d+K, \d+% used \[.*\n    lgrp 2 space ")

    def test_a_reservation_that_fails_is_a_clear_error(self):
        if self.json_of(*JOB)["provenance"]["sanitizers"]:
            self.skipTest("a sanitizer needs more addresses than the limit")
        done = self.succeed(*JOB, "-Xmx8g", status=2,
                            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30)))
        self.assertIn("Could not reserve enough space for 8388608KB object heap", done.stderr)


class Policies(CliTest):
    def test_every_combination_gives_the_checksum_also_on_one_cpu(self):
        settings = zip(itertools.product(EXECUTORS, STEALING, TERMINATION), itertools.cycle(WORKLOADS),
                       itertools.cycle(("parallel", "parnew", "parallel", "parallel-serial-old", "parallel")),
                       itertools.cycle((*PINNING, *PINNING[:3])))
        for turn, ((executor, stealing, termination), workload, collector, pinning) in enumerate(settings):
            flags = (f"-XX:GCExecutor={executor}", f"-XX:GCStealPolicy={stealing}",
                     f"-XX:GCPinPolicy={pinning}", f"-XX:GCTerminationPolicy={termination}",
                     f"-XX:ParallelGCThreads={2 + turn % 4}")
            cpus = os.sched_getaffinity(0) if turn % 2 else {max(os.sched_getaffinity(0))}
            with self.subTest(workload=workload, collector=collector, flags=flags, cpus=cpus):
                result = self.json_of("run", workload, *SMALL, "--collector", collector, *flags,
                                      preexec_fn=lambda allowed=cpus: os.sched_setaffinity(0, allowed))
                self.assertEqual(result["checksum"], checksum_of(workload, 0.02, 1))
                self.assertEqual([result["config"][key] for key in
                                  ("executor", "steal_policy", "termination_policy", "pin_policy")],
                                 [executor, stealing, termination, pinning])
                self.assertLessEqual(set(result["config"]["pinned_cpus"]), cpus)

    def test_a_bad_choice_is_named_with_what_there_is(self):
        for command in (JOB, ("sizes",), ("topology",)):
            self.assert_refused((*command, "-XX:GCExecutor=tbbb"), 'did you mean "tbb"', "gang, tasks")
            self.assert_refused((*command, "-XX:GCStealPolicy=best_of_two"), 'did you mean "best-of-two"')
            self.assert_refused((*command, "-XX:GCPinPolicy=3-1"), '"3-1"', "0,2,4-7")
        self.assert_refused((*JOB, "-XX:+UseParallelGC", "-XX:GCPinPolicy=8000"), "CPU 8000", "usable CPUs")

    def test_letter_case_does_not_matter(self):
        self.assertEqual(self.json_of(*JOB, "-XX:GCExecutor=TBB")["outcome"], "ok")


class Trace(CliTest):
    def test_slices_lie_in_their_collections_never_overlap_and_add_up_to_the_figures(self):
        path = self.scratch() / "trace.json"
        for executor in EXECUTORS:
            result = self.json_of(*JOB, "-XX:+UseParallelGC", "-XX:ParallelGCThreads=3", "--trace", str(path),
                                  f"-XX:GCExecutor={executor}")
            events = parse_json(path.read_text())["traceEvents"]
            tracks = slices_by_track(events)
            collections = tracks.pop("collections")
            self.assertEqual([one["name"] for one in collections],
                             [one["kind"] for one in result["collections"]])
            self.assertLessEqual({"evacuate", "mark", "move", "termination"}, {one["name"] for one in events})
            for worker in range(3):
                slices = tracks[f"worker {worker}"]
                for before, after in itertools.pairwise(slices):
                    self.assertLessEqual(before["ts"] + before["dur"], after["ts"])
                for one in slices:
                    self.assertTrue(any(0 <= one["ts"] - around["ts"] <= around["dur"] - one["dur"]
                                        for around in collections))
                traced = sum(one["dur"] for one in slices if one["cat"] == "work") / 1e6
                counted = sum(one["workers"][worker]["work_seconds"] for one in result["collections"])
                self.assertAlmostEqual(traced, counted, delta=len(slices) * 2e-7)

    def test_a_scenario_has_one_too(self):
        path = self.scratch() / "trace.json"
        self.succeed("replay", str(FIXTURES / "scenarios" / "tenuring-default.gcs"), "--trace", str(path))
        self.assertIn("evacuate", {event["name"] for event in parse_json(path.read_text())["traceEvents"]})

    def test_it_needs_a_file_of_its_own(self):
        path = str(self.scratch() / "out.json")
        self.assert_refused((*JOB, "--trace", path, "--json", path), "the trace")
        self.assert_refused((*JOB, "--trace", "-"), "--trace")
        self.assert_refused((*JOB, "--trace", f"{path}/below"), "out.json/below")
