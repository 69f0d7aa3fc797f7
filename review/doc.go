// Package review is sotto's pipeline: it turns a change into a report.
//
// The change is cut into chunks, and each goes through these stages:
//
//	screen  one token says whether a short chunk is worth a closer look
//	find    the model lists defects, quoting the code of each
//	anchor  Go finds each quote's lines, and drops what the code refutes
//	judge   a separate call scores each finding that is left
//
// Then, over the whole change, findings pass the threshold and the allowlist,
// are merged, sorted by the severity whitelist, ranked and capped.
//
// All calls share one system prompt and put their task last, so that a model
// server's prefix cache pays for each chunk once.
//
// Later versions may add fields to any struct, so name the fields in a literal.
// They add no method to an interface.
package review
