package doctor

import (
	"fmt"
	"slices"
	"strings"
)

// A Status is how a check turned out.
type Status string

// Only a Fault makes a report unhealthy.
const (
	OK      Status = "ok"
	Skipped Status = "skipped"
	Warning Status = "warning"
	Fault   Status = "fault"
)

// A Report is the result of every check. Its JSON is a contract.
type Report struct {
	Schema  int     `json:"schema"`
	Kind    string  `json:"kind"`
	Healthy bool    `json:"healthy"`
	Checks  []Check `json:"checks"`
}

// A Check is one thing that was looked at. Its text may quote a server.
type Check struct {
	Topic  string `json:"topic"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	// Fix is set for every warning and fault.
	Fix string `json:"fix"`

	// inSettings is set on a fault that lies in the settings.
	inSettings bool
	// tooWeak is set on the warning that a model's reviews are incomplete.
	tooWeak bool
}

func newReport(checks []Check) Report {
	r := Report{Schema: 1, Kind: "doctor"}
	for _, c := range checks { // A server's own checks are made once for each of its models.
		if !slices.Contains(r.Checks, c) {
			r.Checks = append(r.Checks, c)
		}
	}
	r.Healthy = r.count(Fault) == 0
	return r
}

// BadSettings reports whether any fault lies in the settings, rather than in a server or a program.
func (r Report) BadSettings() bool {
	return slices.ContainsFunc(r.Checks, func(c Check) bool { return c.inSettings })
}

func (r Report) count(status Status) (n int) {
	for _, c := range r.Checks {
		if c.Status == status {
			n++
		}
	}
	return n
}

type topic string

const (
	topicGit         topic = "git"
	topicSettings    topic = "settings"
	topicRepository  topic = "repository"
	topicAnalysers   topic = "analysers"
	topicTests       topic = "tests"
	topicFolder      topic = "folder"
	topicAdvisories  topic = "advisories"
	topicServer      topic = "server"
	topicModel       topic = "model"
	topicGPU         topic = "gpu"
	topicTrial       topic = "trial"
	topicCalibration topic = "calibration"
	topicMachine     topic = "machine"
	topicForge       topic = "forge"
)

func (t topic) ok(format string, args ...any) Check {
	return Check{Topic: string(t), Status: OK, Detail: fmt.Sprintf(format, args...)}
}

func (t topic) skipped(format string, args ...any) Check {
	return Check{Topic: string(t), Status: Skipped, Detail: fmt.Sprintf(format, args...)}
}

func (t topic) warning(detail, fix string) Check {
	return Check{Topic: string(t), Status: Warning, Detail: detail, Fix: fix}
}

func (t topic) fault(detail, fix string) Check {
	return Check{Topic: string(t), Status: Fault, Detail: detail, Fix: fix}
}

// badSetting returns a fault that lies in the settings.
func (t topic) badSetting(detail, fix string) Check {
	c := t.fault(detail, fix)
	c.inSettings = true
	return c
}

// splitAdvice splits one of sotto's messages, which read "cause; what to do". A semicolon within brackets or
// quotation marks belongs to quoted text, and does not count. If there is no advice, the fix is defaultFix.
func splitAdvice(message, defaultFix string) (detail, fix string) {
	message = strings.TrimSpace(message)
	i := strings.LastIndex(message, "; ")
	if i < 0 {
		return message, defaultFix
	}
	fix = message[i+len("; "):]
	if strings.Count(fix, "(") != strings.Count(fix, ")") || strings.Count(fix, `"`)%2 == 1 {
		return message, defaultFix
	}
	return message[:i], fix
}
