"""`gclab sweep` on this machine: what it runs and records, and how it goes on after a stop."""

import json
import os
import shutil

from hprof_writer import REFERENCE, Writer
from study_support import AWKWARD, TINY, StudyTest, read
from support import FIXTURES, ROOT, await_result, plugin


class Cells(StudyTest):
    def test_each_runs_once_a_round_in_a_shuffled_order_with_its_flags(self):
        self.succeed(*self.study(TINY + "threads = [1, 3]\n[vary]\nSurvivorRatio=[4, 8]\nUseTLAB = [false]"),
                     "--collectors", "parnew,cms")
        runs = self.runs()
        orders = [[run["cell"] for run in sorted(runs, key=lambda run: run["position"])
                   if run["round"] == turn]
                  for turn in (0, 1)]
        self.assertEqual([sorted(order) for order in orders], [list(range(8))] * 2)
        self.assertNotEqual(*orders)
        for run in runs:
            config, given = run["result"]["config"], run["result"]["provenance"]["given_flags"]
            self.assertEqual((run["outcome"], config["collector"], config["parallel_gc_threads"]),
                             ("ok", run["collector"], run["threads"]))
            self.assertEqual((config["heap_initial"], config["heap_max"]), (16 << 20, 16 << 20))
            self.assertLessEqual((run["vary"] | {"AlwaysPreTouch": "true"}).items(), given.items())
        self.assertIn("[Full GC", (self.out / "runs/0/0/gc.log").read_text())

    def test_the_young_generation_of_cms_does_not_follow_the_threads(self):
        self.succeed(*self.study(TINY), "--collectors=cms", "--threads=1,2", "--heaps=600m",
                     "--invocations=1",
                     "-XX:-AlwaysPreTouch")
        self.assertEqual({run["result"]["config"]["young_max"] for run in self.runs()}, {200 << 20})

    def test_g1_sizes_its_own_young_generation(self):
        self.succeed(*self.study(TINY), "--collectors=G1", "--threads=1", "--heaps=40m", "--invocations=1")
        self.assertEqual({run["result"]["config"]["collector"] for run in self.runs()}, {"g1"})
        self.assertNotIn("NewRatio", str([run["result"]["provenance"] for run in self.runs()]))

    def test_a_varied_flag_needs_a_collector_that_heeds_it(self):
        for name in ("G1HeapWastePercent", "MaxGCPauseMillis", "MaxInlineLevel"):
            self.assert_refused(self.study(f"{TINY}[vary]\n{name} = [5, 10]"),
                                f"study.toml:7: none of the study's collectors heeds {name}")
        self.succeed(*self.study(f"{TINY}[vary]\nG1HeapWastePercent = [5, 10]"), "--collectors=serial,g1",
                     "--invocations=1")
        notes = {(run["collector"], len(run["result"]["config"]["warnings"])) for run in self.runs()}
        self.assertEqual(notes, {("serial", 1), ("g1", 0)})

    def test_a_flag_that_a_collector_does_not_heed_is_noted_before_anything_runs(self):
        done = self.succeed(*self.study(TINY), "--collectors=serial,g1", "--heaps=16m,32m", "--dry-run",
                            "-XX:G1ReservePercent=5")
        self.assertEqual(done.stderr.count("has no effect"), 1)
        self.assertIn('"serial" does not heed G1ReservePercent', done.stderr)

    def test_the_flags_that_a_study_adds_draw_no_note(self):
        self.succeed(*self.study(TINY), *plugin("semispace"), "--collectors=serial,cms,g1,semispace",
                     "--threads=1,2", "--invocations=1")
        self.assertEqual([run["result"]["config"]["warnings"] for run in self.runs()], [[]] * 8)

    def test_all_collectors_share_one_minimum_heap(self):
        self.succeed("sweep", "--workloads=trees", "--collectors=serial,parallel", "--heaps=2x,3x",
                     "--scale=0.01",
                     "--invocations=1", "--out", self.out)
        minimum = self.json_of("minheap", "trees", "--scale=0.01")
        self.assertTrue(minimum["cached"])
        for run in self.runs():
            self.assertEqual(run["result"]["config"]["heap_max"], run["heap_multiple"] * minimum["bytes"])
        self.succeed("sweep", self.out / "study.toml", "--out", self.out)

    def test_mutators_seed_and_work_are_dimensions_and_a_workload_may_have_its_own(self):
        self.succeed(*self.study(TINY + "mutators = [1, 2]\nwork = [1, 3]\n[workload.lru]\nmutators = 3\n"
                                 "seed = [4, 5]\nwork = 0.5"), "--workloads=trees,lru", "--invocations=1")
        runs = self.runs()
        self.assertEqual([tuple(run["result"][key] for key in ("workload", "mutators", "seed", "work"))
                          for run in runs],
                         [("trees", 1, 1, 1), ("trees", 1, 1, 3), ("trees", 2, 1, 1), ("trees", 2, 1, 3),
                          ("lru", 3, 4, 0.5), ("lru", 3, 5, 0.5)])
        self.assertEqual({run["outcome"] for run in runs}, {"ok"})
        self.assertEqual(len({run["result"]["checksum"] for run in runs}), 6)

    def test_a_recommended_heap_is_that_of_gclab_workloads_times_the_scale(self):
        self.succeed(*self.study(TINY), *plugin("semispace"), "--collectors=serial,semispace",
                     "--scale=0.0625", "--heaps=Recommended", "--invocations=1", "--work=0.01")
        serial, semispace = (run["result"]["config"] for run in self.runs())
        self.assertEqual((serial["heap_max"], serial["young_max"], serial["survivor_max"]),
                         (64 << 20, 8 << 20, 1 << 20))
        self.assertEqual((semispace["heap_max"], semispace["warnings"]), (64 << 20, []))

    def test_dumps_and_plug_ins_are_found_beside_the_file_whatever_their_names(self):
        hprof = Writer()
        (self.folder / f"{AWKWARD}.hprof").write_bytes(hprof.dump(
            hprof.class_dump(1, fields=[REFERENCE]), hprof.root(2), hprof.instance(2, 1, (REFERENCE, 2))))
        shutil.copy(plugin("semispace")[1], self.folder / f"{AWKWARD}.so")
        self.out = self.folder / AWKWARD
        self.succeed(*self.study(f"workloads = '''{AWKWARD}.hprof'''\nplugins = '''{AWKWARD}.so'''\n"
                                 "collectors = 'semispace'\ninvocations = 1"))
        [run] = self.runs()
        self.assertEqual(run["result"]["summary"]["live_objects"], 2)
        self.assertEqual(run["result"]["config"]["warnings"], [])
        self.assertEqual(read(self.out / "study.json")["workloads"][0]["shape"]["reachable_objects"], 2)
        self.succeed("sweep", self.out / "study.toml", "--out", self.out, "--invocations=2")
        self.assertEqual([run["workload"] for run in self.runs()], [f"{AWKWARD}.hprof"] * 2)

    def test_each_kind_of_failure_is_recorded_and_the_study_goes_on(self):
        study = (*self.study(TINY), "--invocations=1", *plugin("planted_bugs"), *plugin("nogc"),
                 *plugin("every_part"))
        self.succeed(*study, "--collectors=nogc,serial", "--heaps=4m")
        self.assertEqual([run["outcome"] for run in self.runs()], ["out_of_memory", "ok"])

        shutil.rmtree(self.out)
        self.succeed(*study, "--workloads=fickle", "--collectors=hang", "--timeout=1")
        self.assertEqual([run["outcome"] for run in self.runs()], ["timeout"])

        shutil.rmtree(self.out)
        for _ in range(2):
            self.succeed(*study, "--workloads=fickle", "--collectors=serial,parnew,crash", status=1)
        self.assertEqual([run["outcome"] for run in self.runs()[:2]], ["ok", "wrong_result"])
        self.assertRegex(self.runs()[2]["detail"], "signal 11|Sanitizer|ABORTING")

    def test_a_machine_is_described_with_no_more_than_the_named_variables(self):
        self.succeed(*self.study(TINY), env=os.environ | {"HWLOC_HIDE_ERRORS": "1", "SECRET": "hunter2"})
        machine = read(self.out / "machines" / f"{self.runs()[0]['machine']}.json")
        self.assertEqual(machine["environment"], {"HWLOC_HIDE_ERRORS": "1"})
        self.assertEqual({cpu["number"] for cpu in machine["cpus"]}, os.sched_getaffinity(0))
        for run in self.runs():
            self.assertTrue(0 <= run["leftover_load"] <= run["load_average"], run)

    def test_the_ready_studies_are_sound_and_a_dry_run_writes_nothing(self):
        studies = list((ROOT / "examples" / "studies").glob("*.toml"))
        self.assertTrue(studies)
        for study in studies:
            self.assertGreater(self.json_of("sweep", study, "--dry-run", "--out", self.out)["invocations"], 1)
        self.assertFalse(self.out.exists())


class Resuming(StudyTest):
    def test_a_changed_study_plug_in_build_or_machine_is_refused(self):
        library = shutil.copy(plugin("nogc")[1], self.folder)
        study = (*self.study(TINY), "--plugin", library)
        self.succeed(*study)
        self.record_files()[0].unlink()
        self.assert_refused((*study, "--scale=0.003"), '"scale" has changed')
        self.assert_refused((*study, "--heaps=18m"), "heap of the study has changed")
        done = self.succeed(*study, status=2, env=os.environ | {"HWLOC_HIDE_ERRORS": "1"})
        self.assertIn("another machine", done.stderr)
        self.pretend_another_build()
        self.assert_refused(study, "the build of gclab has changed")
        shutil.copy(plugin("semispace")[1], library)
        self.assert_refused(study, "a plug-in has changed")
        self.assertEqual(len(self.runs()), 1)

    def test_a_second_sweep_keeps_out_of_a_folder_in_use(self):
        study = (*self.study(TINY), "--invocations=100000")
        self.start(*study)
        await_result(self.record_files)
        self.assert_refused(study, "another sweep is running")

    def test_threads_that_were_dropped_or_added_are_a_change(self):
        for first, second in ((("--threads=1",), ()), ((), ("--threads=1",))):
            shutil.rmtree(self.out, ignore_errors=True)
            self.succeed(*self.study(TINY), "--invocations=1", *first)
            self.assert_refused((*self.study(TINY), "--invocations=1", *second), '"threads" has changed')

    def test_a_plan_that_holds_the_default_thread_count_goes_on_with_it(self):
        self.succeed(*self.study(TINY), "--threads=3")
        plan = read(self.out / "study.json")
        del plan["settings"]["default_threads"]
        (self.out / "study.json").write_text(json.dumps(plan))
        self.record_files()[0].unlink()
        self.succeed(*self.study(TINY))
        self.assertEqual([run["threads"] for run in self.runs()], [3, 3])


class StudyFile(StudyTest):
    def test_as_people_save_and_type_it(self):
        expected = self.json_of(*self.study(TINY), "--dry-run")
        for text in ("\ufeff" + TINY, TINY.replace("\n", "\r\n\r\n"), TINY.replace('["trees"]', '"Trees"'),
                     TINY.replace("collectors", "Collectors").replace("serial", "SERIAL"), TINY.rstrip()):
            self.assertEqual(self.json_of(*self.study(text), "--dry-run"), expected, text)

    def test_a_file_of_version_1_is_still_read(self):
        listed = self.json_of("sweep", FIXTURES / "studies" / "version-1.toml", "--dry-run")
        self.assertEqual((len(listed["cells"]), listed["invocations"]), (4, 12))

    def test_a_later_version_is_refused_before_its_new_keys(self):
        self.assert_refused(self.study("added = 1\nVersion = 2\n" + TINY),
                            ":2: this gclab reads studies of version 1, not 2", "needs a newer gclab")

    def test_stating_the_version_leaves_it_the_same_study(self):
        self.succeed(*self.study(TINY))
        self.assertIn("version = 1\n", (self.out / "study.toml").read_text())
        before = self.stamps(), read(self.out / "study.json")
        self.succeed(*self.study("version = 1\n" + TINY))
        self.assertEqual((self.stamps(), read(self.out / "study.json")), before)

    def test_flags_that_set_the_heap_or_the_threads_stand_for_those_keys(self):
        text = TINY.replace('heaps = ["16m"]', 'flags = ["-Xms32m -Xmx32m -XX:ParallelGCThreads=3"]')
        self.assertEqual(self.json_of(*self.study(text), "--dry-run")["cells"],
                         ["trees, serial, 3 threads, heap 32m"])

    def test_a_file_of_options_is_found_beside_the_study(self):
        (self.folder / "jvm.options").write_text(
            "# From production\n--add-opens java.base/java.io=ALL-UNNAMED\n-XX:SurvivorRatio=2\n"
            "\"-Dgreeting=it's me\"\n")
        self.succeed(*self.study(TINY + "flags = '@jvm.options'"), "--invocations=1")
        (self.folder / "jvm.options").unlink()
        self.succeed("sweep", self.out / "study.toml", "--out", self.out, "--invocations=2")
        self.assertEqual([run["result"]["provenance"]["given_flags"]["SurvivorRatio"] for run in self.runs()],
                         ["2", "2"])

    def test_a_deployments_line_runs_as_pasted_and_leaves_the_study_its_logs(self):
        line = ("java -Xms8m -Xmx32m -XX:+UseG1GC -Xloggc:/var/log/app/gc.log -XX:+UseGCLogFileRotation "
                "-Xlog:gc*:file=gc.log -jar app.jar")
        text = TINY.replace('heaps = ["16m"]\n', "").replace("serial", "g1").replace("= 2", "= 1")
        for place in ("", "[variant.g1]\n"):
            shutil.rmtree(self.out, ignore_errors=True)
            done = self.succeed(*self.study(f"{text}{place}flags = '{line}'"))
            self.assertIn("-Xms8m has no effect", done.stderr)
            self.assertEqual(done.stderr.count("is left out"), 3)
            config = self.runs()[0]["result"]["config"]
            self.assertEqual((config["collector"], config["heap_initial"]), ("g1", 32 << 20))
            self.assertEqual([path.name for path in self.out.glob("runs/0/0/gc.log*")], ["gc.log"])

    def test_a_share_of_the_memory_is_the_heap_unless_the_study_has_one(self):
        flags = "flags = '-XX:MaxRAM=1g -XX:MaxRAMPercentage=50'"
        listed = self.json_of(*self.study(TINY.replace('heaps = ["16m"]', flags)), "--dry-run")
        self.assertEqual(listed["cells"], ["trees, serial, default threads, heap 512m"])
        self.assertIn("MaxRAMPercentage=50 has no effect",
                      self.succeed(*self.study(TINY + flags), "--dry-run").stderr)

    def test_a_heap_is_spelled_as_a_scenarios_sizes_are(self):
        for size in ("64MB", "64mb", "64MiB", "65536KB", "67108864B"):
            self.assert_refused(self.study(TINY.replace('"16m"', f'"64m", "{size}"')),
                                f'"{size}" is the same as "64m"')

    def test_a_mistake_is_named_with_its_line_before_anything_runs(self):
        for old, new, phrase in (
            ("collectors", "colectors", ':2: unknown key "colectors"; did you mean "collectors"'),
            ('"serial"', '"serial",\n"paralel"',
             ':3: there is no collector "paralel"; did you mean "parallel"'),
            ('"serial"', '"serial", "DefNew+Tenured"', ':2: "DefNew+Tenured" is the same as "serial"'),
            ('"trees"', '"tres"', ':1: there is no workload "tres"; did you mean "trees"'),
            ('"trees"', '"absent.hprof"', ":1: cannot read the heap dump"),
            ('["trees"]', "[]", ':1: "workloads" is empty'),
            ('["trees"]', '[["trees"]]', ':1: "workloads" needs a word'),
            ('"trees"', "trees", ":1: "),
            ('"16m"', "2", ':3: a heap is a multiple of the minimum, such as "2x"'),
            ('"16m"', '"0x"', ":3: a heap's multiple takes a number"),
            ("0.002", "nan", ":4: scale takes a number"),
            ("= 2", "= 2.5", ":5: invocations takes a whole number"),
            ("= 2", "= 1000000\nthreads = [1, 2]", "the limit is 1000000"),
            ("= 2", "= 2\nScale = 1", "is there twice"),
            ("= 2", "= 2\nthreads = [0]", ":6: threads takes a whole number from 1"),
            ("= 2", "= 2\nflags = ['-XX:+UseNUMAA']", ":6: Unrecognized VM option 'UseNUMAA'"),
            ("= 2", "= 2\nflags = ['-Xmx1g']", ':3: both "heaps" and a flag'),
            ("= 2", "= 2\nflags = ['-XX:+UseParallelGC']", "contradicts -XX:+UseParallelGC"),
            ("= 2", "= 2\nplugins = ['absent.so']", ":6: cannot load the plug-in"),
            ("= 2", "= 2\nmutators = [1, 0]", ":6: mutators takes a whole number from 1"),
            ("= 2", "= 2\nwork = [2, 2.0]", ':6: "2" is in "work" twice'),
            ("= 2", "= 2\nbaseline = 'seral'", ':6: unknown baseline "seral"; did you mean "serial"'),
            ("= 2", "= 2\nprecision = 2", ':6: precision is a share from "0.01%" to "50%"'),
            ("= 2", "= 2\nbudget = '1 week'", ':6: budget is a time, such as "90s"'),
            ("= 2", "= 2\n[workload.tres]\nwork = 2", ':6: there is no workload "tres"'),
            ("= 2", "= 2\n[workload.trees]\nheaps = 2", ':7: "heaps" is a key of the study'),
            ("workloads", "workload", ':1: did you mean "workloads"'),
            ("= 2", "= 2\nvary = 3", ":6: write [vary] as a table"),
            ("= 2", "= 2\n[vary]\nSurvivorRatoi = [4]", "SurvivorRatio"),
            ("= 2", "= 2\n[vary]\nUseTLAB = [0]", ":7: UseTLAB is true or false"),
            ("= 2", "= 2\n[vary]\nGCExecutor = ['gnag']", ':7: there is no GCExecutor "gnag"; did you mean'),
            ("= 2", "= 2\n[slurm]\npartiton = 'a'", ':7: unknown key "partiton"; did you mean "partition"'),
            ("scale", "[vary]\nscale", ':6: "invocations" is a key of the study, but stands below [vary]'),
            ("workloads", "[vary]\nWorkloads", "is a key of the study, but stands below [vary]; move it"),
            ("invocations", "[slurm]\ninvocations", ':6: "invocations" is a key of the study'),
            ("= 2", "= 2\n[vary]\npartition = 'a'", ':7: "partition" is no flag; it belongs below [slurm]'),
            ("= 2", "= 2\n[slurm]\noptions = '-M'", ":7: -M needs a cluster"),
            ("workloads", "#", 'the key "workloads" is missing'),
        ):
            with self.subTest(new[:60]):
                self.assert_refused(self.study(TINY.replace(old, new)), phrase)
                self.assertFalse(self.out.exists())

    def test_bad_options_and_files(self):
        self.assert_refused(self.study(TINY.encode("utf-16")), "not UTF-8")
        self.assert_refused(("sweep", self.folder, "--out", self.out), "cannot read", "Is a directory")
        self.assert_refused(("sweep", "--out", self.out), "give a study's file, or --workloads")
        self.assert_refused(self.study(TINY)[:2], "--out")
        self.assert_refused((*self.study(TINY), "--threads=x"), "--threads: threads takes a whole number")
        self.assert_refused((*self.study(TINY), "--vary=UseTLAB"), "--vary takes FLAG=A,B")
        self.assert_refused((*self.study(TINY), "--vary=seed=1,2"), "only flags can be varied")
        self.assert_refused((*self.study(TINY), "--executor=pbs"), "local or slurm")
