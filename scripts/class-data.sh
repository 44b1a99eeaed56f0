# shellcheck shell=bash
# Sourced by ./batchmill: keeps Java's class-data archive, from which a JVM maps the classes that it
# would otherwise unzip, parse and verify at every start.

# Becomes a small job, which writes the classes that it has loaded to classes.jsa in a folder.
record_classes() {
  local root=$1 classpath=$2 work=$3
  printf 'src,dst\n1,2\n2,3\n3,4\n4,5\n' >"$work/edges.csv"
  printf 'to be\nor not\n' >"$work/lines.txt"
  cat >"$work/job.yaml" <<'JOB'
flink: {rest.bind-port: 0}
feeds:
  edges: {kind: graph, input: {file: edges.csv}, output: {dir: edges}, fanouts: [2, 2], negatives: 1, batch-size: 2}
  lines: {kind: text, input: {file: lines.txt}, output: {dir: lines}}
JOB
  # The user's own flags may name an agent or a port, which are not meant for this job.
  class_data_flags=("-XX:ArchiveClassesAtExit=$work/classes.jsa" "-Djava.io.tmpdir=$work" -XX:TieredStopAtLevel=1)
  BATCHMILL_OPTS='' exec_java "$root" "$classpath" io.batchmill.jobs.cli.Main run "$work/job.yaml"
}

size_of() {
  echo $(($(wc -c <"$1")))
}

# Prints the archive with this stem, if it is the user's own and whole. Its name ends in its size,
# because JDK 17 crashes on one that is cut short.
whole_archive() {
  local archive
  for archive in "$1".*.jsa; do
    if [[ -O $archive && $archive == "$1.$(size_of "$archive").jsa" ]]; then
      echo "$archive"
      return
    fi
  done 2>/dev/null
}

# Renames a whole archive into place, so that other launchers can do the same meanwhile. One that
# cannot be made is left empty, so that no later start tries again.
make_class_data() (
  local root=$1 classpath=$2 stem=$3 work
  work=$(mktemp -d "${stem%/*}/incoming.XXXXXX" 2>/dev/null) || return 0
  trap 'rm -rf "$work"' EXIT
  trap 'exit 130' INT
  trap 'exit 143' TERM
  if [[ -t 2 ]]; then
    echo "Preparing a faster start; this happens once ..." >&2
  fi
  if ! (record_classes "$root" "$classpath" "$work") </dev/null >/dev/null 2>&1 || [[ ! -f $work/classes.jsa ]]; then
    rm -f "$work/classes.jsa"
    : >"$work/classes.jsa"
  fi
  rm -f "${stem%-*}"-*.jsa 2>/dev/null || true
  mv -f "$work/classes.jsa" "$stem.$(size_of "$work/classes.jsa").jsa" 2>/dev/null || true
)

# Whether the launcher's arguments are "run" and a job file, unlike a wrong call or one for help.
runs_a_job() {
  local argument
  [[ ${1:-} == run ]] || return 1
  for argument; do
    [[ ! -f $argument ]] || return 0
  done
  return 1
}

# Sets class_data_flags. Takes the launcher's folder, a class path, a folder for archives and the
# launcher's arguments. Any command uses an archive, but only "run" waits for one to be made.
find_class_data() {
  local root=$1 classpath=$2 folder=$3 stem archive jars owner contents
  shift 3
  # TornadoVM's module path rules an archive out, and the user may have chosen another.
  if [[ $folder == off || ${BATCHMILL_OPTS:-} =~ -Xshare|Archive|AOT ]] || tornado_is_usable; then
    return 0
  fi
  IFS=: read -r -a jars <<<"${classpath%/\*}"
  owner=$(cksum <<<"$UID $root $JAVA_HOME")
  contents=$({ LC_ALL=C TZ=UTC ls -lLi "${jars[@]}" "$JAVA_HOME/lib/modules" || true; cat "$root/jobs/jvm.args"; } 2>&1 | cksum)
  stem=$folder/classes-${owner%% *}-${contents%% *}
  archive=$(whole_archive "$stem")
  if [[ -z $archive ]] && runs_a_job "$@" && mkdir -p "$folder" 2>/dev/null; then
    make_class_data "$root" "$classpath" "$stem" || (($? < 128))
    archive=$(whole_archive "$stem")
  fi
  if [[ -s $archive ]]; then
    # A JVM that cannot use the archive starts without it, and need not say so.
    # shellcheck disable=SC2034 # exec_java reads it.
    class_data_flags=("-XX:SharedArchiveFile=$archive" '-Xlog:cds*=off')
  fi
}
