#!/bin/bash
# Writes heap dumps of the JDK's own programs, and HotSpot's full pauses on each of those heaps.
set -euo pipefail

refuse() {
  cat >&2 <<EOF
$0: $1

usage: $0 [--dump NAME:SIZE]... JAVA_HOME OUTDIR [JVM flags...]

Writes OUTDIR/NAME.hprof and OUTDIR/NAME.gc.json. It needs JDK 7 or later.
NAME is xslt or dom, whose SIZE is lines of XML, or javac, whose SIZE is source files.
The defaults are xslt:2000, javac:1000 and dom:34000, and the flag -XX:+UseSerialGC.
EOF
  exit 2
}

dumps=()
while [[ ${1-} == --dump ]]; do
  [[ ${2-} =~ ^(xslt|javac|dom):[1-9][0-9]{0,8}$ ]] || refuse "--dump takes NAME:SIZE, not \"${2-}\""
  dumps+=("$2")
  shift 2
done
((${#dumps[@]} > 0)) || dumps=(xslt:2000 javac:1000 dom:34000)
(($# >= 2)) || refuse "name a JDK and a folder"
[[ -x $1/bin/javac ]] || refuse "$1 is not a JDK: it has no bin/javac"

here=$(dirname -- "$(realpath -- "$0")")
jdk=$(realpath -- "$1")
mkdir -p -- "$2"
CDPATH='' cd -- "$2"
shift 2
(($# > 0)) || set -- -XX:+UseSerialGC

classes=$(mktemp -d classes.XXXXXX)
trap 'rm -rf "$classes"' EXIT
cp "$here/DumpDriver.java" "$classes"
path=$classes
if [[ -f $jdk/lib/tools.jar ]]; then path+=:$jdk/lib/tools.jar; fi # javac's API, up to JDK 8.

# An empty environment keeps the caller's out of the dump, and JAVA_TOOL_OPTIONS out of the pauses.
env -i "$jdk/bin/javac" -J-XX:TieredStopAtLevel=1 -cp "$path" "$classes/DumpDriver.java"
for dump in "${dumps[@]}"; do
  name=${dump%:*}
  rm -f "$name.hprof" # The JVM refuses to overwrite it.
  env -i "$jdk/bin/java" -Xms1g -Xmx1g -XX:+TieredCompilation -XX:TieredStopAtLevel=1 "$@" -cp "$path" \
    DumpDriver "$name" "${dump#*:}" "$classes/DumpDriver.java" "$name.hprof" | tee "$name.gc.json"
done
