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
	for i := range m.walk.Steps[step].Findings {
		items = append(items, item{finding: &m.walk.Steps[step].Findings[i]})
	}
	for _, e := range m.visits[step].talk {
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
	if index < 0 && len(m.visits[m.step].talk) > 0 {
		index = len(items) - 1
	}
	index = max(index, 0)
	return items[index], index
}

// selectNext moves by 1 or -1 among the items, and on into other steps. The first
// press in a step shows the item that is selected there.
func (m *model) selectNext(by int) {
	_, index := m.selection()
	if m.selected != "" {
		index += by
	}
	for step := m.step; step >= 0 && step < len(m.visits); step += by {
		items := m.items(step)
		if step != m.step {
			index = map[int]int{1: 0, -1: len(items) - 1}[by]
		}
		if index >= 0 && index < len(items) {
			m.goTo(step)
			m.selected, m.revealing, m.following = items[index].id(), true, false
			return
		}
	}
	m.revealing = true
	m.tell("There is no %s finding or answer.", map[int]string{1: "later", -1: "earlier"}[by])
}

// errand does quick work that needs no language model.
func (m *model) errand(work func() error, then func(error)) {
	m.errands++
	m.spawn(func() event {
		err := work()
		return func() {
			if m.errands--; err != nil {
				m.quitting = false // The reader should see it.
			}
			then(err)
		}
	})
}

func (m *model) dismiss() {
	it, _ := m.selection()
	if it.finding == nil {
		m.tell("No finding is selected. ] goes to the next one.")
		return
	}
	f := *it.finding
	m.errand(func() error { return m.opts.Dismiss(m.ctx, f) }, func(err error) {
		if err != nil {
			m.warn("Not dismissed: %v", err)
			return
		}
		m.dismissed[findingID(f)], m.selected = true, ""
		m.drop(findingID(f))
		m.refresh()
		m.tell("Dismissed for good; `sotto learned` can undo it: %s", f.Title)
	})
}
