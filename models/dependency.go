package models

// Dependencies says what a change does to the packages in its lockfiles. An update within a major version is left out.
type Dependencies struct {
	// Major, Added and Removed count all the changes of each kind, though Changes may hold only the first few hundred.
	Major   int `json:"major"`
	Added   int `json:"added"`
	Removed int `json:"removed"`
	// Changes are in the order of DependencyKinds, and then by lockfile.
	Changes []DependencyChange `json:"changes"`
}

// Omitted counts the changes that are not listed.
func (d Dependencies) Omitted() int { return d.Major + d.Added + d.Removed - len(d.Changes) }

// A DependencyKind says what became of a package.
type DependencyKind string

// The kinds of change to a package. A move to another major version may be up or down.
const (
	DependencyMajor   DependencyKind = "major"
	DependencyAdded   DependencyKind = "added"
	DependencyRemoved DependencyKind = "removed"
)

// DependencyKinds returns every kind, with the likeliest to break something first.
func DependencyKinds() []DependencyKind {
	return []DependencyKind{DependencyMajor, DependencyAdded, DependencyRemoved}
}

// A DependencyChange is one package of one lockfile. Its text is the author's: escape it wherever it is shown.
type DependencyChange struct {
	Kind DependencyKind `json:"kind"`
	// Path is the lockfile's.
	Path string `json:"path"`
	// Ecosystem is as OSV names it, such as npm or PyPI.
	Ecosystem string `json:"ecosystem"`
	Name      string `json:"name"`
	// From and To are the versions that went and came, joined by commas. They are empty if there are none.
	From string `json:"from"`
	To   string `json:"to"`
	// Host is where the new version comes from, unless that is the public registry or one that the lockfile had.
	Host string `json:"host,omitempty"`
}
