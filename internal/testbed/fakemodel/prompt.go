package fakemodel

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
)

var (
	fileSection = regexp.MustCompile(
		`(?m)^(?:File|New file|Deleted file|Symbolic link) (.+?)(?:, part \d+ of \d+)?(?: \(.*\))?:\n(?:.+\n?)*`)
	claimSection = regexp.MustCompile(`(?m)^(claim_\d+):\n(?:.+\n?)*`)
	claimedPath  = regexp.MustCompile(`(?m)^A reviewer, .*(?:this code in|the change to) (.+):$`)
)

// A File is what a review's prompt shows of one file, or of one part of it.
type File struct{ Path, Text string }

// Files returns the files that a review's prompt shows. Any other prompt is returned as one file with no path.
func Files(prompt string) (files []File) {
	for _, m := range fileSection.FindAllStringSubmatch(prompt, -1) {
		files = append(files, File{Path: m[1], Text: m[0]})
	}
	if files == nil {
		return []File{{Text: prompt}}
	}
	return files
}

// Judge returns the answer to a prompt that asks for a grade on one claim or on several. For each
// claim, grade is given the prompt without the other claims and without the other files.
func Judge(prompt string, grade func(prompt string) int) string {
	claims := claimSection.FindAllStringSubmatch(prompt, -1)
	if claims == nil {
		return strconv.Itoa(grade(withoutOtherFiles(prompt)))
	}
	grades, shared := map[string]int{}, claimSection.ReplaceAllString(prompt, "")
	for _, claim := range claims {
		grades[claim[1]] = grade(withoutOtherFiles(shared + "\n" + claim[0]))
	}
	text, _ := json.Marshal(grades) // Numbers always marshal.
	return string(text)
}

// withoutOtherFiles leaves out the files that a prompt's one claim is not about.
func withoutOtherFiles(prompt string) string {
	about := claimedPath.FindStringSubmatch(prompt)
	for _, file := range Files(prompt) {
		if about != nil && file.Path != "" && file.Path != about[1] {
			prompt = strings.Replace(prompt, file.Text, "", 1)
		}
	}
	return prompt
}
