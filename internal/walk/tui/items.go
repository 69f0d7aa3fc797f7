package tui

import (
	"fmt"
	"slices"

	"sotto/models"
)

// An item is a finding or an answer, which the reader can select and act on. At most one field is set.
type item struct {
	finding  *models.Finding
	exchange *exchange
}

func findingID(f models.Finding) string {
	return fmt.Sprintf("%s:%d %s %s", f.Path, f.StartLine, f.Fingerprint, f.Title)
}

func (it item) id() string {
	if it.finding != nil {
		return findingID(*it.finding)
	}
	return fmt.Sprintf("%p", it.exchange)
}

func (m *model) items(step int) (items []item) {
	for i := range m.walkthrough.Steps[step].Findings {
		items = append(items, item{finding: &m.walkthrough.Steps[step].Findings[i]})
	}
	for _, e := range m.steps[step].exchanges {
		items = append(items, item{exchange: e})
	}
	return items
}

// selection is the item that was chosen, or else the step's last answer, or its first finding.
func (m *model) selection() (it item, index int) {
	items := m.items(m.step)
	if len(items) == 0 {
		return item{}, -1
	}
	index = slices.IndexFunc(items, func(it item) bool { return it.id() == m.selected })
	if index < 0 && len(m.steps[m.step].exchanges) > 0 {
		index = len(items) - 1
	}
	index = max(index, 0)
	return items[index], index
}

// selectNext moves by 1 or -1 among the items, and on into other steps. The first
// press in a step shows the item that is selected there.
func (m *model) selectNext(by int) {
	m.revealing = true
	_, index := m.selection()
	if m.selected != "" {
		index += by
	}
	for step := m.step; step >= 0 && step < len(m.steps); step += by {
		items := m.items(step)
		if step > m.step {
			index = 0
		} else if step < m.step {
			index = len(items) - 1
		}
		if index >= 0 && index < len(items) {
			m.goTo(step)
			m.selected, m.following = items[index].id(), false
			return
		}
	}
	if by > 0 {
		m.notify("There is no later finding or answer.")
	} else {
		m.notify("There is no earlier finding or answer.")
	}
}

// startAction does quick work that needs no language model in the background, and then calls then in the loop.
func (m *model) startAction(work func() error, then func(error)) {
	m.pendingActions++
	m.spawn(func() event {
		err := work()
		return func() {
			m.pendingActions--
			if err != nil {
				m.quitting = false // The reader should see the error first.
			}
			then(err)
		}
	})
}

func (m *model) dismiss() {
	it, _ := m.selection()
	if it.finding == nil {
		m.notify("No finding is selected. ] goes to the next one.")
		return
	}
	f := *it.finding
	m.startAction(func() error { return m.opts.Dismiss(m.ctx, f) }, func(err error) {
		if err != nil {
			m.warn("Not dismissed: %v", err)
			return
		}
		m.dismissed[findingID(f)] = true
		m.selected = ""
		m.removeTask(findingID(f))
		m.refresh()
		m.notify("Dismissed for good; `sotto learned` can undo it: %s", f.Title)
	})
}
