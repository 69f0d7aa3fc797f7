package cli_test

import (
	"slices"
	"testing"

	"sotto/forge"
	"sotto/internal/feedback/learned"
	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/forgebed"
)

type listedLesson struct {
	learned.Lesson
	InForce bool `json:"in_force"`
}

type lessonList struct {
	Schema  int
	Kind    string
	Lessons []listedLesson
}

// lessonsByPath lists a server's lessons by their findings' files.
func lessonsByPath(s *service) map[string]listedLesson {
	lessons := map[string]listedLesson{}
	for _, l := range printed[lessonList](s.run(0, "learned", "--format", "json")).Lessons {
		if _, twice := lessons[l.Finding.Path]; twice {
			s.tb.Errorf("%s has two lessons", l.Finding.Path)
		}
		lessons[l.Finding.Path] = l
	}
	return lessons
}

func commentOn(t *testing.T, bed *forgebed.Bed, pr forgebed.PR, path string) forge.Comment {
	inline := conversationOf(t, bed, pr).inline
	return inline[slices.IndexFunc(inline, func(c forge.Comment) bool { return c.Path == path })]
}

func TestAMergeTeachesAndItsRecordIsExported(t *testing.T) {
	bed := writableGitHub(t)
	pr := bed.OpenPullRequest(nil, files{"cart.py": cartAfter, "keys.py": "boom(\"critical\")\n"})
	s := newService(newShell(t, newMarkedModel(t).URL, bed.Env()...)).start()
	s.poke(bed, pr)
	s.idle()
	s.run(2, "learned", "export").says("nothing to export")
	expect.NoError(t, bed.Other.Reply(t.Context(), pr.Ref, pr.Head(), commentOn(t, bed, pr, "keys.py"), "/sotto ignore"))
	pr.Push(files{"cart.py": cartBefore + "calm()\n"})
	pr.Merge()
	s.poke(bed, pr)
	s.idle()
	lessons := lessonsByPath(s)
	expect.Equal(t, "sources", []string{lessons["cart.py"].Source, lessons["keys.py"].Source},
		[]string{"changed", "ignored"})

	cases := s.run(0, "learned", "export", "--format",
		"cases").says("with a defect: 1; taken for clean: 1").stdout.String()
	expect.Contains(t, cases, `"path":"cart.py","start_line":3`)
	expect.Contains(t, s.run(0, "eval", s.write("cases.jsonl", cases), "--format", "json").stdout.String(),
		"Totals come out wrong", "Secrets leak everywhere")
	training := s.run(0, "learned", "export", "--format", "training").says("accepted: 1; rejected: 1").stdout.String()
	expect.Contains(t, training, `{"role":"assistant","content":"9"}`, `{"role":"assistant","content":"0"}`)

	s.run(0, "learned", "remove", lessons["keys.py"].ID)
	s.run(0, "learned", "export").says("taken for clean: 0")
}

func TestLearnedWithNoDatabaseOrBadArguments(t *testing.T) {
	sh := newQuickShell(t, newMarkedModel(t).URL)
	expect.Equal(t, "the list", printed[lessonList](sh.run(0, "learned", "--format", "json").says("no database")),
		lessonList{1, "lessons", []listedLesson{}})
	sh.run(2, "learned", "remvoe").says("not a command or a repository")
	sh.run(2, "learned", "https://github.com/team").says("is an owner")
	sh.run(2, "learned", "--format", "xml").says("text or json")
	sh.run(2, "learned", "export", "--format", "xml").says("cases or training")
	sh.run(2, "learned", "remove", "3f9a1c07be42").says("SOTTO_DATA_DIR")
}
