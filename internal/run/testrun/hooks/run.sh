#!/bin/sh
# Runs a repository's test command, and gathers its JUnit XML files in $SOTTO_FILES: those of sotto's own reporters in
# results/, and copies of those that it wrote in the work tree in tree/. It takes these variables:
#
#   SOTTO_LINE           The command. This script's arguments are passed on to it.
#   SOTTO_RESULTS        The repository's own result files, as patterns for find, one on each line.
#   SOTTO_NODE_REPORTER  Options to go with sotto's reporter for node --test. Without any, it is not used.
#   SOTTO_NODE_OPTIONS   Other options for Node.
#   SOTTO_TEST_PATTERN, SOTTO_TEST_WORD, SOTTO_TEST_FILES  The tests to select, for preload.cjs and wrapper.sh.

# shellcheck disable=SC2089,SC2090 # The quotes in NODE_OPTIONS are for Node to read.

files=$SOTTO_FILES
mkdir "$files/bin" "$files/results" "$files/tree"
chmod +x "$files/hooks/wrapper.sh"
for program in cargo node python python3; do
	command -v "$program" >/dev/null && ln -s ../hooks/wrapper.sh "$files/bin/$program"
done
SOTTO_NODE_OPTIONS="--require=\"$files/hooks/preload.cjs\" $SOTTO_NODE_OPTIONS"
[ -z "$SOTTO_NODE_REPORTER" ] ||
	SOTTO_NODE_OPTIONS="$SOTTO_NODE_OPTIONS --test-reporter=\"$files/hooks/node.cjs\" $SOTTO_NODE_REPORTER"
export SOTTO_ROOT="$PWD" SOTTO_NODE_OPTIONS NODE_OPTIONS="$NODE_OPTIONS $SOTTO_NODE_OPTIONS"

# Gradle does not run tests again while their results are there.
find . \( -name node_modules -o -name .git -o -name src \) -prune -o \
	-type f -path '*/build/test-results/*/TEST-*.xml' -exec rm -f {} + 2>/dev/null

# Only a file that is newer than this one is read. Waiting for the clock to move makes every new file so.
: >"$files/start"
until touch "$files/now" && [ -n "$(find "$files/now" -newer "$files/start")" ]; do
	[ -e "$files/now" ] || break
done

# pytest writes to a pipe, so that a second run of it does not replace the results of the first.
mkfifo "$files/pytest"
cat <"$files/pytest" >"$files/results/pytest.xml" &
exec 9>"$files/pytest"
PATH="$files/bin:$PATH" sh -c "$SOTTO_LINE" sh "$@" 9>&-
status=$?
exec 9>&-
wait
[ -s "$files/results/pytest.xml" ] || rm -f "$files/results/pytest.xml"

set -f
IFS='
'
set -- -type f -name '*.xml' -exec grep -q '<testsuite' {} \;
[ -z "$SOTTO_RESULTS" ] || set -- -path ''
for pattern in $SOTTO_RESULTS; do
	set -- "$@" -o -path "$pattern" -o -path "$pattern/*.xml"
done
# The copy is made here, where a link leads to nothing that the command could not read anyway. tar follows none.
find . \( -name node_modules -o -name .git \) -prune -o ! -type d -newer "$files/start" \( "$@" \) -print0 \
	2>/dev/null >"$files/found"
if [ -s "$files/found" ]; then
	{ tar -c -f - --null -T "$files/found" || : >"$files/incomplete"; } 2>/dev/null | head -c 134217728 |
		tar -x -o -f - -C "$files/tree" 2>/dev/null || : >"$files/incomplete"
fi
exit "$status"
