package dist

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"maps"
	"slices"
	"time"
)

// contents holds files by their paths in an archive.
type contents map[string][]byte

type entry struct {
	name string
	mode fs.FileMode
	data []byte
}

// entries puts files into a folder, in a fixed order.
func entries(folder string, files contents, program string) (list []entry) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		e := entry{folder + "/" + name, 0o644, files[name]}
		if name == program {
			e.mode = 0o755
		}
		list = append(list, e)
	}
	return list
}

// fixedTime is every file's, so that an archive does not depend on when it was made.
func fixedTime() time.Time { return time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC) }

func writeTar(w io.Writer, list []entry) error {
	compressed := gzip.NewWriter(w)
	archive := tar.NewWriter(compressed)
	for _, e := range list {
		if err := archive.WriteHeader(&tar.Header{
			Name: e.name, Mode: int64(e.mode), Size: int64(len(e.data)), ModTime: fixedTime(),
		}); err != nil {
			return err
		}
		if _, err := archive.Write(e.data); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), compressed.Close())
}

func writeZip(w io.Writer, list []entry) error {
	archive := zip.NewWriter(w)
	for _, e := range list {
		header := &zip.FileHeader{Name: e.name, Method: zip.Deflate, Modified: fixedTime()}
		header.SetMode(e.mode)
		file, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := file.Write(e.data); err != nil {
			return err
		}
	}
	return archive.Close()
}
