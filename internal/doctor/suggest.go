package doctor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ollama/ollama/format"

	"sotto/inference"
	"sotto/internal/config"
	"sotto/internal/pipeline/engine"
)

type suggestion struct {
	gigabytes int64
	model     string
}

// suggestions is the table in docs/running/models.md, smallest first.
func suggestions() []suggestion {
	return []suggestion{{8, "qwen3.5:9b"}, {16, "gemma4:12b"}, {24, "gemma4:26b"}}
}

// largestIn returns the model for that much memory, or "". It counts in decimal
// gigabytes, because a card reports a little less than its advertised size in binary ones.
func largestIn(memory int64) (model string) {
	for _, s := range suggestions() {
		if memory >= s.gigabytes*format.GigaByte {
			model = s.model
		}
	}
	return model
}

func hasUsableGPU(m engine.Machine) bool { return largestIn(m.GPU) != "" }

func checkMachine(m engine.Machine, s config.Settings) Check {
	var rows []string
	for _, s := range suggestions() {
		rows = append(rows, fmt.Sprintf("%s for %d GB", s.model, s.gigabytes))
	}
	table := strings.Join(rows, ", ")
	servesHere := slices.ContainsFunc(s.ModelURL, func(text string) bool {
		base, err := inference.ParseURL(text)
		return err == nil && engine.IsLoopback(base)
	})
	memory := format.HumanBytes2(uint64(m.Memory)) + " of memory"
	switch onCPU := largestIn(m.Memory - engine.ReservedMemory); {
	case !servesHere:
		return topicMachine.skipped("the model server is not on loopback, so choose by its own memory: %s", table)
	case hasUsableGPU(m):
		return topicMachine.ok("%s suits the %s of GPU memory here", largestIn(m.GPU), format.HumanBytes2(uint64(m.GPU)))
	case m.Memory == 0:
		return topicMachine.skipped("the memory here could not be measured; choose %s", table)
	case onCPU != "":
		return topicMachine.ok("%s fits the %s here, but will be slow: no GPU of 8 GB or more was found", onCPU, memory)
	}
	return topicMachine.warning("the "+memory+" here is too little for a model that reviews well",
		"run Ollama on a larger machine and set SOTTO_MODEL_URL; choose "+table)
}
