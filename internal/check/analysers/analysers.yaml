# The built-in analysers. An operator's settings take rows of the same form: see docs/using/analysers.md.
#
# A rule is listed only if its results mean a bug. It is major if the code is nearly always wrong, and minor, which by
# default keeps it in the summary, if that depends on something that the analyser cannot see.
analysers:
  - name: ruff
    install: pipx install ruff
    files: ["*.py", "*.pyw"]
    interpreters: [python, python3]
    suppression: '(?i)#\s*(?:noqa|ruff\s*:|flake8\s*:)'
    # Whole families are selected, because ruff refuses to start if it is given a code that its version lacks.
    # The target is Python 3.14 if ruff knows it. Since that version, an annotation may name what is defined later.
    # The names under builtins are those that gettext, IPython and type checkers supply.
    command: >-
      ruff check --isolated --no-cache --output-format sarif
      --target-version "$(ruff check --help | grep -o 'py31[0-4]' | tail -n 1)"
      --config 'builtins = ["_", "ngettext", "get_ipython", "display", "reveal_type", "WindowsError"]'
      --select F,B,S,PLE,PLW,RUF,ASYNC,SIM,T10 --ignore S101
    rules:
      - {ids: [invalid-syntax, E999], fatal: true}
      - severity: major
        category: bug
        ids: [
          F404, F407, F501, F502, F503, F505, F506, F507, F508, F509, F521, F524, F525, F601, F602, F621, F622, F631,
          F632, F633, F634, F701, F702, F704, F706, F707, F822, F823, F901,
          B002, B003, B006, B012, B016, B020, B022, B025, B029, B030, B031, B032, B035, B039,
          PLE0100, PLE0101, PLE0115, PLE0117, PLE0118, PLE0237, PLE0241, PLE0302, PLE0303, PLE0304, PLE0305, PLE0307,
          PLE0308, PLE0309, PLE0604, PLE0605, PLE0643, PLE1132, PLE1142, PLE1205, PLE1206, PLE1300, PLE1307, PLE1507,
          PLE1519, PLE1520, PLE1700, PLW0129, PLW0133, PLW0177, PLW0245, PLW0711, PLW1501, PLW2101,
          RUF008, RUF016, RUF024, RUF026, RUF034, ASYNC105,
        ]
      - {ids: [T100], message: Trace found, severity: major, category: bug}
      - {ids: [F821], severity: major, category: compile}
      # Tests compare and index inside "with raises(...)", for the exception alone.
      - {ids: [B015, ASYNC210, ASYNC251], severity: major, category: bug, skip_tests: true}
      - severity: major
        category: security
        skip_tests: true
        ids: [S201, S304, S305, S306, S307, S323, S501, S502, S505, S506, S507, S608, S609, S701]
      # These two also report a command that is a constant, in other words.
      - ids: [S602, S605]
        message: security issue|possible injection
        severity: major
        category: security
        skip_tests: true
      - {ids: [PLE2502], severity: major, category: security}
      - {ids: [B005, B023, F811, PLE1310, PLW0127, RUF006, SIM115], severity: minor, category: bug, skip_tests: true}
      - {ids: [S102, S103, S202, S301], severity: minor, category: security, skip_tests: true}

  - name: oxlint
    install: npm install --global oxlint
    files: ["*.{js,mjs,cjs,jsx,ts,mts,cts,tsx,vue,svelte,astro}"]
    suppression: '(?:eslint|oxlint)-disable'
    # Without a settings file of ours, oxlint would look for one, which may be a program.
    command: >-
      echo '{}' >"$TMPDIR/oxlint.json" &&
      oxlint --config "$TMPDIR/oxlint.json" --disable-nested-config --no-ignore --no-error-on-unmatched-pattern
      --format sarif --react-plugin --promise-plugin --allow all $(echo ",$RULES" | sed 's/,/ --deny /g')
    rules:
      - {ids: [OXL0001, "TS(*)"], fatal: true}
      - severity: major
        category: bug
        ids: [
          constructor-super, for-direction, getter-return, no-class-assign, no-compare-neg-zero, no-const-assign,
          no-debugger, no-dupe-class-members, no-dupe-else-if, no-dupe-keys, no-duplicate-case, no-import-assign,
          no-new-native-nonconstructor, no-obj-calls, no-this-before-super, no-unsafe-finally, no-unsafe-negation,
          use-isnan, valid-typeof,
          bad-array-method-on-arguments, bad-char-at-comparison, bad-comparison-sequence, bad-match-all-arg,
          bad-min-max-func, bad-object-literal-comparison, bad-replace-all-arg, const-comparisons, missing-throw,
          misrefactored-assign-op, number-arg-out-of-range, uninvoked-array-callback,
          no-accessor-recursion, no-await-in-promise-methods, no-invalid-remove-event-listener,
          no-negation-in-equality-check, no-new-statics, jsx-no-duplicate-props, no-direct-mutation-state,
        ]
      - severity: major
        category: bug
        skip_tests: true
        ids: [
          no-constant-binary-expression, no-danger-with-children, no-empty-character-class, no-invalid-fetch-options,
          no-invalid-regexp, no-loss-of-precision, no-self-assign, no-unreachable, no-unsafe-optional-chaining,
          void-dom-elements-no-children,
        ]
      # An assignment in a loop's condition is an idiom.
      - {ids: [no-cond-assign], code: '\bif\b', severity: major, category: bug}
      - {ids: [no-eval], severity: major, category: security, skip_tests: true}
      - {ids: [rules-of-hooks], message: conditionally|more than once, severity: minor, category: bug, skip_tests: true}
      - severity: minor
        category: bug
        skip_tests: true
        ids: [
          array-callback-return, erasing-op, jsx-key, no-array-fill-with-reference-type, no-async-promise-executor,
          no-fallthrough, no-self-compare, no-unassigned-vars,
        ]

  - name: staticcheck
    programs: [staticcheck, go]
    install: go install honnef.co/go/tools/cmd/staticcheck@latest
    files: ["*.go", "!**/testdata/**"]
    project: go.mod
    settings: [staticcheck.conf]
    suppression: 'lint:(?:file-)?ignore'
    command: GO111MODULE=auto staticcheck -f sarif -checks "$RULES"
    # A module that was never downloaded shows as a failure to write in the read-only module cache.
    skipped: &go-cannot-load "\
      module lookup disabled|no required module provides|missing go.sum entry|cannot find (package|module|.go1)|\
      is not in (std|GOROOT)|updates to go.mod needed|inconsistent vendoring|replacement directory|\
      requires (go >=|newer Go)|build constraints exclude all|no matching files found|could not import C|\
      fatal error: .*No such file|pkg-config|does not contain (package|modules)|modules listed in go.work|\
      read-only file system|has type errors"
    rules:
      - {ids: [compile], fatal: true, severity: major, category: compile}
      - severity: major
        category: bug
        ids: [
          SA1000, SA1001, SA1002, SA1003, SA1004, SA1005, SA1007, SA1010, SA1011, SA1013, SA1014, SA1016, SA1017,
          SA1018, SA1020, SA1021, SA1023, SA1024, SA1025, SA1026, SA1027, SA1028, SA1030, SA1031, SA1032,
          SA2000, SA2002, SA2003, SA3000, SA3001,
          SA4003, SA4005, SA4008, SA4009, SA4010, SA4011, SA4012, SA4014, SA4015, SA4018, SA4020, SA4022, SA4023,
          SA4024, SA4025, SA4027, SA4028, SA4029, SA4030, SA4032,
          SA5000, SA5001, SA5002, SA5003, SA5004, SA5005, SA5007, SA5009, SA5010, SA5012,
          SA9001, SA9002, SA9005, SA9006, SA9007, SA9008, SA9009,
        ]
      - {ids: [SA4000, SA4006, SA4017, SA5011], severity: major, category: bug, skip_tests: true}
      - {ids: [SA1006, SA1008, SA2001, SA4004, SA4031, SA5008], severity: minor, category: bug, skip_tests: true}

  - name: gosec
    programs: [gosec, go]
    install: go install github.com/securego/gosec/v2/cmd/gosec@latest
    files: ["*.go", "!*_test.go", "!**/testdata/**"]
    # It runs once for each package, because its SARIF leaves the package's folder out of a path.
    project: "*.go"
    suppression: '#nosec|gosec:disable'
    # gosec says nothing of a package that it cannot load, so go is asked first.
    command: export GO111MODULE=auto; go list -deps . >/dev/null && gosec -fmt sarif -no-fail -include "$RULES"
    exit_codes: [0]
    skipped: *go-cannot-load
    rules:
      - severity: major
        category: security
        skip_tests: true
        ids: [G106, G111, G116, G201, G202, G305, G402, G403, G405, G407, G408, G701]
      - {ids: [G108, G110, G203, G303], severity: minor, category: security, skip_tests: true}

  - name: pmd
    programs: [pmd, java]
    install: brew install pmd
    files: ["*.java"]
    suppression: 'NOPMD|\bSuppressWarnings\b'
    # Whole categories are selected, because PMD refuses to start if it is given a rule that its version lacks.
    command: >-
      PMD_JAVA_OPTS=-XX:TieredStopAtLevel=1 pmd check --no-cache --no-progress --no-fail-on-violation --format sarif
      --rulesets category/java/errorprone.xml,category/java/multithreading.xml,category/java/security.xml
      --dir
    exit_codes: [0]
    skipped: '(?:Parse|Lex)Exception.*'
    rules:
      - severity: major
        category: bug
        ids: [
          AvoidDecimalLiteralsInBigDecimalConstructor, BrokenNullCheck, ClassCastExceptionWithToArray,
          ComparisonWithNaN, DontCallThreadRun, DoubleCheckedLocking, IdempotentOperations, JumbledIncrementer,
          MisplacedNullCheck, ReturnFromFinallyBlock, StringBufferInstantiationWithChar, SuspiciousHashcodeMethodName,
          UnsynchronizedStaticFormatter, UseEqualsToCompareStrings,
        ]
      - ids: [CollectionTypeMismatch, EqualsNull, OverrideBothEqualsAndHashcode, UselessPureMethodCall]
        severity: major
        category: bug
        skip_tests: true
      # PMD also reports a resource that a method only borrows. These lines open one.
      - ids: [CloseResource]
        code: 'new (File\w+|\w*Socket|RandomAccessFile|ZipFile|JarFile)\(|Files\.new|getConnection\(|Statement\('
        severity: minor
        category: bug
        skip_tests: true
      - {ids: [HardCodedCryptoKey, InsecureCryptoIv], severity: major, category: security, skip_tests: true}
      - severity: minor
        category: bug
        skip_tests: true
        ids: [
          CheckSkipResult, DontUseFloatTypeForLoopIndices, IdenticalConditionalBranches,
          ImplicitSwitchFallThrough, InvalidLogMessageFormat, NonThreadSafeSingleton,
        ]

  - name: shellcheck
    install: apt-get install shellcheck
    files: ["*.sh", "*.bash", "*.ksh"]
    interpreters: [sh, bash, dash, ksh]
    settings: [.shellcheckrc, shellcheckrc]
    suppression: 'shellcheck\s.*(?:disable|extended-analysis)='
    command: shellcheck --format gcc
    pattern: '^(?P<file>[^:]+):(?P<line>\d+):\d+: \w+: (?P<message>.*) \[(?P<rule>SC\d+)\]$'
    rules:
      - {ids: [SC1071], fatal: true}
      - {ids: [SC1072], fatal: true, severity: major, category: compile}
      - severity: major
        category: bug
        ids: &shell-bugs [
          SC1035, SC1066, SC1068, SC1101, SC1110, SC1111,
          SC2036, SC2037, SC2041, SC2042, SC2049, SC2055, SC2056, SC2057, SC2058, SC2065, SC2066, SC2067, SC2070,
          SC2071, SC2072, SC2073, SC2074, SC2077, SC2078, SC2079, SC2080, SC2081, SC2082, SC2084, SC2094, SC2098,
          SC2104, SC2105, SC2107, SC2108, SC2109, SC2110, SC2114, SC2115, SC2121, SC2122, SC2144, SC2151, SC2152,
          SC2157, SC2158, SC2159, SC2168, SC2170, SC2171, SC2189, SC2193, SC2204, SC2205, SC2215, SC2216,
          SC2218, SC2224, SC2225, SC2232, SC2241, SC2242, SC2252, SC2259, SC2260, SC2261, SC2270, SC2272, SC2281,
          SC2283, SC2284, SC2285, SC2296, SC2297, SC2299, SC2300, SC2327, SC2333, SC2334,
        ]
      - severity: minor
        category: bug
        ids: [SC1007, SC2050, SC2068, SC2069, SC2088, SC2093, SC2164, SC2183, SC2199, SC2222, SC2320, SC2324]
      - {ids: [SC2156], severity: minor, category: security}

  - name: zizmor
    install: pipx install zizmor
    files: ["**/.{github,gitea,forgejo}/workflows/*.{yml,yaml}", action.yml, action.yaml]
    suppression: 'zizmor:\s*ignore'
    command: zizmor --offline --no-config --no-exit-codes --no-progress --quiet --min-confidence medium --format sarif
    exit_codes: [0]
    skipped: 'failed to (?:parse|validate).*'
    rules:
      # Anyone can write these values. Most others, such as a workflow's inputs, take the right to push.
      - ids: [template-injection]
        code: >-
          github\.(head_ref|event\.(issue|pull_request|comment|review|discussion|commits|head_commit|workflow_run))
        severity: major
        category: security
      - {ids: [bot-conditions, insecure-commands], severity: major, category: security}
      - {ids: [unsound-condition], severity: major, category: bug}
      - severity: minor
        category: security
        ids: [
          dangerous-triggers, github-env, overprovisioned-secrets, template-injection, unredacted-secrets,
          unsound-contains,
        ]

  - name: actionlint
    install: go install github.com/rhysd/actionlint/cmd/actionlint@latest
    files: ["/.{github,gitea,forgejo}/workflows/*.{yml,yaml}"]
    # Gitea and Forgejo have contexts of their own. A workflow that another one calls is not here unless it changed.
    command: >-
      actionlint -oneline -no-color -shellcheck= -pyflakes=
      -ignore 'undefined variable "(gitea|forge|forgejo)"' -ignore 'could not read reusable workflow'
    pattern: '^(?P<file>[^:]+):(?P<line>\d+):\d+: (?P<message>.*) \[(?P<rule>[\w-]+)\]$'
    rules:
      - {ids: [syntax-check], message: could not parse as YAML, fatal: true, severity: major, category: compile}
      # This may be a kind of step that is newer than actionlint, which then misjudges the steps after it.
      - {ids: [syntax-check], message: step must run script, fatal: true}
      - {ids: [expression], message: potentially untrusted, severity: major, category: security}
      - {ids: [expression, glob, id, if-cond, job-needs, matrix], severity: major, category: bug}
      # These depend on a syntax and on lists that GitHub adds to.
      - ids: [deprecated-commands, events, permissions, shell-name, syntax-check, workflow-call]
        severity: minor
        category: bug

  - name: hadolint
    install: brew install hadolint
    files: [Dockerfile, "Dockerfile.*", "*.{Dockerfile,dockerfile}", Containerfile, "!*.{dockerignore,j2,md,tmpl,in}"]
    settings: [.hadolint.yaml, .hadolint.yml]
    suppression: 'hadolint\s+(?:global\s+|stage\s+)?ignore|shellcheck\s.*disable='
    command: hadolint --no-fail --format sarif
    exit_codes: [0]
    rules:
      - {ids: [DL1000], fatal: true}
      - severity: major
        category: bug
        ids: [DL3011, DL3012, DL3014, DL3021, DL3023, DL3024, DL3030, DL3034, DL3038, DL3043, DL3061, DL4003, DL4004]
      - {ids: *shell-bugs, severity: major, category: bug}
      - {ids: [DL3000, DL3044], severity: minor, category: bug}
      - {ids: [DL3002], severity: minor, category: security}

  - name: squawk
    install: npm install --global squawk-cli
    files: ["**/*{migrat,Migrat}*/**/*.sql", "*.up.sql", "V[0-9]*__*.sql", "!*{.,_}down.sql", "!down.sql"]
    settings: [.squawk.toml]
    suppression: 'squawk-(?:ignore|disable)'
    command: squawk --reporter gcc --no-error-on-unmatched-pattern
    pattern: '^(?P<file>[^:]+):(?P<line0>\d+):\d+: \w+: (?P<rule>[\w-]+) (?P<message>.*)$'
    rules:
      - {ids: [syntax-error], fatal: true}
      - severity: major
        category: bug
        ids: [
          adding-required-field, ban-concurrent-index-creation-in-transaction, ban-drop-database,
          ban-duplicate-column-assignments, ban-truncate-cascade, ban-uncommitted-transaction,
        ]
      # These lock a table on PostgreSQL, which matters only if the table is large and in use.
      - severity: minor
        category: performance
        ids: [
          adding-foreign-key-constraint, adding-not-nullable-field, adding-serial-primary-key-field,
          changing-column-type, constraint-missing-not-valid, disallowed-unique-constraint,
          require-concurrent-index-creation,
        ]
      # These break the version of a program that is still running.
      - {ids: [ban-drop-column, ban-drop-table, renaming-column, renaming-table], severity: minor, category: regression}
