package doctor

import (
	"context"
	"fmt"
	"strings"
	"time"

	"sotto/internal/check/dependencies/ecosystem"
	"sotto/internal/check/dependencies/osv"
	"sotto/internal/config"
)

// staleAfter is the age of the newest advisory at which a database is taken to be out of date.
const staleAfter = 30 * 24 * time.Hour

// checkAdvisories opens the whole advisory database, which also saves the next review the time to index it.
func checkAdvisories(ctx context.Context, s config.Settings, now time.Time) Check {
	if s.OSVDir == "" {
		return topicAdvisories.skipped("osv_dir is not set, so new versions of dependencies are not looked up")
	}
	const download = "download each ecosystem's all.zip from osv.dev into a folder of that name below osv_dir"
	db, err := osv.Open(ctx, s.OSVDir, s.CacheDir, ecosystem.All())
	if err == nil {
		err = db.Unreadable
	}
	if err != nil {
		return topicAdvisories.badSetting(
			fmt.Sprintf("the database cannot be read, so a review of a new dependency is incomplete: %v", err),
			download+", or unset osv_dir")
	}
	var counts []string
	for _, e := range ecosystem.All() {
		if n := db.Advisories[e]; n > 0 {
			counts = append(counts, fmt.Sprintf("%d for %s", n, e))
		}
	}
	if len(counts) == 0 {
		return topicAdvisories.warning(s.OSVDir+" has no advisories for any ecosystem whose lockfiles are read", download)
	}
	detail := s.OSVDir + " has " + strings.Join(counts, ", ")
	if db.Modified.IsZero() {
		return topicAdvisories.ok("%s", detail)
	}
	detail += ", and the newest is of " + db.Modified.Format(time.DateOnly)
	if now.Sub(db.Modified) > staleAfter {
		return topicAdvisories.warning(detail, "download the database again, as it lacks any later advisory")
	}
	return topicAdvisories.ok("%s", detail)
}
