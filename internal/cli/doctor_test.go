package cli_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/fakemodel"
)

// doctorReport is the documented JSON of sotto doctor.
type doctorReport struct {
	Kind    string
	Healthy bool
	Checks  []doctorCheck
}

type doctorCheck struct{ Topic, Status, Detail, Fix string }

func (c doctorReport) expect(t *testing.T, healthy bool, topic, status string, parts ...string) {
	t.Helper()
	i := slices.IndexFunc(c.Checks, func(c doctorCheck) bool { return c.Topic == topic && c.Status == status })
	if c.Kind != "doctor" || c.Healthy != healthy || i < 0 {
		t.Fatalf("want healthy %v and a %s for %s, got %+v", healthy, status, topic, c)
	}
	expect.Contains(t, c.Checks[i].Detail+" => "+c.Checks[i].Fix, parts...)
}

func TestDoctor(t *testing.T) {
	model := fakemodel.New(t, func(fakemodel.Call) fakemodel.Reply { return fakemodel.Reply{Text: `{"correct": true}`} })
	sh := newQuickShell(t, model.URL)

	printed[doctorReport](sh.run(0, "doctor", "--no-load", "--format", "json")).expect(t, true, "calibration", "warning",
		"--calibrate --prevalence 0.2")
	if n := len(model.Calls()); n != 0 {
		t.Errorf("--no-load made %d calls", n)
	}
	sh.run(2, "doctor", "--no-load", "--retrial").says("--no-load")
	expect.Contains(t, sh.run(0, "doctor", "--model", "mine").says("loading mine").stdout.String(), "Fix: run `sotto eval",
		"\nReady to review: 0 faults")
	sh.run(2, "doctor", "--format", "sarif").says("text or json")

	model.SetModel(fakemodel.Model{Missing: true})
	printed[doctorReport](sh.run(3, "doctor", "--format", "json")).expect(t, false, "model", "fault",
		"=> run `sotto model pull qwen3.5:9b`")

	expect.NoError(t, os.WriteFile(filepath.Join(sh.dir, "bad.yaml"), []byte("\nmodle: x\n"), 0o600))
	printed[doctorReport](
		sh.run(2, "doctor", "--config", "bad.yaml", "--format", "json"),
	).expect(t, false, "settings", "fault",
		"bad.yaml:2", "modle")
	printed[doctorReport](
		sh.with("SOTTO_CA_FILE=bad.yaml").run(2, "doctor", "--format", "json"),
	).expect(t, false, "settings",
		"fault", "=> set SOTTO_CA_FILE")
}
