package doctor

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"sotto/internal/config"
	"sotto/internal/testbed/expect"
)

func TestSuggestion(t *testing.T) {
	const mib, gib = 1 << 20, 1 << 30
	for machine, want := range map[Machine]string{
		{64 * gib, 8188 * mib}:  `^ok machine: qwen3.5:9b suits`,
		{16 * gib, 12288 * mib}: `^ok machine: qwen3.5:9b suits`,
		{16 * gib, 15360 * mib}: `^ok machine: gemma4:12b suits`,
		{16 * gib, 23028 * mib}: `^ok machine: gemma4:26b suits`,
		{31 * gib, 512 * mib}:   `^ok machine: gemma4:26b fits .* slow`,
		{15 * gib, 0}:           `^ok machine: qwen3.5:9b fits .* slow`,
		{8 * gib, 4 * gib}:      `^warning machine: .*too little.*=> run Ollama on a larger machine`,
		{}:                      `^skipped machine: .*could not be measured`,
	} {
		wantChecks(t, []Check{checkMachine(machine, config.Settings{ModelURL: []string{"localhost"}})}, want)
	}
	remote := config.Settings{ModelURL: []string{"gpu-box"}}
	wantChecks(t, []Check{checkMachine(Machine{Memory: gib}, remote)}, `^skipped machine: .*gemma4:26b for 24 GB`)
}

func TestSuggestionsAreDocumented(t *testing.T) {
	page, err := os.ReadFile("../../docs/running/models.md")
	expect.NoError(t, err)
	for _, s := range suggestions() {
		if row := fmt.Sprintf("| %d GB | `%s`", s.gigabytes, s.model); !strings.Contains(string(page), row) {
			t.Errorf("docs/running/models.md lacks the row %q", row)
		}
	}
}

func TestLinuxSizes(t *testing.T) {
	root := fstest.MapFS{
		"proc/meminfo":             {Data: []byte("MemTotal:       16384 kB\nMemFree:         1024 kB\n")},
		"sys/fs/cgroup/memory.max": {Data: []byte("max\n")},

		"sys/class/drm/card0/device/mem_info_vram_total":      {Data: []byte("100\n")},
		"sys/class/drm/renderD128/device/mem_info_vram_total": {Data: []byte("100\n")},
		"sys/class/drm/renderD129/device/mem_info_vram_total": {Data: []byte("20\n")},
	}
	if memory, gpu := linuxMemory(root), amdMemory(root); memory != 16<<20 || gpu != 120 {
		t.Errorf("got %d of memory and %d in GPUs", memory, gpu)
	}
	root["sys/fs/cgroup/memory.max"].Data = []byte("4096\n")
	if memory := linuxMemory(root); memory != 4096 {
		t.Errorf("in a container, got %d of memory", memory)
	}
	if got := sumLines("24564\r\n[N/A]\r\n8188"); got != 24564+8188 {
		t.Errorf("nvidia-smi's lines add up to %d", got)
	}
}
