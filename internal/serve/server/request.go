package server

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"sotto/chunker"
	"sotto/internal/secret"
	"sotto/internal/source/pathkind"
	"sotto/models"
)

// maxFiles is the same limit as a patch has. A file takes far more memory than its
// shortest entry, so the limit on the body does not bound it.
const maxFiles = 100_000

// emptyBlob is git's name for a file with no content.
const emptyBlob = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"

// A listedFile is an entry of GitHub's list of a pull request's files.
type listedFile struct {
	Filename         string `json:"filename"`
	PreviousFilename string `json:"previous_filename"`
	Status           string `json:"status"`
	Additions        int    `json:"additions"`
	Deletions        int    `json:"deletions"`
	SHA              string `json:"sha"`
	Patch            string `json:"patch"`
}

// parseRequest reads the body of POST /review.
func parseRequest(body []byte) (change models.Change, author string, err error) {
	var req struct {
		Title  string       `json:"pr_title"`
		Body   string       `json:"pr_body"`
		Author string       `json:"pr_author"`
		Files  []listedFile `json:"files"`
	}
	if body, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), body); err == nil {
		if countFiles(body) > maxFiles {
			return change, "", fmt.Errorf("the body lists more files than the limit of %d", maxFiles)
		}
		err = json.Unmarshal(body, &req)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return change, "", fmt.Errorf("%s cannot be a JSON %s", cmp.Or(wrong.Field, "the body"), wrong.Value)
	} else if err != nil {
		return change, "", fmt.Errorf("the body is not JSON: %w", err)
	} else if req.Files == nil {
		return change, "", errors.New(`the body has no list of "files"`)
	}
	change = models.Change{Title: req.Title, Description: req.Body}
	seen := map[string]bool{}
	for i, listed := range req.Files {
		file, err := listed.file()
		if err == nil && seen[file.Path] {
			err = errors.New("it is listed twice")
		}
		if err != nil {
			return change, "", fmt.Errorf("files[%d] (%q): %w", i, secret.Cut(listed.Filename, 200), err)
		}
		seen[file.Path] = true
		change.Files = append(change.Files, file)
	}
	return change, req.Author, nil
}

// countFiles counts the files in a body without allocating memory for each.
func countFiles(body []byte) int {
	var list struct{ Files []struct{} }
	_ = json.Unmarshal(body, &list) // parseRequest reports any error.
	return len(list.Files)
}

func (l listedFile) file() (models.File, error) {
	status, known := map[string]models.Status{
		"": models.StatusModified, "modified": models.StatusModified, "changed": models.StatusModified,
		"unchanged": models.StatusModified, "added": models.StatusAdded,
		"removed": models.StatusDeleted, "deleted": models.StatusDeleted,
		"renamed": models.StatusRenamed, "copied": models.StatusCopied,
	}[strings.ToLower(l.Status)]
	file := models.File{Path: l.Filename, OldPath: l.PreviousFilename, Status: status}
	switch {
	case l.Filename == "":
		return file, errors.New("it has no filename")
	case !known:
		return file, fmt.Errorf("%q is not a status: use added, modified, removed, renamed or copied",
			secret.Cut(l.Status, 40))
	case strings.TrimSpace(l.Patch) == "":
		return l.withoutPatch(file), nil
	}
	patch := l.Patch
	if strings.HasPrefix(strings.TrimLeft(patch, "\r\n"), "@@") { // GitHub gives the hunks alone.
		patch = "--- a/file\n+++ b/file\n" + strings.TrimLeft(patch, "\r\n")
	}
	parsed, err := chunker.Parse(strings.NewReader(strings.TrimSuffix(patch, "\n") + "\n"))
	if err != nil {
		return file, err
	} else if len(parsed.Files) != 1 {
		return file, errors.New("its patch must be of one file")
	}
	file.Hunks, file.Binary = parsed.Files[0].Hunks, parsed.Files[0].Binary
	return file, nil
}

// withoutPatch tells a file that has no lines to show from one whose lines were
// left out. GitHub counts no changes for a binary file, nor for a huge text file.
func (l listedFile) withoutPatch(file models.File) models.File {
	switch {
	case l.Additions != 0 || l.Deletions != 0:
		file.Withheld = true
	case file.Status == models.StatusRenamed, file.Status == models.StatusCopied, l.Status == "changed",
		l.Status == "unchanged":
	case !pathkind.MayBeText(file.Path):
		file.Binary = true
	case l.SHA != "" && l.SHA != emptyBlob:
		file.Withheld = true
	case file.Status == models.StatusAdded:
		file.NewMode = "100644" // An empty file.
	case file.Status == models.StatusDeleted:
	default:
		file.Withheld = true
	}
	return file
}
