package dependencies

import (
	"fmt"
	"slices"

	"sotto/internal/check/dependencies/lockfile"
	"sotto/models"
)

// A download is what has to keep its checksums: a release, or an archive at one address.
// A package from git has none, as its commit can change while its version does not.
type download struct {
	releaseKey
	address string
}

// A hashed is a file and an algorithm. Only digests of the same one can be compared.
type hashed struct{ file, algorithm string }

// checksums holds the checksums of all the entries for one download, and the first of those entries.
type checksums struct {
	first lockfile.Package
	all   []lockfile.Checksum
}

func (c *change) checksumsOf(packages []lockfile.Package) (order []download, found map[download]checksums) {
	found = map[download]checksums{}
	for _, p := range packages {
		key := download{releaseKey: c.keyOf(p)}
		if !p.FromRegistry() && p.Origins[0].Kind == lockfile.URL {
			key.address = p.Origins[0].Address
		} else if !p.FromRegistry() || p.Version == "" {
			continue
		}
		sums, seen := found[key]
		if !seen {
			order, sums.first = append(order, key), p
		}
		sums.all = append(sums.all, p.Checksums...)
		found[key] = sums
	}
	return order, found
}

// changedChecksums returns a defect for each release whose content has changed, and names those of which that can no
// longer be told.
func (c *change) changedChecksums() (defects []defect, unverified []string) {
	_, before := c.checksumsOf(c.before)
	order, after := c.checksumsOf(c.after)
	for _, key := range order {
		was, now := before[key].all, after[key]
		if old, sum, changed := conflict(was, now.all); changed {
			defects = append(defects, checksumDefect(c, now.first, old, sum))
		} else if c.status == models.StatusModified && !c.partial && strength(now.all) < strength(was) {
			unverified = append(unverified, release(now.first))
		}
	}
	return defects, unverified
}

// conflict returns an old checksum and a new one that contradicts it.
//
// A file that has a name must keep its digest. Where files have no names, a new digest may be that of one more
// wheel, so it counts only if an old one has gone.
func conflict(before, after []lockfile.Checksum) (old, sum lockfile.Checksum, found bool) {
	digestsBefore, digestsAfter := digests(before), digests(after)
	rivals := map[hashed]lockfile.Checksum{}
	for _, old := range before {
		if old.File != "" || !digestsAfter[old.Digest] {
			rivals[hashed{old.File, old.Algorithm}] = old
		}
	}
	for _, sum := range after {
		if old, ok := rivals[hashed{sum.File, sum.Algorithm}]; ok && !digestsBefore[sum.Digest] {
			return old, sum, true
		}
	}
	return old, sum, false
}

func digests(sums []lockfile.Checksum) map[string]bool {
	set := map[string]bool{}
	for _, sum := range sums {
		set[sum.Digest] = true
	}
	return set
}

// strength is 0 for no checksum, 1 if all of them can be forged, and otherwise 2.
func strength(sums []lockfile.Checksum) int {
	if slices.ContainsFunc(sums, func(s lockfile.Checksum) bool { return s.Algorithm != "md5" && s.Algorithm != "sha1" }) {
		return 2
	}
	return min(len(sums), 1)
}

func checksumDefect(c *change, p lockfile.Package, old, sum lockfile.Checksum) defect {
	what, file := "checksum", "one of its files"
	if sum.Algorithm == "commit" {
		what = "commit"
	}
	if sum.File != "" {
		file = show(sum.File)
	}
	return defect{
		in: c, heading: p.Heading, marks: []string{sum.Text, p.Name},
		key: fmt.Sprint("checksum ", c.keyOf(p), sum.Digest), severity: models.SeverityCritical,
		title: fmt.Sprintf("The %s of %s changed, though its version did not", what, release(p)),
		evidence: fmt.Sprintf("The %s of %s was %s, and is now %s. A published release should never change, so either "+
			"the lockfile was edited or the package was replaced.", what, file, show(old.Text), show(sum.Text)),
		fix: fmt.Sprintf("Restore the old %s. If the install then fails, find out why the package differs "+
			"before you accept it.", what),
	}
}
