#!/usr/bin/env bash
# run.sh PROGRAMS_FOLDER NAME [LIBFUZZER OPTIONS]: runs one fuzzer from fresh seeds. An input that fails is left in the
# current folder.
set -euo pipefail
programs=$1 name=$2
shift 2

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/corpus"
"$programs/fuzz_seeds" "$name" "$scratch/corpus"

length=-runs=4000
[[ ${PLUMBCL_TEST_FULL-} == 1 ]] && length=-max_total_time=300
TMPDIR=$scratch "$programs/${name}_fuzzer" -seed=1 -verbosity=0 -print_funcs=0 "$length" "$@" "$scratch/corpus"
