package queue

import (
	"errors"
	"testing"
	"time"

	"sotto/internal/testbed/expect"
)

// item waits until a name is listed, and is as wanted.
func (r testServer) item(name string, wanted func(Item) bool) (found Item) {
	r.t.Helper()
	expect.Eventually(r.t, "the item "+name, func() bool {
		items, err := r.Items(r.t.Context(), 10)
		expect.NoError(r.t, err)
		for _, found = range items {
			if found.Name == name && wanted(found) {
				return true
			}
		}
		return false
	})
	return found
}

func (r testServer) cancel(name string, want bool) {
	r.t.Helper()
	found, err := r.Cancel(r.t.Context(), name)
	expect.NoError(r.t, err)
	expect.Equal(r.t, "found "+name, found, want)
}

func TestAnotherServerSeesProgressAndCancels(t *testing.T) {
	each(t, func(t *testing.T, server func(time.Duration) testServer) {
		r, other := server(4*time.Second), server(time.Minute)
		r.add("a1 a2 a3")
		r.start(0)
		long, progress := r.next("a1"), Progress{Title: "Add <b>", Files: 3, FilesDone: 1, Tokens: 90, TokensDone: 20}
		long.Report(progress)
		other.item("a1", func(i Item) bool { return i.State == running && i.Progress == progress })

		other.cancel("a2", true) // It does not wait for the one worker.
		cleanUp := r.next("a2")
		expect.Equal(t, "cancelled", cleanUp.Cancelled, true)
		other.cancel("a2", true)
		cleanUp.end <- nil
		other.cancel("a3", true)
		r.next("a3").end <- nil

		other.cancel("a1", true)
		<-long.ctx.Done()
		cleanUp = r.next("a1")
		expect.Equal(t, "cancelled", cleanUp.Cancelled, true)
		other.add("a1")
		cleanUp.end <- nil
		later := r.next("a1")
		expect.Equal(t, "what was added later is cancelled", later.Cancelled, false)
		later.end <- nil
		r.expectEmpty()
		other.cancel("a1", false)
	})
}

func TestAddingDoesNotTakeACancellationBack(t *testing.T) {
	each(t, func(t *testing.T, server func(time.Duration) testServer) {
		r := server(time.Minute)
		r.add("a1")
		r.cancel("a1", true)
		r.add("a1 a1!")
		r.start(0)
		waited := r.next("a1")
		waited.end <- errors.New("the forge is down")
		r.item("a1", func(i Item) bool { return i.State == delayed })
		r.add("a1")
		paused := r.next("a1")
		paused.end <- nil
		r.expectEmpty()

		r.add("b1")
		long := r.next("b1")
		r.cancel("b1", true)
		r.add("b1!")
		<-long.ctx.Done()
		ran := r.next("b1")
		ran.end <- nil
		r.expectEmpty()
		expect.Equal(t, "cancelled while waiting, delayed and running",
			[]bool{waited.Cancelled, paused.Cancelled, ran.Cancelled}, []bool{true, true, true})
	})
}

func TestARetryLastsUntilItSucceedsAndAPauseCanBeEnded(t *testing.T) {
	each(t, func(t *testing.T, server func(time.Duration) testServer) {
		r := server(time.Minute)
		r.add("a1")
		r.cancel("a1", true)
		expect.NoError(t, r.Retry(t.Context(), "a1", "a"))
		expect.NoError(t, r.store.Write(t.Context(), r.AddIfAbsent("a1", "a")))
		// So many failures make the next pause a long one.
		expect.NoError(t, r.store.Exec(t.Context(), `UPDATE work SET failures = 9`))
		r.start(0)
		r.next("a1").end <- errors.New("down \x00\xff")
		paused := r.item("a1", func(i Item) bool { return i.State == delayed })
		expect.Equal(t, "the reason", paused.Reason, "down \ufffd\ufffd")
		expect.Equal(t, "the pause is long", time.Until(paused.Starts) > time.Minute, true)

		_, err := r.Resume(t.Context(), "a1")
		expect.NoError(t, err)
		again := r.next("a1")
		expect.Equal(t, "retried, cancelled, early", []bool{
			again.Retried, again.Cancelled, time.Now().Before(paused.Starts),
		}, []bool{true, false, true})
		expect.NoError(t, r.Retry(t.Context(), "a1", "a")) // A second click.
		again.end <- nil
		r.expectEmpty()
	})
}
