package engine_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ollama/ollama/api"

	"sotto/inference"
	"sotto/internal/config"
	"sotto/internal/pipeline/engine"
	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/fakemodel"
)

// preview connects on a machine with so much memory. The fake's models take 10.5 GiB, 12.5 or 16.5 at the three steps.
func preview(t *testing.T, s config.Settings, gibibytes int64, model string) (*inference.Client, engine.Window) {
	t.Helper()
	machine := func(context.Context) engine.Machine { return engine.Machine{Memory: gibibytes << 30} }
	return engine.Connector{Settings: s, Machine: machine}.Preview(t.Context(), model, time.Minute)
}

func windowOf(call fakemodel.Call) int {
	var body struct{ Options map[string]float64 }
	_ = json.Unmarshal(call.Body, &body) // The fake has parsed it.
	return int(body.Options["num_ctx"])
}

func windowsSent(server *fakemodel.Server) (windows []int) {
	for _, call := range server.Calls() {
		windows = append(windows, windowOf(call))
	}
	return windows
}

func TestEveryModelOfAReviewGetsTheWindowAtWhichAllFit(t *testing.T) {
	t.Parallel()
	s, server := setUp(t)
	_, w := preview(t, s, 32, "main")
	expect.Equal(t, "alone", w.Tokens, 32768)

	s.ScreenModel, s.VoteModels = "small", []string{"main:latest"}
	for _, name := range []string{"main", "small"} {
		client, _ := preview(t, s, 32, name)
		_, err := client.Ask(t.Context(), inference.Request{Prompt: "Well?"})
		expect.NoError(t, err)
	}
	expect.Equal(t, "with a screen", windowsSent(server), []int{16384, 16384})

	s.ContextWindow = 30000
	_, w = preview(t, s, 8, "main")
	expect.Equal(t, "as the operator says", w.Tokens, 30000)
}

func TestAServerThatIsDownKeepsItsLastWindow(t *testing.T) {
	t.Parallel()
	s, first := setUp(t)
	_, second := setUp(t)
	s.ModelURL = append(s.ModelURL, second.URL)
	expect.Equal(t, "never asked", engine.AssumedWindow(s).Tokens, 8192)
	w, err := engine.Connector{Settings: s}.ConnectOn(t.Context(), engine.Machine{Memory: 36 << 30})
	expect.NoError(t, err)
	expect.Equal(t, "with half of the memory each", w.Tokens, 16384)
	for _, goesDown := range []*fakemodel.Server{second, first} {
		goesDown.SetDown(true)
		_, w := preview(t, s, 128, "main")
		if w.Tokens != 16384 || !strings.Contains(w.Reason, "could not be asked") {
			t.Errorf("got %+v", w)
		}
	}
	expect.Equal(t, "absent", engine.Absent(s, nil).Model.Info().Window, 16384)
}

func TestRunningOutOfMemoryLowersOnlyAnAutomaticWindow(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		setting, room int
		sent          []int
		fails         bool
	}{
		"one step":     {room: 16384, sent: []int{32768, 16384, 16384}},
		"no step fits": {room: 4096, sent: []int{32768, 16384, 8192, 8192}, fails: true},
		"set":          {setting: 32768, room: 16384, sent: []int{32768, 32768}, fails: true},
	} {
		s, _ := setUp(t)
		server := fakemodel.New(t, func(call fakemodel.Call) fakemodel.Reply {
			if windowOf(call) > c.room {
				return fakemodel.Reply{Status: 500, Error: "model requires more system memory (9 GiB) than is available (8 GiB)"}
			}
			return fakemodel.Reply{Text: "yes"}
		})
		s.ModelURL, s.ContextWindow = []string{server.URL}, c.setting
		for range 2 {
			client, _ := preview(t, s, 64, "main")
			if _, err := client.Ask(t.Context(), inference.Request{Prompt: "Well?"}); (err != nil) != c.fails {
				t.Errorf("%s: got the error %v", name, err)
			}
		}
		expect.Equal(t, name, windowsSent(server), c.sent)
	}
}

func TestMeasureFindsWhatAnUnknownGPUHolds(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		gpu  int64
		sent []int
		want int
	}{
		{24 << 30, []int{8192, 32768}, 32768},
		{12 << 30, []int{8192, 32768}, 16384},
		{9 << 30, []int{8192, 32768}, 8192},
		{0, []int{8192}, 8192},
	} {
		var window atomic.Int64
		model := fakemodel.New(t, func(call fakemodel.Call) fakemodel.Reply {
			window.Store(int64(windowOf(call)))
			return fakemodel.Reply{Text: "yes"}
		})
		behind, err := url.Parse(model.URL)
		expect.NoError(t, err)
		mux := http.NewServeMux()
		mux.Handle("/", httputil.NewSingleHostReverseProxy(behind))
		mux.HandleFunc("/api/ps", func(w http.ResponseWriter, _ *http.Request) {
			var list api.ProcessResponse
			if tokens := window.Load(); tokens > 0 {
				size := 6<<30 + tokens*256<<10
				list.Models = []api.ProcessModelResponse{
					{Name: "main:latest", ContextLength: int(tokens), Size: size, SizeVRAM: min(size, c.gpu)},
				}
			}
			_ = json.NewEncoder(w).Encode(list)
		})
		server := httptest.NewServer(mux)
		t.Cleanup(server.Close)
		s, _ := setUp(t)
		s.ModelURL = []string{server.URL}
		base, err := inference.ParseURL(server.URL)
		expect.NoError(t, err)

		unknown := func(context.Context) engine.Machine { return engine.Machine{} }
		engine.Connector{Settings: s, Machine: unknown}.Measure(t.Context(), base, func(string, string) {})
		window.Store(0)
		_, w := preview(t, s, 0, "main")
		expect.Equal(t, "loads", windowsSent(model), c.sent)
		expect.Equal(t, "window", w.Tokens, c.want)
	}
}
