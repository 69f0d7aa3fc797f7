#!/bin/sh
# Stands on PATH for cargo, node and python, and runs the real one so that it lists its tests. This reaches a runner
# behind make or a package's script, which can be given no arguments and may replace any variable.

program=${0##*/}
bin=${0%/*}
while case :$PATH in *":$bin:"*) ;; *) false ;; esac do
	PATH=${PATH%%"$bin:"*}${PATH#*"$bin:"}
done

case "$program $*" in
"node "*)
	case $NODE_OPTIONS in
	*/hooks/preload.cjs*) ;;
	*) export NODE_OPTIONS="$NODE_OPTIONS $SOTTO_NODE_OPTIONS" ;;
	esac
	program=${SOTTO_NODE:-node}
	;;
python*" -m unittest" | python*" -m unittest "*)
	set -- "$@" -v
	;;
"cargo test" | "cargo test "* | "cargo +"*" test" | "cargo +"*" test "*)
	# Without --no-fail-fast, a failure hides every later test program. With --quiet, no test that passes is named.
	more=--no-fail-fast
	for argument; do
		shift
		case $argument in
		-q | --quiet | --no-fail-fast) ;;
		--) set -- "$@" ${more:+"$more"} -- && more= ;;
		*) set -- "$@" "$argument" ;;
		esac
	done
	set -- "$@" ${more:+"$more" --} ${SOTTO_TEST_WORD:+"$SOTTO_TEST_WORD"}
	;;
esac
exec "$program" "$@"
