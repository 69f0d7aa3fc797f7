package inference_test

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"sotto/inference"
	"sotto/internal/testbed/fakemodel"
)

func startServers(t testing.TB, n int, answer func(call) reply) ([]*fakemodel.Server, inference.Config) {
	var servers []*fakemodel.Server
	cfg := config()
	for range n {
		server := fakemodel.New(t, answer)
		servers, cfg.URLs = append(servers, server), append(cfg.URLs, server.URL)
	}
	return servers, cfg
}

func askTogether(t testing.TB, client *inference.Client, n int) error {
	errs := make([]error, n)
	var group sync.WaitGroup
	for i := range n {
		group.Go(func() { _, errs[i] = client.Ask(t.Context(), request(booleanSchema)) })
	}
	group.Wait()
	return errors.Join(errs...)
}

func TestEverySlotIsUsedAndNoMore(t *testing.T) {
	var running, over atomic.Int64
	full := make(chan struct{})
	fill := sync.OnceFunc(func() { close(full) })
	_, cfg := startServers(t, 3, func(call) reply {
		defer running.Add(-1)
		if n := running.Add(1); n == 6 {
			time.AfterFunc(50*time.Millisecond, fill)
		} else if n > 6 {
			over.Add(1)
		}
		select {
		case <-full:
		case <-t.Context().Done():
		}
		return reply{Text: "true"}
	})
	cfg.Concurrency, cfg.Timeout = 2, 20*time.Second
	if err := askTogether(t, connect(t, cfg), 24); err != nil || over.Load() > 0 {
		t.Errorf("%d calls too many at once; %v", over.Load(), err)
	}
}

func TestAffinity(t *testing.T) {
	servers, cfg := startServers(t, 3, inTurn(reply{Text: "true"}))
	client := connect(t, cfg)
	for _, key := range "abccbaab" {
		req := request(booleanSchema)
		req.Prompt, req.Affinity = string(key), string(key)
		ask(t, client, req)
	}
	for i, want := range []string{"aaa", "bbb", "cc"} {
		got := ""
		for _, c := range servers[i].Calls() {
			got += c.Prompt
		}
		if got != want {
			t.Errorf("server %d had %q, want %q", i, got, want)
		}
	}
}

func TestUnfitServersArePassedOver(t *testing.T) {
	t.Parallel()
	servers, cfg := startServers(t, 5, inTurn(reply{Text: "true"}))
	servers[0].Close()
	servers[2].SetModel(fakemodel.Model{Digest: "other", Window: 512})
	servers[3].SetModel(fakemodel.Model{Missing: true})
	client := connect(t, cfg)
	for _, warning := range []string{
		"cannot reach " + servers[0].URL, servers[2].URL + " has another build", servers[3].URL + " does not have",
	} {
		wantWarning(t, client, warning)
	}
	if info := client.Info(); info.Slots != 2 || info.Window != 8192 {
		t.Errorf("got %+v", info)
	}
	servers[4].Close()
	if err := askTogether(t, client, 8); err != nil || len(servers[1].Calls()) != 8 || client.Info().Slots != 1 {
		t.Errorf("the good server had %d calls; %v", len(servers[1].Calls()), err)
	}
}

func TestAServerThatAlwaysFailsCostsNoAnswer(t *testing.T) {
	t.Parallel()
	for _, bad := range []reply{{Status: 500}, {Delay: time.Hour}} {
		cfg := config(fakemodel.New(t, inTurn(bad)).URL,
			fakemodel.New(t, inTurn(reply{Text: "true", Delay: 5 * time.Millisecond})).URL)
		cfg.Timeout = time.Second
		if err := askTogether(t, connect(t, cfg), 8); err != nil {
			t.Error(err)
		}
	}
}

func TestDeadServersFailFastAndComeBack(t *testing.T) {
	t.Parallel()
	servers, cfg := startServers(t, 2, inTurn(reply{Text: "true"}))
	client := connect(t, cfg)
	for _, server := range servers {
		server.SetDown(true)
	}
	wantError(t, askTogether(t, client, 20), inference.ErrUnavailable, "model_url")
	got, err := client.Ask(t.Context(), request(booleanSchema))
	wantError(t, err, inference.ErrUnavailable, "cannot reach")
	if got.Usage.Calls != 0 {
		t.Errorf("a dead server was called: %+v", got.Usage)
	}

	servers[0].SetModel(fakemodel.Model{Digest: "replaced"})
	for _, server := range servers {
		server.SetDown(false)
	}
	for deadline := time.Now().Add(time.Minute); askTogether(t, client, 4) != nil; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("no server came back")
		}
	}
	if n := len(servers[0].Calls()); n > 0 {
		t.Errorf("a server that came back with another model had %d calls", n)
	}
}

// BenchmarkFourServers fails below 3.5 times the throughput of one.
func BenchmarkFourServers(b *testing.B) {
	const calls = 40
	var clients [2]*inference.Client
	for i, n := range []int{1, 4} {
		_, cfg := startServers(b, n, inTurn(reply{Text: "true", Delay: 100 * time.Millisecond}))
		clients[i] = connect(b, cfg)
	}
	var spent [2]time.Duration
	for b.Loop() {
		for i, client := range clients {
			start := time.Now()
			if err := askTogether(b, client, calls); err != nil {
				b.Fatal(err)
			}
			spent[i] += time.Since(start)
		}
	}
	gain := spent[0].Seconds() / spent[1].Seconds()
	b.ReportMetric(gain, "times-one-server")
	if gain < 3.5 {
		b.Errorf("four servers give %.2f times the throughput of one", gain)
	}
}

func BenchmarkAskOverhead(b *testing.B) {
	_, cfg := startServers(b, 1, inTurn(reply{Text: `{"why":"","bug":true}`}))
	client, req := connect(b, cfg), request(objectSchema)
	for i := range 400 {
		req.Prompt += fmt.Sprintf("%d + total += prices[item.Name]\n", i)
	}
	for b.Loop() {
		ask(b, client, req)
	}
}
