// Package osv looks up package versions in a folder of advisories in the OSV format. It connects to nothing.
//
// The folder may hold zip archives, such as the all.zip that osv.dev publishes for each ecosystem, and records in
// JSON files of their own. Each archive is read in full once, to make an index that is kept in the cache.
// After that, a look-up reads only the records that name its packages.
package osv

import (
	"context"
	"errors"
	"fmt"
	"time"

	"sotto/internal/check/dependencies/ecosystem"
)

// timeLimit is the longest that opening a database may take, with the making of its indexes.
const timeLimit = 5 * time.Minute

// A Release is one version of a package.
type Release struct {
	Ecosystem     ecosystem.Ecosystem
	Name, Version string
}

// A Database is the part of a folder of advisories that bears on some ecosystems.
type Database struct {
	// Advisories counts the records for each ecosystem, without those that are withdrawn.
	Advisories map[ecosystem.Ecosystem]int
	// Modified is when the newest record was last changed. It is zero if none says.
	Modified time.Time
	// Unreadable, unless nil, says which archives and records could not be read. The others can still be searched.
	Unreadable error

	parts []indexedPart
}

type indexedPart struct {
	part
	index
}

// Open finds the archives and records at a path, which is a folder or one such file. It keeps their indexes
// below cacheDir, unless that is empty. It is an error if there are none.
func Open(ctx context.Context, path, cacheDir string, wanted []ecosystem.Ecosystem) (*Database, error) {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	parts, err := findParts(ctx, path)
	if err != nil {
		return nil, err
	}
	db := &Database{Advisories: map[ecosystem.Ecosystem]int{}}
	needed, records := neededParts(parts, wanted), 0
	for _, p := range needed {
		index, err := loadIndex(ctx, p, cacheDir)
		if ctx.Err() != nil {
			return nil, fmt.Errorf("index %s: %w", p.name, ctx.Err())
		} else if err != nil {
			db.Unreadable = errors.Join(db.Unreadable, fmt.Errorf("%s: %w", p.name, err))
			continue
		}
		records += index.Records
		db.add(p, index)
	}
	// An archive of another ecosystem was not opened, but shows that this is a database.
	if records == 0 && len(needed) == len(parts) && db.Unreadable == nil {
		return nil, fmt.Errorf("%s holds no OSV records, in .zip or .json files", path)
	}
	return db, nil
}

func (db *Database) add(p part, index index) {
	db.parts = append(db.parts, indexedPart{p, index})
	for e, n := range index.Advisories {
		db.Advisories[e] += n
	}
	if index.Modified.After(db.Modified) {
		db.Modified = index.Modified
	}
	if index.Broken > 0 {
		db.Unreadable = errors.Join(db.Unreadable,
			fmt.Errorf("%s: %d of its files cannot be read, such as %s", p.name, index.Broken, index.FirstBroken))
	}
}

// Find returns the advisories that affect each of some releases, the gravest first.
// Records that are aliases of one another give one advisory.
func (db *Database) Find(ctx context.Context, releases []Release) (map[Release][]Advisory, error) {
	byKey := map[uint64][]Release{}
	for _, r := range releases {
		key := packageKey(r.Ecosystem, r.Name)
		byKey[key] = append(byKey[key], r)
	}
	found := map[Release][]Advisory{}
	for _, p := range db.parts {
		for _, at := range p.Entries {
			if len(byKey[at.Key]) == 0 {
				continue
			}
			record, err := p.readRecord(at)
			if err = errors.Join(err, ctx.Err()); err != nil {
				return nil, fmt.Errorf("read a record of %s: %w", p.name, err)
			}
			for _, r := range byKey[at.Key] {
				if advisory, affected := record.advisoryFor(r); affected {
					found[r] = append(found[r], advisory)
				}
			}
		}
	}
	for r, advisories := range found {
		found[r] = mergeAliases(advisories, r.Ecosystem)
	}
	return found, nil
}
