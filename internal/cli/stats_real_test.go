//go:build real

package cli_test

import (
	"strings"
	"testing"

	"sotto/forge"
	"sotto/internal/eval"
	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/forgebed"
)

func TestStatsGivesOneInThree(t *testing.T) {
	t.Parallel()
	forgebed.Each(t, func(t *testing.T, bed *forgebed.Bed) {
		bed.GrantWrite()
		ctx, sh := t.Context(), newShell(t, newMarkedModel(t).URL, bed.Env()...)
		pr := bed.OpenFromFork(files{"README": "Hello.\n"}, files{
			"fixed.py": "one()\nboom(\"major\")\n", "ignored.py": "two()\nboom(\"critical\")\n",
			"moved.py": "boom(\"blocker\")\nthree()\nfour()\n",
		})
		s := newService(sh).start().connect(bed)
		s.poke(bed, pr)
		awaitStatus(t, bed, pr.Head(), forge.StateSuccess, "3 findings")
		expect.Contains(t, s.run(0, "stats").stdout.String(), "no merged pull request")
		for _, c := range conversationOf(t, bed, pr).expect(t, 3, 1).inline {
			if c.Path == "ignored.py" {
				expect.NoError(t, bed.Other.Reply(ctx, pr.Ref, pr.Head(), c, "/sotto ignore"))
			}
		}
		_, err := bed.Other.CreateReview(ctx, pr.Ref,
			forge.Review{Commit: pr.Head(), Comments: []forge.Comment{{Path: "moved.py", Line: 3, Body: "Why?"}}})
		expect.NoError(t, err)
		head := pr.Push(files{"fixed.py": "one()\ncalm()\n", "moved.py": "three()\nif four():\n    boom(\"blocker\")\n"})
		awaitStatus(t, bed, head, forge.StateSuccess, "")
		pr.MergeAs(forgebed.Squash)
		expect.Eventually(t, "the record", func() bool { return strings.Contains(s.log(), "recorded the merge") })
		s.poke(bed, pr)
		s.idle()
		expect.Equal(t, "records", strings.Count(s.log(), "recorded the merge"), 1)

		stored := printed[printedStats](s.run(0, "stats", "--format", "json", "--since", "1d", "--repository",
			bed.FullName()))
		expect.Equal(t, "acted on, comments, ignored, resolved, threads",
			[]int{stored.All.Acted, stored.All.Comments, stored.Ignored, stored.Resolved, stored.Recall.Threads},
			[]int{1, 3, 1, 0, 1})
		alone := newShell(t, newMarkedModel(t).URL, bed.Env()...)
		expect.Equal(t, "from the forge alone",
			printed[printedStats](alone.run(0, "stats", bed.URL+"/"+bed.FullName(), "--format", "json")), stored)
		text := s.run(0, "stats").stdout.String()
		t.Log(text)
		expect.Contains(t, text, "1 of 3 (33%, interval 6% to 79%)", bed.Kind+"/"+bed.FullName(), "too little data")
		for _, filter := range []string{"--repository=other/app", "--since=2999-01-01"} {
			expect.Contains(t, s.run(0, "stats", filter).stdout.String(), "no merged pull request")
		}

		sample := s.run(0, "stats", "--sample", "30").says("drew 1 of 1")
		c := printed[eval.Case](sample)
		expect.Equal(t, "the case", []any{c.URL, c.Language, c.Head, strings.Contains(c.Diff, "+calm()")},
			[]any{pr.URL, "python", head, true})
		sh.run(2, "eval", sh.write("audit.jsonl", sample.stdout.String())).says(`no "expected" list`)
		labelled := strings.Replace(sample.stdout.String(), `"expected":null`,
			`"expected":[{"path":"moved.py","start_line":3}]`, 1)
		sh.run(0, "eval", sh.write("audit.jsonl", labelled))
	})
}
