# shellcheck shell=bash
# Sourced by ./batchmill and scripts/test, so that both choose the same JDK and back ends.

# Exports JAVA_HOME, and sets jdk_version to its feature release, such as 17.
find_jdk() {
  local java=java where="on the PATH" properties
  local advice="Install a JDK, 17 or later, and put it on the PATH or in JAVA_HOME."
  if [[ -n ${JAVA_HOME:-} ]]; then
    java=$JAVA_HOME/bin/java
    where="in JAVA_HOME ($JAVA_HOME)"
  fi
  if ! properties=$("$java" -XshowSettings:properties -version 2>&1); then
    echo "error: there is no working Java $where. $advice" >&2
    return 1
  fi
  JAVA_HOME=$(sed -n 's/^ *java\.home = //p' <<<"$properties")
  export JAVA_HOME
  jdk_version=$(sed -n 's/^ *java\.specification\.version = //p' <<<"$properties")
  jdk_version=${jdk_version#1.}
  if ((jdk_version < 17)); then
    echo "error: the Java $where is version $jdk_version. $advice" >&2
    return 1
  fi
}

# The TornadoVM SDK is built for one JDK.
tornado_is_usable() {
  [[ -n ${TORNADOVM_HOME:-} && $jdk_version == 25 ]]
}

# Runs the Maven wrapper of the current folder. TORNADOVM_HOME switches on a module that other JDKs
# cannot compile.
maven() (
  if [[ ! -x $JAVA_HOME/bin/javac ]]; then
    echo "error: the Java in $JAVA_HOME has no compiler. Install a JDK, 17 or later." >&2
    exit 1
  fi
  tornado_is_usable || unset TORNADOVM_HOME
  # Newer JDKs warn about the libraries of Maven and its plugins.
  export MAVEN_OPTS="-Dsun.misc.unsafe.memory.access=allow ${MAVEN_OPTS:-}"
  exec ./mvnw -B --no-transfer-progress "$@"
)

# Becomes a JVM that can run Flink. Takes the launcher's folder, a class path, a class and its arguments.
exec_java() {
  local root=$1 classpath=$2 flag tornado_flags
  local flags=("@$root/jobs/jvm.args" ${class_data_flags[@]+"${class_data_flags[@]}"})
  shift 2
  # Sampling reads all over the heap, which huge pages make cheaper.
  if grep -qs -e '\[madvise\]' /sys/kernel/mm/transparent_hugepage/enabled; then
    flags+=(-XX:+UseTransparentHugePages)
  fi
  # Flink's two actor systems would each wake a hundred times a second.
  flags+=(-Dpekko.scheduler.tick-duration=40ms)
  if [[ -t 2 && ${TERM:-dumb} != dumb ]]; then
    flags+=(-Dbatchmill.terminal=true)
  fi
  if tornado_is_usable; then
    tornado_flags=$("$root/scripts/tornado-flags" "$classpath")
    while IFS= read -r flag; do
      flags+=("$flag")
    done <<<"$tornado_flags"
    # A driver for the CPU, such as PoCL, then gets huge pages for the graph as the JVM does.
    export GLIBC_TUNABLES=glibc.malloc.hugetlb=1${GLIBC_TUNABLES:+:$GLIBC_TUNABLES}
    # OpenCL drivers install signal handlers, which must chain to the JVM's.
    if [[ -f $JAVA_HOME/lib/libjsig.so ]]; then
      export LD_PRELOAD=$JAVA_HOME/lib/libjsig.so${LD_PRELOAD:+:$LD_PRELOAD}
    fi
  fi
  # The user's flags are split at spaces but never taken for file patterns.
  set -f
  # shellcheck disable=SC2086
  exec "$JAVA_HOME/bin/java" "${flags[@]}" ${BATCHMILL_OPTS:-} -cp "$classpath" "$@"
}
