package secret

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"time"

	"sotto/internal/source/pathkind"
)

const (
	// minLikely is the length below which a value that has no format of its own is too often something else.
	minLikely = 16
	// minDistinct is how many different characters it takes to reach the entropy that the generic rule asks for.
	minDistinct = 12
)

// imprecise reports whether a rule knows a value by the words around it, or by a format that other text has too.
func imprecise(r *rule, value string) bool {
	return strings.Contains(r.Regex, assignmentStart) && !strings.HasPrefix(value, "ATATT3") ||
		r.Path != "" || strings.HasPrefix(r.ID, "curl-") || strings.HasPrefix(r.ID, "jwt") ||
		r.ID == urlPasswordRule || r.ID == passwordRule || r.ID == bearerRule ||
		slices.ContainsFunc([]string{"EAAA", "s.", "sk_test", "rk_test", "xoxa", "xoxr"}, func(prefix string) bool {
			return strings.HasPrefix(value, prefix)
		})
}

// isPublic reports whether a rule is for the half of a credential that is meant to be seen.
func isPublic(r *rule) bool {
	return strings.HasSuffix(r.ID, "-id") && r.ID != "alibaba-access-key-id" || strings.Contains(r.ID, "-pub") ||
		r.ID == "mapbox-api-token" || r.ID == "new-relic-browser-api-token"
}

// classify returns the parts of a match to mask, and how likely they are a credential.
// There are none if the match is plainly something else, such as code.
func (s *scanner) classify(r *rule, match, value span) ([]span, Certainty) {
	if r.ID == privateKeyRule {
		return privateKeyParts(s.text, match), Certain
	} else if r.own {
		return s.classifyOwn(r, value)
	}
	value = s.narrow(r, match, value)
	text := s.text[value.from:value.to]
	if !s.isValue(r, match, value) {
		return nil, Unlikely
	}
	for value.to < len(s.text) && isAlphanumeric(s.text[value.to]) { // A pattern of fixed length may stop short.
		value.to++
	}
	parts := []span{value}
	switch {
	// Some package registries take a token as the user's name, but so do public addresses such as Sentry's.
	case isPlaceholder(text), isPublic(r), r.ID == urlUserRule:
		return parts, Unlikely
	case r.ID == basicRule:
		return parts, basicCertainty(text)
	case !imprecise(r, text):
		return parts, Certain
	case r.ID == urlPasswordRule && localHost.MatchString(s.text[value.to:match.to]), isSpentJWT(text),
		r.ID == GenericRule && s.isIdentifier(match, value):
		return parts, Unlikely
	case !looksRandom(text):
		return parts, Unlikely
	case len(text) >= minLikely, strings.HasSuffix(r.ID, passwordRule) && len(text) >= minDistinct:
		return parts, Likely
	}
	return parts, Unlikely
}

var (
	localHost = regexp.MustCompile(`^@(localhost|127\.0\.0\.1|(.*\.)?example\.\w+|.*\.(test|example|invalid))$`)
	// digestName and publicName match the end of a name, which says what its value is.
	digestName = regexp.MustCompile(`(?i)(sha-?\d*|md5| h1|digest|checksum|(finger|thumb)print|commit)\W*$`)
	publicName = regexp.MustCompile(
		`(?i)(hash|[ug]uid|address|[_.-]id|(?-i:[a-z]I[Dd])|(cache|publishable|gpg|pgp|site|idempotency)[_.-]?key)\W*$`)
	// variableName matches how a variable of the environment is set.
	variableName = regexp.MustCompile(`^-?[A-Z\d_]+=$`)
	longStretch  = regexp.MustCompile(`[A-Za-z0-9+/]{12}`)
	// template matches a value that a program or a reader is meant to fill in.
	template = regexp.MustCompile("[\\s`]|^[$%*<\\[]|[$#][({]|\\{.*\\}")
)

var (
	// imageName matches the text before the tag of a container's image.
	imageName = regexp.MustCompile(`(image: *["']?|FROM +|\w/)[\w.-]+:$`)
	// account matches the address of a wallet or a contract.
	account = regexp.MustCompile(`^0x[[:xdigit:]]{40}$`)
	// keyedUUID matches the ID of an item in a list or a table.
	keyedUUID = regexp.MustCompile(`(?i)^key\W+[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$`)
)

// isIdentifier reports whether a match of the generic rule is the public name of something.
func (s *scanner) isIdentifier(match, value span) bool {
	return publicName.MatchString(s.plain[match.from:value.from]) ||
		imageName.MatchString(s.plain[max(0, value.from-matchBefore):value.from]) ||
		account.MatchString(s.plain[value.from:value.to]) || keyedUUID.MatchString(s.plain[match.from:value.to])
}

// decodeBasic returns the user's name and password in the value of HTTP's basic authentication.
func decodeBasic(value string) (user, password string, ok bool) {
	decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(value, "="))
	user, password, ok = strings.Cut(string(decoded), ":")
	return user, password, ok && err == nil &&
		!slices.ContainsFunc(decoded, func(c byte) bool { return c < ' ' || c > '~' })
}

// basicCertainty goes by the password or, if there is none, by the user's name. The encoding always looks random.
func basicCertainty(value string) Certainty {
	user, password, _ := decodeBasic(value)
	if key := cmp.Or(password, user); len(key) >= minDistinct && looksRandom(key) && !isPlaceholder(key) {
		return Likely
	}
	return Unlikely
}

// classifyOwn takes a match of the repository's own rule at its word.
func (s *scanner) classifyOwn(r *rule, value span) (parts []span, _ Certainty) {
	at := value.from
	for line := range strings.Lines(s.text[value.from:value.to]) {
		if text := strings.TrimSpace(line); text != "" && !strings.Contains(text, maskPrefix) {
			from := at + strings.Index(line, text)
			parts = append(parts, span{from, from + len(text)})
		}
		at += len(line)
	}
	if len(r.Required) > 0 { // It counts only beside another match, which is not looked for.
		return parts, Unlikely
	}
	return parts, Certain
}

// narrow returns the value itself, where a rule captures more or less than that.
func (s *scanner) narrow(r *rule, match, value span) span {
	switch r.ID {
	case "microsoft-teams-webhook", "jwt-base64":
		return span{match.from, min(match.to, s.line(match.from).to)}
	case curlUserRule, kubernetesRule:
		text := s.plain[value.from:value.to]
		if name, rest, _ := strings.Cut(text, ":"); strings.Trim(rest, `"' `) != "" {
			value.from += len(text) - len(strings.TrimLeft(rest, "|>- \t\r\n"))
		} else { // The user's name is the key.
			value.to = value.from + len(name)
		}
	}
	text := s.plain[value.from:value.to]
	value.from += len(text) - len(strings.TrimLeft(text, `"' `))
	return span{value.from, value.from + len(strings.Trim(text, `"' .`))}
}

// isValue reports false for a match that is code, a number, a digest, a template or a mask.
func (s *scanner) isValue(r *rule, match, value span) bool {
	text := s.text[value.from:value.to]
	switch {
	case strings.Trim(text, "0123456789") == "", template.MatchString(text), strings.Contains(text, maskPrefix):
		return false
	case r.ID == "sourcegraph-access-token": // Its pattern also takes any commit's name.
		return strings.HasPrefix(strings.ToLower(text), "sgp_")
	case r.ID == urlPasswordRule:
		return hasDigit(text) || looksRandom(text) || len(text) >= minLikely && text != strings.ToUpper(text)
	case r.ID == passwordRule:
		return hasDigit(text) && strings.ContainsAny(text, "!#$%&*@^?") && !strings.Contains(text, "://")
	case r.ID == basicRule:
		_, _, ok := decodeBasic(text)
		return ok
	case r.ID == bearerRule, r.ID == urlUserRule:
		return looksRandom(text)
	case r.ID == "vault-service-token":
		return !strings.HasPrefix(text, "s.") || looksRandom(text)
	case r.ID != GenericRule:
		return true
	case digestName.MatchString(s.plain[match.from:value.from]):
		return false
	}
	// In code, a value without quotes is a name. Text that is no file's may be code.
	before := strings.TrimRight(s.plain[:value.from], " ")
	quoted := before != "" && strings.ContainsRune("\"'`", rune(before[len(before)-1]))
	literal := quoted || s.path != "" && pathkind.Language(s.path) == "" ||
		variableName.MatchString(s.plain[match.from:value.from])
	random := len(text) >= minLikely && looksRandom(text)
	if word, _ := builtIn().stopWords.ContainsStopWord(text); !word {
		return random || literal && len(slices.Compact(slices.Sorted(slices.Values([]byte(text))))) >= minDistinct
	}
	// A key may hold a word by chance. It is then told from a name by its long stretch with no separator.
	return random && longStretch.MatchString(text) && (literal || s.text[value.from-1] == '=')
}

// isSpentJWT reports whether a value is a JSON web token that has expired, or the usual sample of one.
func isSpentJWT(value string) bool {
	segments := strings.Split(value, ".")
	if len(segments) != 3 {
		return false
	}
	var claims struct {
		Exp float64
		Sub any
	}
	payload, err := base64.RawURLEncoding.DecodeString(segments[1])
	return err == nil && json.Unmarshal(payload, &claims) == nil &&
		(claims.Sub == "1234567890" || claims.Exp > 0 && claims.Exp < float64(time.Now().Unix()))
}
