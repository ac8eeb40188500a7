"""The record of a long run: it takes bounded memory, and a result has all of it."""

import os
import resource

from support import CliTest, parse_json

MIB = 1 << 20


class LongRun(CliTest):
    def replay(self, collections, *options, **more):
        scenario = self.saved("s.gcs", f"flags -Xmx16m -XX:+UseSerialGC\nrepeat {collections}\ngc\nend\n")
        return self.succeed("replay", scenario, *options, **more)

    def test_it_fits_where_a_short_one_does(self):
        def cap():
            resource.setrlimit(resource.RLIMIT_DATA, (80 * MIB, 80 * MIB))
        folder = self.scratch()
        self.assertRegex(self.replay(200_000, preexec_fn=cap).stdout, r"\npauses +200000 ")
        self.replay(30_000, "--json", folder / "r.json", "--trace", folder / "t.json", preexec_fn=cap)

        result = parse_json((folder / "r.json").read_text())
        self.assertEqual([one["pause"] for one in result["collections"]], list(range(30_000)))
        self.assertAlmostEqual(sum(one["seconds"] for one in result["collections"]),
                               result["summary"]["pause_seconds"])
        events = parse_json((folder / "t.json").read_text())["traceEvents"]
        self.assertEqual(sum(event.get("cat") == "collection" for event in events), 30_000)
        self.assertEqual(sorted(os.listdir(folder)), ["r.json", "t.json"])

    def test_it_is_whole_though_its_file_fails(self):
        def cap():
            resource.setrlimit(resource.RLIMIT_FSIZE, (MIB, MIB))
        nowhere = os.environ | {"TMPDIR": str(self.scratch() / "missing")}
        for fault in ({"env": nowhere}, {"preexec_fn": cap}):
            done = self.replay(5000, "--json", "-", **fault)
            collections = parse_json(done.stdout)["collections"]
            self.assertEqual([one["pause"] for one in collections], list(range(5000)))
            self.assertIn("stayed in memory", done.stderr)
        beside = self.replay(5000, "--json", "-", "--trace", self.scratch() / "t.json", env=nowhere)
        self.assertEqual(beside.stderr, "")
