package hivesession

import (
	"context"
	"errors"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/vector"
)

// Lender stands for the tables that earlier scripts have left, and hears what a rehearsal needs.
type Lender interface {
	// Table is asked for one that the catalog lacks. It may return nil.
	Table(database, name string) *catalog.Table
	// Database is told of one that the catalog lacks, and is about to be given.
	Database(name string)
	// Java is told of a class that sengi does not have.
	Java(class string)
}

// Rehearsal binds statements and keeps their definitions, but runs no job and no program, and changes no file.
type Rehearsal struct{ session *Session }

// NewRehearsal takes a Storage that IsRehearsal, and a catalog in memory. It needs no Close.
func NewRehearsal(config Config, tables *catalog.Catalog, lender Lender) Rehearsal {
	s := New(config)
	s.catalog, s.lender = tables, lender
	return Rehearsal{s}
}

// Define and Configure are a Session's.
func (r Rehearsal) Define(name, value string)         { r.session.Define(name, value) }
func (r Rehearsal) Configure(key, value string) error { return r.session.Configure(key, value) }

// Database is the current one.
func (r Rehearsal) Database() string { return r.session.database }

// Columns is a Session's.
func (r Rehearsal) Columns(ctx context.Context, table string) ([]vector.Field, error) {
	return r.session.Columns(ctx, table)
}

// HasMacro reports whether CREATE TEMPORARY MACRO has defined a name.
func (r Rehearsal) HasMacro(name string) bool { return r.session.macros[name] != nil }

// Substitute has amend give each variable's value, or none, from what the session has for it.
func (r Rehearsal) Substitute(command *syntax.Command, amend func(name, value string, found bool) (string, bool)) (*syntax.Command, error) {
	if !r.session.flag(substituteVariables) {
		return command, nil
	}
	return command.Substitute(func(name string) (string, bool) {
		value, found := r.session.lookUp(name)
		return amend(name, value, found)
	})
}

// Set and Reset take what follows those words.
func (r Rehearsal) Set(text string) error      { return r.session.set(text) }
func (r Rehearsal) Reset(words []string) error { return r.session.reset(words) }

// FileArguments cuts what follows dfs.
func (Rehearsal) FileArguments(line string) ([]string, error) { return dfsArguments(line) }

// Statement goes as far as the statement's first job or commit.
func (r Rehearsal) Statement(ctx context.Context, command *syntax.Command, node syntax.Statement) error {
	r.session.result = result{}
	running := r.session.newStatement(ctx, command)
	defer running.end()
	if err := running.run(node); !errors.Is(err, storage.ErrRehearsal) {
		return err
	}
	return nil
}

// borrowTable gives a rehearsal a table that it lacks, if its lender has one.
func (s *statement) borrowTable(name syntax.TableName) error {
	if table, err := s.catalog.Table(s.ctx, name.Database, name.Table); table != nil || err != nil {
		return err
	}
	table := s.lender.Table(name.Database, name.Table)
	if table == nil {
		return nil
	}
	if err := s.borrowDatabase(name.Database); err != nil {
		return err
	}
	return s.catalog.CreateTable(s.ctx, table)
}

func (s *statement) borrowDatabase(name string) error {
	if database, err := s.catalog.Database(s.ctx, name); database != nil || err != nil {
		return err
	}
	s.lender.Database(name)
	return s.catalog.CreateDatabase(s.ctx, &catalog.Database{Name: name})
}
