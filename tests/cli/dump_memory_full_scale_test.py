"""Besides the heap, a dump needs at most 3 times its rebuilt graph and 64 MiB."""

from hprof_writer import Writer
from support import CliTest

MIB = 1 << 20


class Memory(CliTest):
    def test_the_smallest_objects_out_of_order_and_all_of_them_roots(self):
        hprof, count, heap = Writer(), 4_000_000, 128 * MIB
        instance, root = hprof.instance(2, 1), hprof.root(2)
        parts = bytearray()
        for number in range(count):
            own = hprof.ids(2 + number * 1_000_003 % count)
            parts += instance[:1] + own + instance[1 + len(own):] + root[:1] + own
        path = self.scratch() / "tiny-objects.hprof"
        path.write_bytes(hprof.dump(hprof.class_dump(1), parts))

        result = self.json_of("run", str(path), f"-Xms{heap}", f"-Xmx{heap}", "-XX:+AlwaysPreTouch",
                              "-XX:+AlwaysTenure")

        self.assertEqual(result["summary"]["live_objects"], count + 1)
        self.assertLess(result["provenance"]["peak_rss"] - heap, 3 * result["dump"]["bytes"] + 64 * MIB)
