package tui

import (
	"context"
	"slices"
	"sync"

	"charm.land/bubbles/v2/spinner"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"sotto/internal/walk"
	"sotto/models"
)

// A page is what fills the window.
type page int

const (
	stepPage page = iota
	listPage
	commentsPage
	helpPage
)

// A visit is what has happened at one step.
type visit struct {
	// tried is true once the guide has given an explanation, or failure.
	tried   bool
	failure error
	talk    []*exchange
}

type model struct {
	ctx     context.Context
	guide   Guide
	opts    Options
	send    func(tea.Msg)
	workers sync.WaitGroup

	walk      walk.Walkthrough
	visits    []visit
	running   *job
	asking    *exchange
	review    reviewState
	dismissed map[string]bool
	tasks     []*handover
	// errands counts the dismissals and checks under way, which quitting waits for.
	errands               int
	quitting, interrupted bool

	page page
	// step is the one that is shown, and cursor the one that the list points at.
	step, cursor int
	selected     string
	notice       notice
	box          box

	layout
	theme    theme
	terminal terminal
	spinner  spinner.Model
	spinning bool
}

func newModel(ctx context.Context, guide Guide, opts Options) *model {
	m := &model{ctx: ctx, guide: guide, opts: opts, dismissed: map[string]bool{}}
	m.spinner = spinner.New(spinner.WithSpinner(spinner.MiniDot))
	m.review.due, m.focus = opts.Review != nil, &m.notes
	m.walk = guide.Walkthrough()
	m.walk.Steps = slices.Clone(m.walk.Steps)
	m.restyle()
	m.visits = make([]visit, len(m.walk.Steps))
	return m
}

// refresh takes up the guide's findings. Those that are at no hunk go with the first step.
func (m *model) refresh() {
	walk := m.guide.Walkthrough()
	for i, step := range walk.Steps {
		if i == 0 {
			step.Findings = slices.Concat(step.Findings, walk.Unplaced)
		}
		m.walk.Steps[i].Findings = slices.DeleteFunc(slices.Clone(step.Findings), func(f models.Finding) bool {
			return m.dismissed[findingID(f)]
		})
	}
}

func (m *model) restyle() {
	m.theme = newTheme(m.opts.Color, m.terminal)
}

// Init implements tea.Model.
func (m *model) Init() tea.Cmd {
	if m.opts.Color {
		return tea.RequestBackgroundColor
	}
	return nil
}

// Update implements tea.Model.
func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case event:
		msg()
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.ColorProfileMsg:
		m.terminal.rich = msg.Profile >= colorprofile.ANSI256
		m.terminal.trueColor = msg.Profile == colorprofile.TrueColor
		m.restyle()
	case tea.BackgroundColorMsg:
		m.terminal.known, m.terminal.dark = true, msg.IsDark()
		m.restyle()
	case spinner.TickMsg:
		if m.spinning = m.running != nil; m.spinning {
			m.spinner, cmd = m.spinner.Update(msg)
		}
	case tea.KeyPressMsg:
		cmd = m.press(msg)
	case tea.PasteMsg:
		m.typeIn(msg.Content)
	}
	if m.interrupted || m.quitting && m.errands == 0 {
		return m, tea.Quit
	}
	m.schedule()
	m.arrange()
	if m.running != nil && !m.spinning {
		m.spinning, cmd = true, tea.Batch(cmd, m.spinner.Tick)
	}
	return m, cmd
}

func (m *model) goTo(step int) {
	if step < 0 || step >= len(m.walk.Steps) {
		m.tell("That was the %s step.", map[bool]string{true: "first", false: "last"}[step < 0])
		return
	}
	if m.page = stepPage; step != m.step {
		m.step, m.selected, m.diff.top, m.notes.top, m.following = step, "", 0, 0, false
	}
}

// retry takes up again whatever has failed, of what can be seen from this step.
func (m *model) retry() {
	here, retried := &m.visits[m.step], false
	if here.tried && m.walk.Steps[m.step].Purpose == "" {
		here.tried, here.failure, retried = false, nil, true
	}
	if n := len(here.talk); n > 0 && here.talk[n-1].failure != nil && m.asking == nil {
		last := here.talk[n-1]
		here.talk, retried = here.talk[:n-1], true
		m.ask(last.Question, last.whole)
	}
	if m.review.trouble != "" {
		m.review, retried = reviewState{due: true}, true
	}
	if !retried {
		m.tell("Nothing has failed here.")
	}
}
