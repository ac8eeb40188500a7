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

    def test_a_record_that_cannot_be_kept_gives_no_result_rather_than_a_part(self):
        def cap():
            resource.setrlimit(resource.RLIMIT_FSIZE, (MIB, MIB))
        earlier = self.saved("r.json", "earlier")
        done = self.replay(5000, "--json", earlier, preexec_fn=cap, status=2)
        self.assertIn("cannot write the record of the collections", done.stderr)
        self.assertRegex(done.stdout, r"\npauses +5000 ")
        with open(earlier) as file:
            self.assertEqual(file.read(), "earlier")

    def test_only_a_long_one_on_standard_output_needs_the_temporary_folder(self):
        nowhere = os.environ | {"TMPDIR": str(self.scratch() / "missing")}
        self.replay(10, "--json", "-", env=nowhere)
        self.replay(5000, env=nowhere)
        self.assertIn("missing", self.replay(5000, "--json", "-", env=nowhere, status=2).stderr)
