package secret

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	"github.com/zricethezav/gitleaks/v8/config"
	"github.com/zricethezav/gitleaks/v8/detect"
)

// GenericRule is the ID of the rule for any random value that follows a word such as "key" or "password".
const GenericRule = "generic-api-key"

// These rules, too, need treatment of their own.
const (
	privateKeyRule  = "private-key"
	urlPasswordRule = "url-password"
	urlUserRule     = "url-user"
	passwordRule    = "password"
	bearerRule      = "bearer-token"
	basicRule       = "basic-auth"
	curlUserRule    = "curl-auth-user"
	kubernetesRule  = "kubernetes-secret-yaml"
)

const (
	// assignmentStart is in the pattern of each rule that knows a value only by the name that it is assigned to.
	assignmentStart = `[\w.-]{0,50}?`
	// Many patterns require valueEnd after a value, and so miss one in a URL, a list of arguments or XML.
	valueEnd, widerValueEnd = `(?:[\x60'"\s;]|\\[nr]|$)`, `(?:[\x60'"\s;,&<)\]}\\]|\.\s|$)`
)

// declaration extends the generic rule, which knows only a name, a sign and a value, to the other ways of giving
// a name a value. These are common in ordinary code too, so the name must end in a word that means a credential.
const declaration = `(?:[\w.-]{0,50}?` + credentialName + `(?:` +
	`["']? *[:=] *["']?|` + // The plain form, for a name or a length that the generic rule does not take.
	`\??: *[\w&'.<>\[\]| ]{1,40}= *["'\x60]|` + // A type stands between.
	`["']\] *= *["']|` + // The name is a subscript.
	`["':]?\s+value(?:=|: +)["']?|` + // XML's attributes, or a container's environment.
	`(?:\[\] *=)? +["']` + // C, SQL and many settings files.
	`)|(?:(?-i:ENV) +\w*` + credentialName + `|\bpassword) +)` + // A Dockerfile, or .netrc.
	`([\w.=-]{16,500}|[a-z0-9][a-z0-9+/]{15,500}={0,3})` + valueEnd

const credentialName = `(?:(?:api|access|secret|private|auth|app|signing|encryption|master)[_.-]?key|` +
	`secret|token|passw(?:or)?d|[_.](?:pass|pwd))`

// A rule is one of gitleaks' rules.
type rule struct {
	tomlRule
	// own is true of a rule that the repository defines.
	own bool
	// detector compiles the rule when it is first needed. Compiling all of them would slow every start.
	detector func() *detect.Detector
}

// A ruleSet is the built-in rules, arranged for finding those that could match a text.
type ruleSet struct {
	byID map[string]*rule
	// byKeyword holds the rules whose value is a single long token, and wide the others.
	byKeyword map[string][]*rule
	keywords  *index
	wide      []*rule
	// stopWords are the ordinary words that the generic rule takes as a sign that a value is no secret.
	stopWords config.Allowlist
}

// builtIn returns gitleaks' default rules, and a few more. They never change.
var builtIn = sync.OnceValue(func() *ruleSet {
	var file tomlConfig
	must(toml.Unmarshal([]byte(config.DefaultConfig), &file))
	file.Rules = append(file.Rules, extraRules()...)
	// The change's author chooses the names of files, so no path is exempt.
	global := sync.OnceValue(func() []*config.Allowlist { return compileWithoutPaths(file.all()) })
	set := &ruleSet{byID: map[string]*rule{}, byKeyword: map[string][]*rule{}, keywords: newIndex(2)}
	for _, t := range file.Rules {
		if t.Regex == "" {
			continue
		}
		// The generic rule misses one key of 32 hexadecimal digits in six for its low entropy, and more for
		// a word that they hold by chance. So isValue makes those two tests, on values that do not look random.
		if t.ID == GenericRule {
			t.Entropy = 3
			t.Regex, t.Keywords = t.Regex+"|"+declaration, append(t.Keywords, "_pass", ".pass", "_pwd", ".pwd")
			for i, list := range t.Allowlists {
				set.stopWords.StopWords = append(set.stopWords.StopWords, list.StopWords...)
				t.Allowlists[i].StopWords = nil
			}
		}
		t.Regex = strings.ReplaceAll(t.Regex, valueEnd, endFor(t))
		set.add(&rule{tomlRule: t, detector: sync.OnceValue(func() *detect.Detector {
			d, err := newDetector(t, slices.Concat(global(), compileWithoutPaths(t.all())))
			must(err)
			return d
		})})
	}
	return set
})

// endFor returns what may follow a rule's value. A format that no code or base64 has may also be a part of a path.
func endFor(t tomlRule) string {
	common := func(keyword string) bool {
		return slices.Contains([]string{"eaaa", "eaam", "eaac", "ey", "s."}, keyword)
	}
	if strings.Contains(t.Regex, assignmentStart) || slices.ContainsFunc(t.Keywords, common) {
		return widerValueEnd
	}
	return `(?:[./:]|` + widerValueEnd + `)`
}

// extraRules are for common credentials that gitleaks has no rule for.
func extraRules() []tomlRule {
	const password = `([^\s"'\\]{10,150})`
	return []tomlRule{
		{ID: urlPasswordRule, Keywords: []string{"://"}, Regex: `://[\w.%+@-]{0,100}:([^\s/@'"<>\\]{6,200})@[\w.-]+`},
		{ID: urlUserRule, Keywords: []string{"://"}, Regex: `https?://([\w.%+-]{12,200}):?@[\w.-]+`},
		{
			ID: bearerRule, Keywords: []string{"bearer ", "authorization"},
			Regex: `(?i)\b(?:bearer|authorization\W{1,6}token) ([\w.~+/-]{20,}=*)`,
		},
		{ID: basicRule, Keywords: []string{"basic "}, Regex: `(?i)\bbasic ([a-z0-9+/]{16,}=*)`},
		{ // The generic rule takes no value with punctuation in it.
			ID: passwordRule, Keywords: []string{"passw", "secret"},
			Regex: `(?i:passw(?:or)?d|secret(?:_?key)?)["']? *(?::=|=>|[:=]) *["']` + password + `["']|` +
				`(?:PASSW(?:OR)?D|SECRET(?:_KEY)?)=` + password,
		},
	}
}

func (s *ruleSet) add(r *rule) {
	s.byID[r.ID] = r
	if r.Path != "" || strings.HasPrefix(r.ID, "curl-") ||
		slices.Contains([]string{privateKeyRule, urlPasswordRule, urlUserRule, passwordRule}, r.ID) {
		s.wide = append(s.wide, r)
		return
	}
	for _, keyword := range r.Keywords {
		s.keywords.add(keyword)
		s.byKeyword[keyword] = append(s.byKeyword[keyword], r)
	}
}

func compileWithoutPaths(lists []tomlAllowlist) (compiled []*config.Allowlist) {
	for _, list := range lists {
		list.Paths = nil
		a, err := list.compile()
		must(err)
		compiled = append(compiled, a)
	}
	return compiled
}

// must is for errors in the built-in rules, all of which a test compiles.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

func newOwnRule(t tomlRule) (*rule, error) {
	for i, keyword := range t.Keywords {
		t.Keywords[i] = strings.ToLower(keyword)
	}
	if len(t.Keywords) == 0 {
		t.Keywords = []string{""} // It is found everywhere.
	}
	d, err := newDetector(t, nil) // Its allowlists silence a finding, but the value is still masked.
	return &rule{tomlRule: t, own: true, detector: func() *detect.Detector { return d }}, err
}

// newDetector returns a detector for one rule. It has no keywords, since the caller has looked for those.
func newDetector(t tomlRule, allowlists []*config.Allowlist) (*detect.Detector, error) {
	pattern, patternErr := regexp.Compile(t.Regex)
	path, pathErr := regexp.Compile(t.Path)
	if err := cmp.Or(patternErr, pathErr); err != nil {
		return nil, err
	}
	d := detect.NewDetector(config.Config{Allowlists: allowlists, Rules: map[string]config.Rule{t.ID: {
		RuleID: t.ID, Regex: pattern, Path: path, SecretGroup: t.SecretGroup, Entropy: t.Entropy,
	}}})
	d.IgnoreGitleaksAllow = true // The change's author can write that comment.
	return d, nil
}
