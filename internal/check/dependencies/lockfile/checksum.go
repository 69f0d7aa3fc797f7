package lockfile

import (
	"encoding/base64"
	"encoding/hex"
	"strings"
)

// A Checksum is the hash of one of a package's files.
type Checksum struct {
	// File names the file. It is empty if the lockfile does not say which of several files is meant.
	File string
	// Algorithm is such that only two checksums with the same one can be compared.
	Algorithm string
	// Digest is the same however the hash was encoded, and Text is the hash as the lockfile has it.
	Digest, Text string
}

// onlyFile is the File of a package that has just one.
const onlyFile = "the package"

// integrity reads a Subresource Integrity value, which lists hashes in the form sha512-BASE64.
func integrity(value string) (sums []Checksum) {
	for field := range strings.FieldsSeq(value) {
		algorithm, text, _ := strings.Cut(field, "-")
		sum := Checksum{File: onlyFile, Algorithm: strings.ToLower(algorithm), Digest: text, Text: text}
		if digest, err := base64.StdEncoding.DecodeString(text); err == nil {
			sum.Digest = hex.EncodeToString(digest)
		}
		sums = append(sums, sum)
	}
	return sums
}

// hexChecksum reads a hash in the form sha256:HEX, sha256=HEX or sha256-HEX. It returns none for any other text.
func hexChecksum(file, value string) []Checksum {
	at := strings.IndexAny(value, ":=-")
	if at < 0 || at == len(value)-1 {
		return nil
	}
	text := value[at+1:]
	return []Checksum{{File: file, Algorithm: strings.ToLower(value[:at]), Digest: strings.ToLower(text), Text: text}}
}
