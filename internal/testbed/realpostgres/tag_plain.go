//go:build !real

package realpostgres

const withPostgres = false
