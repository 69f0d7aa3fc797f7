package guard

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"sotto/internal/source/syntax"
	"sotto/models"
)

var (
	networkCall = regexp.MustCompile(
		`\bhttps?\.(Get|Post|PostForm|Head|NewRequest\w*|ListenAndServe\w*|DefaultClient|get|request|createServer)\b|` +
			`\b(net|tls|grpc|smtp|rpc|websocket)\.(Dial\w*|Listen\w*|Lookup\w+|SendMail|NewClient|connect|create\w+)\(|` +
			`\b(requests|httpx|aiohttp|urllib3|axios)\.` +
			`(get|post|put|patch|delete|head|request|create|\w*(Session|Client|Manager))\(|` +
			`\b(socket\.(socket|create_\w+)|urlopen|urlretrieve|HTTPS?Connection|open_connection|` +
			`smtplib\.\w+|ftplib\.\w+)\(|(^|[^.\w]|window\.|globalThis\.)(fetch|axios)\(|` +
			`\bnew (XMLHttpRequest|WebSocket|EventSource|(Server|Datagram)?Socket)\b|\bHttpClient\.new|` +
			`\.open(Connection|Stream)\(|["'](node:(https?|http2|net|tls|dgram))["']|\b(curl|wget) +(-|["']?http)`)
	processCall = regexp.MustCompile(`\bexec\.Command(Context)?\(|\b(os\.StartProcess|syscall\.(Fork)?Exec)\(|` +
		`\bsubprocess\.\w+\(|\bfrom subprocess import|\bos\.(system|popen|fork|exec[lv]\w*|spawn\w+|posix_spawnp?)\(|` +
		`\bcreate_subprocess_|\bpty\.spawn\(|\bchild_process\b|` +
		`(^|[^.\w])(Popen|execa|exec(File)?(Sync)?|spawn(Sync)?)\(|\bProcessBuilder\(|getRuntime\(\)\.exec\(`)
	// commentLine is for a file that cannot be parsed.
	commentLine = regexp.MustCompile(`^(//|#|/\*|\* )`)
)

// checkCalls flags calls that reach outside the program, unless a line only moved.
func (v *Verdict) checkCalls(ctx context.Context, file models.File, in Input) {
	if slices.Contains([]string{".md", ".rst", ".txt"}, path.Ext(file.Path)) {
		return
	}
	removed := map[string]int{}
	var added []models.Line
	for l := range models.Lines(file.Hunks) {
		l.Text = strings.TrimSpace(l.Text)
		if l.Kind == models.LineRemoved {
			removed[l.Text]++
		} else if l.Kind == models.LineAdded && (networkCall.MatchString(l.Text) || processCall.MatchString(l.Text)) {
			added = append(added, l)
		}
	}
	if len(added) == 0 {
		return
	}
	code := linesOfCode(ctx, file.Path, in)
	for _, l := range added {
		switch {
		case removed[l.Text] > 0:
			removed[l.Text]--
			continue
		case l.Number <= len(code):
			l.Text = code[l.Number-1]
		case commentLine.MatchString(l.Text):
			continue
		}
		if networkCall.MatchString(l.Text) {
			v.flag("%s adds a network call on line %d.", file.Path, l.Number)
		}
		if processCall.MatchString(l.Text) {
			v.flag("%s adds a call that starts a process on line %d.", file.Path, l.Number)
		}
	}
}

// linesOfCode returns a file's lines without their comments, or nil if it cannot be parsed.
func linesOfCode(ctx context.Context, name string, in Input) []string {
	if syntax.LanguageOf(name) == "" {
		return nil
	}
	content, err := in.Source.ReadFile(ctx, name)
	if err != nil {
		return nil
	}
	tree, err := in.Parser.Parse(ctx, name, content)
	if err != nil {
		return nil
	}
	return strings.Split(withoutComments(tree), "\n")
}
