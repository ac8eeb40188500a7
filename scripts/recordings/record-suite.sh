#!/bin/bash
# Installs the suite of real programs from Debian's packages, and records each as DIR/PROGRAM.gcr, in about 13 minutes.
#
#   scripts/recordings/record-suite.sh [DIR] [PROGRAM...]    # build/recordings, and all that programs.toml states
set -euo pipefail
here=$(dirname -- "$(realpath -- "$0")")
# shellcheck source=scripts/packages.sh
source "$here/../packages.sh"

programs=(
  default-jdk-headless:javac:17 libxalan2-java:/usr/share/java/xalan2.jar libh2-java:/usr/share/java/h2.jar
  liblucene8-java:/usr/share/maven-repo/org/apache/lucene/lucene-core/8.x jython:/usr/share/java/jython.jar
  rhino:/usr/share/java/js.jar
)
inputs=(
  openjfx-source:/usr/share/openjfx/lib/src.zip docbook-xsl:/usr/share/xml/docbook/stylesheet/docbook-xsl
  libjs-uglify-js:/usr/share/javascript/uglify-js/uglify.js libjs-lunr:/usr/share/javascript/lunr/lunr.js
)
need python3:python.py:3.11 "${programs[@]}" "${inputs[@]}"
exec "$SYSTEM_PYTHON" -B "$here/record.py" "$@"
