#!/bin/sh
# A quick test runner for the tiny Python project in fixtures_test.go, which reports as pytest does.
# It evaluates the expression that m.py returns, and checks it against each "assert double(N) == M".

case $PYTEST_ADDOPTS in *" -k "*) only=${PYTEST_ADDOPTS##* -k } ;; esac
cr=$(printf '\r')
while read -r word rest; do
	[ "$word" = return ] && formula=${rest%"$cr"}
done <m.py

status=0
for file in test_*.py; do
	[ -f "$file" ] || continue
	while IFS=' ()' read -r word name n _ want; do
		case $word in
		import) # Nothing can be imported, so the file does not load.
			printf '= short test summary info =\nERROR %s\n=\n' "$file"
			status=1
			break
			;;
		def) test=$name ;;
		assert)
			[ "${only:-$test}" = "$test" ] || continue
			if [ $(($formula)) = "$want" ]; then
				echo "$file::$test PASSED"
			else
				echo "$file::$test FAILED"
				status=1
			fi
			;;
		esac
	done <"$file"
done
echo spoilt >m.py # What a test run writes must reach neither a commit nor the next run.
exit $status
