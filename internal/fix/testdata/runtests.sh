#!/bin/sh
# A quick test runner for the tiny Python project in fixtures_test.go, which writes JUnit XML as pytest does.
# It evaluates the expression that m.py returns, and checks it against each "assert double(N) == M".

case $PYTEST_ADDOPTS in *" -k "*) only=${PYTEST_ADDOPTS##* -k } ;; esac
cr=$(printf '\r')
while read -r word rest; do
	[ "$word" = return ] && formula=${rest%"$cr"}
done <m.py

status=0
cases=
report() { cases="$cases<testcase file='$file' classname='$1' name='$2'>$3</testcase>"; }
for file in test_*.py; do
	[ -f "$file" ] || continue
	while IFS=' ()' read -r word name n _ want; do
		case $word in
		import) # Nothing can be imported, so the file does not load.
			report '' "${file%.py}" '<error message="collection failure"/>'
			status=1
			break
			;;
		def) test=$name ;;
		assert)
			[ "${only:-$test}" = "$test" ] || continue
			if [ $(($formula)) = "$want" ]; then
				report "${file%.py}" "$test"
			else
				report "${file%.py}" "$test" "<failure message='assert $(($formula)) == $want'/>"
				status=1
			fi
			;;
		esac
	done <"$file"
done
echo "<testsuite name='pytest'>$cases</testsuite>" >junit.xml
echo spoilt >m.py # What a test run writes must reach neither a commit nor the next run.
exit $status
