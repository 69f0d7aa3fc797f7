package models

// A Diagnostic is something that a linter or a failed check says of a change.
type Diagnostic struct {
	// Path and Line give its new-side place. Path is empty if it has none.
	Path    string
	Line    int
	Message string
}

// A Relation says how a Snippet bears on a change.
type Relation string

// The relations.
const (
	// RelationCallers is for code that uses something whose signature the change alters, or that it removes.
	RelationCallers Relation = "callers"
	// RelationUses is for text that still has a column, key, route, flag or variable that the change drops or renames.
	RelationUses Relation = "uses"
	// RelationDefinitions is for the definitions of what the added lines call.
	RelationDefinitions Relation = "definitions"
	// RelationADRs is for the architecture decision records that match the change.
	RelationADRs Relation = "adrs"
	// RelationHistory is for the commits that last touched the changed lines.
	RelationHistory Relation = "history"
)

// A Snippet is text from elsewhere in the repository. It holds no line numbers
// or commit names, so that moving code does not outdate cached answers.
type Snippet struct {
	Path string
	Text string
	// Reason, unless empty, says in a few words why it is shown, as in "calls find_user, whose result changed".
	Reason string
	// Weight is from 0 to 1, and higher the likelier the snippet is to show a defect. It ranks snippets of all relations.
	Weight float64
}
