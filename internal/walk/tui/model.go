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

// A page is what fills the window. Any but a step is shown under its value as a title.
type page string

const (
	stepPage     page = ""
	listPage     page = "Steps"
	commentsPage page = "Comments"
	helpPage     page = "Keys"
)

// A stepState is what has happened at one step.
type stepState struct {
	// tried is true once the guide has returned an explanation or an error.
	tried     bool
	failure   error
	exchanges []*exchange
}

// model is Bubble Tea's model, which is all the state of the screen. It is not the language model.
type model struct {
	ctx     context.Context
	guide   Guide
	opts    Options
	send    func(tea.Msg)
	workers sync.WaitGroup

	walkthrough walk.Walkthrough
	steps       []stepState
	// running is the use of the language model that is under way, and asking the question that awaits its answer.
	running   *job
	asking    *exchange
	review    reviewState
	dismissed map[string]bool
	tasks     []*queuedTask
	// pendingActions counts the dismissals and checks under way, which quitting waits for.
	pendingActions        int
	quitting, interrupted bool

	page page
	// step is the one that is shown, and cursor the one that the list points at.
	step, cursor int
	selected     string
	notice       notice
	input        questionInput

	layout
	theme    theme
	terminal terminal
	spinner  spinner.Model
	spinning bool
}

func newModel(ctx context.Context, guide Guide, opts Options) *model {
	m := &model{
		ctx: ctx, guide: guide, opts: opts, walkthrough: guide.Walkthrough(), dismissed: map[string]bool{},
		review: reviewState{due: opts.Review != nil}, spinner: spinner.New(spinner.WithSpinner(spinner.MiniDot)),
	}
	m.steps = make([]stepState, len(m.walkthrough.Steps))
	m.focus = &m.notes
	m.restyle()
	return m
}

// refresh copies the guide's findings, except the dismissed ones. Those at no hunk go with the first step.
func (m *model) refresh() {
	latest := m.guide.Walkthrough()
	for i, step := range latest.Steps {
		if i == 0 {
			step.Findings = slices.Concat(step.Findings, latest.Unplaced)
		}
		m.walkthrough.Steps[i].Findings = slices.DeleteFunc(slices.Clone(step.Findings), func(f models.Finding) bool {
			return m.dismissed[findingID(f)]
		})
	}
}

func (m *model) restyle() { m.theme = newTheme(m.opts.Color, m.terminal) }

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
		m.terminal.known = true
		m.terminal.dark = msg.IsDark()
		m.restyle()
	case spinner.TickMsg:
		m.spinning = m.running != nil
		if m.spinning {
			m.spinner, cmd = m.spinner.Update(msg)
		}
	case tea.KeyPressMsg:
		cmd = m.press(msg)
	case tea.PasteMsg:
		m.typeIn(msg.Content)
	}
	if m.interrupted || m.quitting && m.pendingActions == 0 {
		return m, tea.Quit
	}
	m.schedule()
	m.arrange()
	if m.running != nil && !m.spinning {
		m.spinning = true
		cmd = tea.Batch(cmd, m.spinner.Tick)
	}
	return m, cmd
}

func (m *model) goTo(step int) {
	switch {
	case step < 0:
		m.notify("That was the first step.")
	case step >= len(m.steps):
		m.notify("That was the last step.")
	case step == m.step:
		m.page = stepPage
	default:
		m.page, m.step = stepPage, step
		m.selected, m.following = "", false
		m.diff.top, m.notes.top = 0, 0
	}
}

// retry starts again whatever has failed: this step's explanation, its last answer, and the review.
func (m *model) retry() {
	here := &m.steps[m.step]
	retried := false
	if here.tried && m.walkthrough.Steps[m.step].Purpose == "" {
		here.tried, here.failure = false, nil
		retried = true
	}
	if n := len(here.exchanges); n > 0 && here.exchanges[n-1].failure != nil && m.asking == nil {
		last := here.exchanges[n-1]
		here.exchanges = here.exchanges[:n-1]
		m.ask(last.Question, last.wholeChange)
		retried = true
	}
	if m.review.problem != "" {
		m.review = reviewState{due: true}
		retried = true
	}
	if !retried {
		m.notify("Nothing has failed here.")
	}
}
