package modelhub

import (
	"bytes"
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
)

// ggufName is the name under which any GGUF file is sent, because Ollama recognises one by its extension.
const ggufName = "model.gguf"

var weightShard = regexp.MustCompile(`^model.*-\d+-of-(\d+)\.safetensors$`)

// modelFiles maps the names that Ollama is given to paths on this machine.
type modelFiles map[string]string

// inFolder locates the chosen names in dir, and checks that they are what they claim to be.
func inFolder(dir string, names []string) (modelFiles, error) {
	if isGGUF(names[0]) {
		return ggufFile(filepath.Join(dir, names[0]))
	}
	files := modelFiles{}
	for _, name := range names {
		files[name] = filepath.Join(dir, name)
	}
	weights := filter(names, isSafetensors)
	for _, name := range weights {
		if shard := weightShard.FindStringSubmatch(name); shard != nil {
			if want, _ := strconv.Atoi(shard[1]); len(weights) < want {
				return nil, inputErrorf("%s has %d of the model's %d .safetensors files; copy the rest", dir, len(weights), want)
			}
		}
		if err := checkHeader(files[name], "safetensors", startsSafetensors); err != nil {
			return nil, err
		}
	}
	return files, nil
}

func localFolder(dir string) (modelFiles, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, InputError{err}
	}
	var names []string
	for _, entry := range entries {
		if !entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	if names, err = choose(dir, names, ""); err != nil {
		return nil, err
	}
	return inFolder(dir, names)
}

func ggufFile(path string) (modelFiles, error) {
	switch {
	case isSafetensors(path):
		return nil, inputErrorf("%s is only the weights; import the folder that holds it with %s and the tokenizer",
			path, configName)
	case ggufShard.MatchString(path):
		return nil, shardError(path)
	}
	return modelFiles{ggufName: path}, checkHeader(path, "GGUF", startsGGUF)
}

func startsGGUF(head []byte, _ int64) bool { return bytes.HasPrefix(head, []byte("GGUF")) }

// startsSafetensors checks the length of the JSON header that opens the file, which Ollama allocates unchecked.
func startsSafetensors(head []byte, size int64) bool {
	return len(head) > 8 && head[8] == '{' && binary.LittleEndian.Uint64(head) <= uint64(size-8)
}

func checkHeader(path, kind string, valid func(head []byte, size int64) bool) error {
	file, size, err := open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	head, err := io.ReadAll(io.LimitReader(file, 64))
	switch {
	case err != nil:
		return InputError{err}
	case bytes.HasPrefix(head, []byte("version https://git-lfs")):
		return inputErrorf("%s is a Git LFS pointer, not the weights; run `git lfs pull` in its folder", path)
	case !valid(head, size):
		return inputErrorf("%s is not a %s file; check the path, or download it again", path, kind)
	}
	return nil
}

func open(path string) (*os.File, int64, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, 0, InputError{err}
	}
	if !info.Mode().IsRegular() {
		return nil, 0, inputErrorf("%s is not an ordinary file; save it to disk first", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, 0, InputError{err}
	}
	return file, info.Size(), nil
}
