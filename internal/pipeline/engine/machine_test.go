package engine

import (
	"testing"
	"testing/fstest"
)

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
