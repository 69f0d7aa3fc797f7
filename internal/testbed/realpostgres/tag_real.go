//go:build real

package realpostgres

const withPostgres = true
