package doctor

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestCalibrationNamesTheModelThatAServerPutsInPlace(t *testing.T) {
	t.Parallel()
	mux := http.NewServeMux()
	mux.HandleFunc("/v1/models", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"data": [{"id": "served", "owned_by": "llamacpp", "max_model_len": 8192}]}`)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	o := options(t, server.URL)
	o.Loading = nil
	wantChecks(t, Examine(t.Context(), o).Checks, `^warning model: .*serves only "served"`,
		"^warning calibration: served is not calibrated.*=> .*--model served`")
}
