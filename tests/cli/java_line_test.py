"""A `java` line of JDK 8 to 25, pasted among gclab's own words."""

import shlex

from support import SMALL, CliTest

MIB = 1 << 20
# Each with its collector, and its largest heap in MiB.
DEPLOYMENTS = (
    ("""/opt/jdk/bin/java -Xmx1G -Xms1G -server -XX:+UseG1GC -XX:MaxGCPauseMillis=20 -XX:MaxInlineLevel=15
     -XX:InitiatingHeapOccupancyPercent=35 -XX:+ExplicitGCInvokesConcurrent -Djava.awt.headless=true
     -cp '/opt/broker/libs/*' kafka.Kafka config/server.properties --override broker.id=1""", "g1", 1024),
    ("""-ea -da:net.openhft... -XX:+UseThreadPriorities -Xss256k -XX:+AlwaysPreTouch -XX:-UseBiasedLocking
     -XX:+UseConcMarkSweepGC -XX:+CMSParallelRemarkEnabled -XX:CMSInitiatingOccupancyFraction=75 -Xmx4g
     --add-exports java.base/jdk.internal.ref=ALL-UNNAMED --add-opens java.base/sun.nio.ch=ALL-UNNAMED
     -XX:-RestrictContended -javaagent:lib/jamm.jar -XX:OnOutOfMemoryError='kill -9 %p'""", "cms", 4096),
    ("""java -XX:+UseG1GC -XX:G1PeriodicGCInterval=60000 -XX:MinHeapSize=64m -XX:MaxRAM=2g -p lib -Xshare:auto
     -XX:MaxRAMPercentage=75 -XX:+UseCompactObjectHeaders --enable-native-access=ALL-UNNAMED --enable-preview
     --sun-misc-unsafe-memory-access=allow -XX:StartFlightRecording:filename=a.jfr,maxsize=1g -XX:-UseZGC
     -XX:+ShowCodeDetailsInExceptionMessages --add-modules jdk.incubator.vector -m app/org.app.Main -d""",
     "g1", 1536),
    ("""java -ms64m -mx512m -verbosegc -noverify -XX:-UseSplitVerifier -XX:MaxPermSize=256m -XX:+UseSerialGC
     -classpath bin/bootstrap.jar -Xrunjdwp:transport=dt_socket,server=y Bootstrap start""", "serial", 512),
    ("java -Xmx2g -XX:+UseParallelGC -XX:UseSVE=0 -jar server.jar --nogui -Xmx1g @none", "parallel", 2048),
)


class JavaLine(CliTest):
    def test_the_lines_of_deployments_give_their_collector_and_heap(self):
        for line, collector, mebibytes in DEPLOYMENTS:
            with self.subTest(line):
                sizes = self.json_of("sizes", *shlex.split(line))
                self.assertEqual((sizes["collector"], sizes["heap_max"]), (collector, mebibytes * MIB))

    def test_gclab_s_own_words_may_stand_on_either_side(self):
        done = self.succeed("--add-opens", "a/b=c", "run", "-cp", "lib", "-Xshare:on", *SMALL,
                            "-jar", "app.jar", "trees", "--port", "80", "--collector", "serial")
        self.assertRegex(done.stdout, r"workload +trees, scale 0.02.*\ncollector +serial")
        self.assertIn("-jar app.jar --port 80 has no effect", done.stderr)
        self.assertIn("-Xshare:on has no effect", done.stderr)

    def test_an_old_spelling_sets_today_s_flag(self):
        flags = self.json_of("flags", "-verbosegc", "-Xmaxf0.5", "-XX:-UseGCTimeLimit")["flags"]
        self.assertEqual({flag["name"]: flag["value"] for flag in flags if flag["origin"] == "given"},
                         {"PrintGC": True, "MaxHeapFreeRatio": 50, "UseGCOverheadLimit": False})

    def test_a_slip_is_still_refused(self):
        for line, phrase in (("--colector g1", 'did you mean "--collector"?'), ("Xmx1g -Xms1g", "Xmx1g"),
                             ("--add-open a/b=c", "--add-open;"), ("java -Xmx 1g", "1g"), ("-mxx", "-mxx"),
                             ("-XX:G1PeriodicGCIntervall=5", "'-XX:G1PeriodicGCInterval="),
                             ("-XX:+UseCompactObjectHeader", "'-XX:+UseCompactObjectHeaders'"),
                             ("-XX:MaxRAMPercentage=75%", "such as 75"), ("-cp", "-cp needs a value"),
                             ("--add-opens -Xmx1g", "--add-opens needs a value"),
                             ("-XX:MinHeapSize=8m --dialect jdk7", "The jdk7 dialect lacks it")):
            with self.subTest(line):
                self.assert_refused(["sizes", *line.split()], phrase)
        self.assert_refused(["workloads", "--enable-preview"], "takes no HotSpot flags")
        self.assert_refused(["workloads", "@file"], "not expected: @file")

    def test_no_collector_stands_in_for_one_that_gclab_lacks(self):
        for flag in ("-XX:+UseZGC", "-XX:+UseEpsilonGC"):
            for others in ([], ["-XX:+IgnoreUnrecognizedVMOptions"], ["--collector", "g1"]):
                self.assert_refused(["sizes", flag, *others], f"Option {flag} not supported")

    def test_notes_say_where_a_later_jdk_would_differ(self):
        [note] = self.json_of("sizes", "-XX:+UseG1GC", "-XX:G1PeriodicGCInterval=1000")["warnings"]
        self.assertIn("starts no cycle by the clock", note)
        [note] = self.json_of("sizes", "-XX:MaxRAM=64g", "-XX:MaxRAMPercentage=75")["warnings"]
        self.assertRegex(note, "asks for 49152m.*add -XX:-UseCompressedOops")
