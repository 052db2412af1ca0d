# shellcheck shell=bash
# Source this file from the project's root, after jdk.sh.

# Builds the NAR, assembles NiFi, and replaces this shell with a main class of the sandbox module.
run_in_sandbox() {
    local main=$1 target=nifi-incremental-sandbox/target log=.sandbox/build.log
    shift
    if ! command -v mvn >/dev/null; then
        echo "Maven was not found. Install Maven 3.8.7 or later, and put mvn on PATH." >&2
        exit 1
    fi
    source scripts/lib/node.sh
    echo "Building the NAR and assembling NiFi. The first time, the downloads take a few minutes (see $log) ..."
    mkdir -p .sandbox
    if ! mvn --batch-mode --no-transfer-progress -DskipTests pre-integration-test >"$log" 2>&1; then
        tail -n 40 "$log" >&2
        echo "The build failed. Its whole output is in $log." >&2
        exit 1
    fi
    local tests=$target/test-classes:nifi-incremental-processors/target/test-classes
    exec java --enable-native-access=ALL-UNNAMED -classpath "$target/classes:$(<"$target/classpath.txt"):$tests" \
        "io.incremental.nifi.sandbox.$main" "$@"
}
