package syntax

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// pageBytes is the unit in which WebAssembly counts memory.
const pageBytes = 64 << 10

// A module is tree-sitter with one grammar, ready to run. grammars/parse.c is its other side.
type module struct {
	runtime wazero.Runtime
	code    wazero.CompiledModule
	names   names
}

func newModule(ctx context.Context, code []byte, config wazero.RuntimeConfig) (*module, error) {
	m := &module{runtime: wazero.NewRuntimeWithConfig(ctx, config.WithMemoryLimitPages(maxMemory/pageBytes))}
	_, err := m.runtime.NewHostModuleBuilder("host").
		NewFunctionBuilder().WithGoFunction(api.GoFunc(checkTime), nil, nil).Export("check_time").
		Instantiate(ctx)
	if err == nil {
		m.code, err = m.runtime.CompileModule(experimental.WithCompilationWorkers(ctx, runtime.GOMAXPROCS(0)), code)
	}
	if err != nil {
		return nil, errors.Join(err, m.runtime.Close(ctx))
	}
	return m, nil
}

// checkTime stops the module that calls it, once the context has ended. Wazero returns the panic as the call's error.
func checkTime(ctx context.Context, _ []uint64) {
	if err := ctx.Err(); err != nil {
		panic(err)
	}
}

// parse runs a new instance of the module, so that no file can affect how another is parsed.
func (m *module) parse(ctx context.Context, language Language, source []byte) (*Tree, error) {
	ctx, release := withMemory(ctx)
	defer release()
	instance, err := m.runtime.InstantiateModule(ctx, m.code,
		wazero.NewModuleConfig().WithName("").WithStartFunctions("_initialize"))
	if err != nil {
		return nil, fmt.Errorf("start the grammar: %w", err)
	}
	defer instance.Close(ctx)

	address, err := callParse(ctx, instance, source)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return nil, ErrTooSlow
	case err != nil:
		// Tree-sitter gives up only when it runs out of memory or of stack.
		return nil, ErrTooLarge
	}
	memory, _ := instance.Memory().Read(0, instance.Memory().Size())
	tree := newTree(language, string(source))
	if err := decode(memory, address, &m.names, tree); err != nil {
		return nil, err
	}
	return tree, nil
}

// callParse returns the address of the result.
func callParse(ctx context.Context, instance api.Module, source []byte) (uint32, error) {
	reserved, err := instance.ExportedFunction("reserve").Call(ctx, uint64(len(source)))
	if err != nil {
		return 0, err
	}
	instance.Memory().Write(api.DecodeU32(reserved[0]), source)
	parsed, err := instance.ExportedFunction("parse").Call(ctx, reserved[0], uint64(len(source)))
	if err != nil {
		return 0, err
	}
	return api.DecodeU32(parsed[0]), nil
}
