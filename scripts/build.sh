# shellcheck shell=bash
# Sourced by ./batchmill in a checkout: builds what has changed in $root, and sets classpath.

built=${root:?}/target/launcher
modules=(cli jobs connectors broker formats operators core)
if tornado_is_usable; then
  modules+=(tornado-kernels)
fi

# Lists what the build reads; the arguments are further tests for find.
sources() {
  local module
  find pom.xml "$@"
  for module in "${modules[@]}"; do
    find "$module/pom.xml" "$module/src/main" -type f "$@"
  done
}

# The stamp lists the sources, so that one that is added or removed counts as a change.
is_fresh() {
  local jar jars
  [[ -f $built/stamp && -f $built/libraries ]] || return 1
  [[ $(sources | sort) == "$(<"$built/stamp")" && -z $(sources -newer "$built/stamp") ]] || return 1
  IFS=: read -r -a jars <<<"$(<"$built/libraries")"
  for jar in "${modules[@]}"; do
    jars+=("$built/$jar.jar")
  done
  for jar in "${jars[@]}"; do
    [[ -f $jar ]] || return 1
  done
}

# The lock is a link to its holder's process id: made in one step, and known to be stale after a kill.
take_lock() {
  local holder told=
  until ln -s "$$" "$built/lock" 2>/dev/null; do
    if [[ ! -w $built ]]; then
      echo "error: cannot build, because $built is not writable" >&2
      exit 1
    fi
    holder=$(readlink "$built/lock") || continue
    if [[ $holder != "$$" ]] && kill -0 "$holder" 2>/dev/null; then
      [[ -n $told ]] || echo "Waiting for the build in process $holder ..." >&2
      told=yes
      sleep 1
    elif [[ $(readlink "$built/lock") == "$holder" ]]; then
      rm -f "$built/lock"
    fi
  done
  trap 'rm -f "$built/lock"' EXIT
}

# Renames a copy into place, so that no later build rewrites a jar under a running job or broker.
keep() {
  cp "$1" "$built/incoming"
  mv "$built/incoming" "$built/$2"
}

build() {
  local module version
  echo "Building Batchmill; the first time, this downloads its libraries ..." >&2
  # Dated before the build, so that an edit during it is not missed.
  sources | sort >"$built/next-stamp"
  if ! maven -q -Dmaven.test.skip=true -pl "$(IFS=, && echo "${modules[*]}")" -am package \
    </dev/null >"$built/build.log" 2>&1; then
    head -n 30 "$built/build.log" >&2
    echo "error: the build failed; its whole log is $built/build.log" >&2
    exit 1
  fi
  version=$(sed -n 's/^version=//p' cli/target/maven-archiver/pom.properties)
  for module in "${modules[@]}"; do
    keep "$module/target/batchmill-$module-$version.jar" "$module.jar"
  done
  keep cli/target/libraries.classpath libraries
  mv "$built/next-stamp" "$built/stamp"
}

(
  cd "$root" || exit
  export LC_COLLATE=C
  if ! is_fresh; then
    mkdir -p "$built"
    take_lock
    # Another launcher may have built it meanwhile.
    if ! is_fresh; then
      build
    fi
  fi
)

classpath=
for module in "${modules[@]}"; do
  classpath+=$built/$module.jar:
done
classpath+=$(<"$built/libraries")
