"""What the tests of sweep and minheap share."""

import os
import subprocess
from pathlib import Path
from unittest import mock

from support import GCLAB, CliTest, parse_json

TINY = 'workloads = ["trees"]\ncollectors = ["serial"]\nheaps = ["16m"]\nscale = 0.002\ninvocations = 2\n'
AWKWARD = "a b 'c' \"d\" <script> $(touch x) `y` %j =z"


def read(path):
    return parse_json(Path(path).read_text())


class StudyTest(CliTest):
    def setUp(self):
        self.folder = self.scratch()
        self.out = self.folder / "out"
        self.enterContext(mock.patch.dict(os.environ, XDG_CACHE_HOME=str(self.folder / "cache")))

    def study(self, text):
        """The arguments that run it."""
        (self.folder / "study.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return "sweep", str(self.folder / "study.toml"), "--out", str(self.out)

    def start(self, *arguments):
        process = self.enterContext(subprocess.Popen([GCLAB, *arguments], stdout=subprocess.PIPE, text=True,
                                                     stderr=subprocess.STDOUT, start_new_session=True))
        self.addCleanup(process.kill)
        return process

    def record_files(self):
        return sorted(self.out.glob("runs/*/*/invocation.json"))

    def stamps(self):
        return {path: path.stat().st_mtime_ns for path in self.record_files()}

    def pretend_another_build(self):
        """As if gclab had been rebuilt since."""
        build = read(self.out / "study.json")["build"]["hash"]
        for path in (self.out / "study.json", *self.record_files()):
            path.write_text(path.read_text().replace(build, "0"))

    def runs(self):
        """Each invocation's record, with its cell's keys and its result."""
        cells = read(self.out / "study.json")["cells"]
        runs = []
        for path in self.record_files():
            record, result = read(path), path.with_name("result.json")
            runs.append(cells[record["cell"]] | record | {"result": read(result)
                                                          if result.exists() else None})
        return runs
