package eval

import "path"

// Language returns a case's language by a file's name, or "" if it is not known.
func Language(file string) string { return sourceLanguages()[path.Ext(file)] }
